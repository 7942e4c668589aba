"""Reads entities, and the relations between them, from the message model's word tags."""

import numpy as np

from nowthen.claims import SPEAKER, Named, Span, Triple
from nowthen.models.labels import ENTITY_TYPES, PREDICATES
from nowthen.models.message import Analysis, message_model
from nowthen.words import STOP_WORDS

MOST_ENTITIES = 12  # In one claim. Relations grow with the square of this.
LONGEST_NAME = 100


def entity_spans(analysis: Analysis) -> list[tuple[Span, str, float]]:
    """Each entity's span, type and confidence. A word is inside one or outside as a whole."""
    tags, groups = analysis.entity_tags, list[list[int]]()
    inside = False
    for word in analysis.words():
        chances = tags[word].mean(axis=0)
        first = tags[word[0]]
        touches = word[0] > 0 and analysis.offsets[word[0] - 1][1] == analysis.offsets[word[0]][0]
        if chances[0] > 0.5:
            inside = False
        elif inside and (first[2::2].sum() > first[1::2].sum() or (touches and first[0] < 0.1)):
            groups[-1] += word
        else:
            groups.append(list(word))
            inside = True
    found = []
    for rows in groups:
        by_type = tags[rows, 1:].reshape(len(rows), -1, 2).sum(axis=2).mean(axis=0)
        start, end = analysis.offsets[rows[0]][0], analysis.offsets[rows[-1]][1]
        name = analysis.text[start:end].rstrip(" ,.:;!?'’`(-")
        meaningful = any(map(str.isalnum, name)) and name.lower() not in STOP_WORDS
        if meaningful and len(name) <= LONGEST_NAME:
            best = int(by_type.argmax())
            found.append(((start, start + len(name)), ENTITY_TYPES[best], float(by_type[best])))
    return found[:MOST_ENTITIES]


def extract(analysis: Analysis) -> tuple[list[Named], list[Triple]]:
    spans = entity_spans(analysis)
    if not spans:
        return [], []
    names = [SPEAKER, *(analysis.text[slice(*span)] for span, _, _ in spans)]
    entities = {
        name: Named(name, entity_type, confidence)
        for name, (_, entity_type, confidence) in zip(names[1:], spans, strict=True)
    }
    chances = message_model().relate(analysis, [span for span, _, _ in spans])
    relations = {}
    for subject, target in zip(*np.nonzero(chances[..., 0] < 0.5), strict=True):
        if target and names[subject] != names[target]:
            best = 1 + int(chances[subject, target, 1:].argmax())
            triple = names[subject], PREDICATES[best], names[target]
            relations[triple] = Triple(*triple, float(chances[subject, target, best]))
    return list(entities.values()), list(relations.values())
