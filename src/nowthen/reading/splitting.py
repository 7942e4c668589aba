"""Turns the message model's word tags into claims, and finds the subjects that they leave out."""

import re

import numpy as np

from nowthen.claims import Span
from nowthen.models.labels import BEGINS, INSIDE, OUTSIDE
from nowthen.models.message import Analysis
from nowthen.reading import dates, layout
from nowthen.reading.entities import entity_spans
from nowthen.words import fold, terms

SURELY_BEGINS = 0.7  # A wrong cut inside a sentence loses meaning; a missed one rarely does.
SURELY_CONTINUES = 0.8
LONGEST_SUBJECT = 60


def cut(analysis: Analysis, *, keep_all: bool) -> list[Span]:
    """Claims begin and end only between clauses. With `keep_all`, every sentence is in one."""
    text = analysis.text
    spans: list[Span] = []
    kept_last = False
    for sentence in layout.sentences(text, (0, len(text))):
        for number, clause in enumerate(_with_their_dates(text, layout.clauses(text, sentence))):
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
    return spans


def _with_their_dates(text: str, clauses: list[Span]) -> list[Span]:
    """A clause that is only a date, such as "From 1 May", belongs to the one next to it."""
    joined = clauses[:1]
    for clause in clauses[1:]:
        last = clause is clauses[-1]
        if dates.is_only_a_date(text[slice(*(clause if last else joined[-1]))]) or (
            last and dates.is_only_a_date(text[slice(*joined[-1])])
        ):
            joined[-1] = (joined[-1][0], clause[1])
        else:
            joined.append(clause)
    return joined


def _too_short(text: str, spans: list[Span], clause: Span) -> bool:
    return any(len(text[slice(*span)].split()) < 2 for span in (*spans[-1:], clause))


def leans(analysis: Analysis, span: Span) -> bool:
    """Whether a claim needs a subject from before it."""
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
        named = [span for span, _, _ in entity_spans(analysis) if span[1] <= place]
        if not named:
            return None
        span = named[-1]
    subject = re.sub(r"['’]s?$", "", analysis.text[slice(*span)].strip(" ,.:;!?"))
    return subject if terms(subject) and len(subject) <= LONGEST_SUBJECT else None


def names(quote: str, subject: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(fold(subject))}(?!\w)", fold(quote)) is not None


def with_subject(subject: str | None, quote: str) -> tuple[str | None, str]:
    """The subject, unless the quote names it anyway, and the claim's text."""
    if not subject or names(quote, subject):
        return None, quote
    return subject, f"{subject}: {quote}"
