"""Turns the message model's word tags into claims, and finds the subjects that they leave out."""

import re

import numpy as np

from nowthen.claims import Span
from nowthen.models.encoder import Floats
from nowthen.models.labels import BEGINS, INSIDE, OUTSIDE
from nowthen.models.message import Analysis
from nowthen.reading import dates, layout
from nowthen.reading.entities import entity_spans
from nowthen.words import first_person, fold, specifics, terms

# A wrong cut, or a name or number left out, loses meaning. A missed cut rarely does.
SURELY_BEGINS, SURELY_CONTINUES, SURELY_OUTSIDE = 0.7, 0.8, 0.97
KEPT_SHARE = 0.33  # Of a clause's tokens.
LONGEST_SUBJECT = 60
LONGEST_EXCLAMATION = 5  # Words.


def cut(analysis: Analysis, *, keep_all: bool) -> list[Span]:
    """Claims begin and end only between clauses. With `keep_all`, every sentence is in one."""
    text = analysis.text
    spans: list[Span] = []
    open_claim: Span | None = None
    for sentence in layout.sentences(text, (0, len(text))):
        for clause in _with_their_dates(text, layout.clauses(text, sentence)):
            tags = analysis.claim_tags[analysis.within(*clause)]
            if not (keep_all or _is_kept(text[slice(*clause)], tags)):
                open_claim = None
            elif open_claim and _continues(text, open_claim, clause, tags, sentence):
                open_claim = spans[-1] = (open_claim[0], clause[1])
            else:
                spans.append(open_claim := clause)
    return [span for span in spans if keep_all or terms(text[slice(*span)])]


def _is_kept(clause: str, tags: Floats) -> bool:
    needed = SURELY_OUTSIDE if specifics(clause) and not clause.endswith("?") else 0.5
    inside = int(np.count_nonzero(tags[:, OUTSIDE] < needed))
    return inside > KEPT_SHARE * len(tags)


def _continues(text: str, claim: Span, clause: Span, tags: Floats, sentence: Span) -> bool:
    before, begins_sentence = text[slice(*claim)], clause[0] == sentence[0]
    if not len(tags):
        return not begins_sentence
    if begins_sentence:
        # "Signed the contract!" only announces what follows.
        exclaims = before.endswith("!") and len(before.split()) <= LONGEST_EXCLAMATION
        return (exclaims and not specifics(before)) or bool(tags[0, INSIDE] > SURELY_CONTINUES)
    fragment = len(text[slice(*clause)].split()) < 2 or (
        len(before.split()) < 3 and not first_person(before)
    )
    return fragment or bool(tags[:2, BEGINS].max() < SURELY_BEGINS)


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


def leans(analysis: Analysis, span: Span) -> bool:
    """Whether a claim needs a subject from before it."""
    rows = analysis.within(*span)
    return bool(rows) and float(analysis.leans[rows].mean()) > 0.5


def project_before(analysis: Analysis, span: Span) -> str | None:
    """A note's sentence that names nobody is about the project that the note named last."""
    named = [
        (place, entity_type)
        for place, entity_type, _ in entity_spans(analysis)
        if entity_type in ("project", "person", "organisation") and place[0] < span[1]
    ]
    if named and named[-1][0][1] <= span[0] and named[-1][1] == "project":
        return analysis.text[slice(*named[-1][0])]
    return None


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
