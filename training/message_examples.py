"""Examples for the message model. Each teaches only what it is labelled for."""

import random
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from nowthen.models.labels import KEPT, MESSAGE_LABELS, NOT_KEPT
from training import corpus_files
from training.corpus_files import Family, Passage, Span, held_out

STATEMENT = ("fact", "preference", "episodic", "fact_in_request")
SMALL_TALK = ("chitchat", "transient", "knowledge", "task")


@dataclass(frozen=True)
class Example:
    text: str
    labels: tuple[str, ...] = MESSAGE_LABELS
    passage: Passage | None = None
    entities: list[tuple[Span, str]] | None = None
    # Keyed by places in `entities`, counted from 1; 0 is the speaker.
    relations: dict[tuple[int, int], str] = field(default_factory=dict)


def labelled_messages(held: bool, hard: bool) -> Iterator[Example]:
    for label, text in corpus_files.messages(hard):
        if held_out(text) == held:
            claimless = label in NOT_KEPT and label not in ("optout", "secret")
            yield Example(text, (label,), Passage(False, text) if claimless else None)


def marked_passages(held: bool, hard: bool) -> Iterator[Example]:
    for passage in corpus_files.passages(hard):
        if held_out(passage.text) == held:
            labels = KEPT if passage.claims else NOT_KEPT
            yield Example(passage.text, MESSAGE_LABELS if passage.note else labels, passage)
            if passage.leaning and random.random() < 0.25:
                # A claim whose subject was in the turn before still has to be seen to lean.
                text = passage.text[slice(*random.choice(passage.leaning))]
                whole = [(0, len(text))]
                yield Example(text, passage=Passage(passage.note, text, whole, whole))


def entity_sentences(held: bool) -> Iterator[Example]:
    for sentence in corpus_files.annotated():
        if held_out(sentence.text) != held:
            continue
        entities, places = [], {"I": 0}
        for name, entity_type in sorted(sentence.types.items(), key=lambda item: -len(item[0])):
            for found in re.finditer(rf"(?<!\w){re.escape(name)}(?!\w)", sentence.text):
                if all(
                    found.end() <= start or end <= found.start() for (start, end), _ in entities
                ):
                    entities.append((found.span(), entity_type))
                    places.setdefault(name, len(entities))
        relations = {
            (places[subject], places[target]): predicate
            for subject, predicate, target in sentence.relations
            if subject in places and target in places
        }
        yield Example(sentence.text, entities=entities, relations=relations)


def family_statements(families: list[Family], small_talk: list[str]) -> Iterator[Example]:
    """Statements as things to keep, alone or beside small talk, and questions as recall."""
    for family in families:
        yield Example(random.choice(family.statements + family["details"]), STATEMENT)
        text = random.choice(family["changes"] + family["corrections"] + family["end"])
        yield Example(text, STATEMENT, Passage(False, text, [(0, len(text))]))
        question = random.choice(family["asks"] + family["check"] + family["past"])
        if random.random() < 0.4:
            yield Example(question, ("recall",), Passage(False, question))
        if random.random() < 0.5:
            claim, talk = closed(random.choice(family["states"])), closed(random.choice(small_talk))
            text, start = random.choice(
                [(f"{claim} {talk}", 0), (f"{talk} {claim}", len(talk) + 1)]
            )
            yield Example(text, STATEMENT, Passage(False, text, [(start, start + len(claim))]))


def closed(text: str) -> str:
    return text if text[-1] in ".?!" else f"{text}."


def recased(example: Example) -> Example:
    """Vary case and the final stop, which say nothing about a message. Offsets stay as they are."""
    text, chance = example.text, random.random()
    if chance < 0.15 and len(text.lower()) == len(text):
        text = text.lower()
    elif chance > 0.85 and text[0].isascii():
        text = text[0].upper() + text[1:]
    if random.random() < 0.2:
        text = (text[:-1] or text) if text[-1] in ".?" else text + "." * text[-1].isalnum()
    return replace(example, text=text)


def draw(families: list[Family], *, held: bool, hard: bool) -> list[Example]:
    examples = [
        *labelled_messages(held, hard),
        *marked_passages(held, hard),
        *entity_sentences(held),
    ]
    if held:
        return examples
    small_talk = [e.text for e in examples if e.labels[0] in SMALL_TALK and len(e.text) < 90]
    return [recased(example) for example in (*examples, *family_statements(families, small_talk))]
