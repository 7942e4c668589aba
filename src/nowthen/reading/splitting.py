"""Turns the message model's word tags into claims, and finds the subject that a claim leaves out."""

from dataclasses import dataclass

import numpy as np

from nowthen.claims import Span
from nowthen.models.labels import BEGINS, INSIDE, OUTSIDE
from nowthen.models.message import Analysis
from nowthen.reading import layout
from nowthen.reading.entities import entity_spans
from nowthen.words import fold, terms

SURELY_BEGINS = 0.7  # A wrong cut inside a sentence loses meaning; a missed one rarely does.
SURELY_CONTINUES = 0.8
LONGEST_SUBJECT = 60


@dataclass(frozen=True, slots=True)
class Cut:
    """A claim's span in the analysed text. If it `leans`, it needs a subject from before it."""

    span: Span
    leans: bool


def cut(analysis: Analysis, *, keep_all: bool) -> list[Cut]:
    """Claims begin and end only between clauses. With `keep_all`, every sentence is in one."""
    text = analysis.text
    spans: list[Span] = []
    kept_last = False
    for sentence in layout.sentences(text, (0, len(text))):
        for number, clause in enumerate(layout.clauses(text, sentence)):
            tags = analysis.claim_tags[analysis.within(*clause)]
            if not keep_all and (not len(tags) or tags[:, OUTSIDE].mean() > 0.5):
                kept_last = False
                continue
            if not len(tags):
                joins = number > 0
            elif number == 0:
                joins = tags[0, INSIDE] > SURELY_CONTINUES
            else:
                joins = tags[:2, BEGINS].max() < SURELY_BEGINS or _too_short(text, spans, clause)
            if kept_last and joins:
                spans[-1] = (spans[-1][0], clause[1])
            else:
                spans.append(clause)
            kept_last = True
    return [Cut(span, leans(analysis, span)) for span in spans]


def _too_short(text: str, spans: list[Span], clause: Span) -> bool:
    return any(len(text[slice(*span)].split()) < 2 for span in (*spans[-1:], clause))


def leans(analysis: Analysis, span: Span) -> bool:
    rows = analysis.within(*span)
    return bool(rows) and float(analysis.leans[rows].mean()) > 0.5


def subject_before(analysis: Analysis, place: int) -> str | None:
    """The last words before `place` that are tagged as a subject, else the last name."""
    count = sum(end <= place for _, end in analysis.offsets)
    chances = analysis.subject[:count]
    if count and chances.max() > 0.2:
        tagged = np.flatnonzero(chances > min(0.5, chances.max() * 0.6)).tolist()
        first = last = tagged.pop()
        while tagged and tagged[-1] == first - 1:
            first = tagged.pop()
        span = analysis.whole_words(first, last)
    else:
        names = [span for span, _, _ in entity_spans(analysis) if span[1] <= place]
        if not names:
            return None
        span = names[-1]
    subject = analysis.text[slice(*span)].strip(" ,.:;!?").removesuffix("'s").removesuffix("’s")
    return subject if terms(subject) and len(subject) <= LONGEST_SUBJECT else None


def with_subject(subject: str | None, quote: str) -> tuple[str | None, str]:
    """The subject, unless the quote names it anyway, and the claim's text."""
    if not subject or f" {fold(subject)}" in f" {fold(quote)}":
        return None, quote
    return subject, f"{subject}: {quote}"
