"""Reads which time a question is about."""

import re
from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from nowthen.claims import Period
from nowthen.errors import InputError
from nowthen.reading import dates
from nowthen.reading.moments import TICK

Mode = Literal["now", "period", "before", "first"]

_PREPOSITION = re.compile(
    r",?\s*\b(?P<word>(?:back )?(?:in|on)|at|during|as of|as at|around|by|until"
    r"|before|prior to|after|since|from|between)? ?$",
    re.IGNORECASE,
)
_BEFORE = re.compile(
    r"\b(?:(?:i|we|who|he|she|they) used to|used to (?:be|have)|previous(?:ly)?|former(?:ly)?"
    r"|predecessor|(?:my|our|the|'s) (?:old|ex|earlier|prior))\b",
    re.IGNORECASE,
)
_BEFORE_IF_PAST = re.compile(
    r"\b(?:before|prior to|earlier|back then|in the past|(?:my|our) last (?:job|car|address|home)"
    r"|use to (?:be|have|live|work|drive|take|go|play|own))\b",
    re.IGNORECASE,
)
_FIRST = re.compile(
    r"\b(?:original(?:ly)?|initial(?:ly)?|to (?:begin|start) with|first(?! name))\b", re.IGNORECASE
)
# In "What did I say earlier?", it is the saying that is past.
_SAID_EARLIER = re.compile(
    r"\b(say|said|tell you|told you|mention(?:ed)?) (?:earlier|before|previously)\b", re.IGNORECASE
)
_ANCHOR = re.compile(r"\b(?:before|prior to) ([^?]+)", re.IGNORECASE)
_PAST_TENSE = re.compile(
    r"\b(?:did|was|were|had)\b|^\W*(?:who|what|which \w+) \w+ed\b", re.IGNORECASE
)
# Every hit carries its source, so a question about the source is a question about the fact.
_FOR_THE_SOURCE = re.compile(
    r"^(?:which|what) (?:note|source|document|doc|file|message|memory|conversation)s? "
    r"(?:\w+s|set|said|gave|told (?:me|us|you))(?: (?:me|us|you))?(?: that)?\b",
    re.IGNORECASE,
)
_SEVERAL = re.compile(
    r"^\W*(?:list\b|(?:what|who|which) are\b"
    r"|(?:what|which) (?:\w+ )?\w{2,}[^\Ws]s (?:do|does|have|has|am|are|can|did)\b)",
    re.IGNORECASE,
)
_WHY = re.compile(
    r"\W*(?:why|how come|what made|(?:for )?what\S*(?: \S+){0,2} reasons?)\b", re.IGNORECASE
)
_YEAR = re.compile(r"\d{4}")
_PRESENT = re.compile(
    r"\s*\b(?:today|right now|at the moment|these days|nowadays)\b", re.IGNORECASE
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Question:
    text: str
    plain: str  # Without its date, which the timeline answers for.
    mode: Mode
    at: datetime  # The moment that is meant by "now".
    period: Period | None = None
    anchor: str = ""  # What it asks to go back from, as in "before the Tesla".
    tense: dates.Direction = "nearest"

    @property
    def several(self) -> bool:
        return _SEVERAL.match(self.plain) is not None

    @property
    def why(self) -> bool:
        return _WHY.match(self.plain) is not None

    def describe_time(self) -> str:
        if self.period is not None:
            first, last = self.period.start.date(), (self.period.end - TICK).date()
            return f"on {first}" if first == last else f"from {first} to {last}"
        wording = {
            "now": "as of",
            "before": "what came before, as of",
            "first": "what came first, as of",
        }
        return f"{wording[self.mode]} {self.at.date()}"


def read_question(text: str, at: datetime, as_of: datetime | None) -> Question:
    past = _PAST_TENSE.search(text) is not None
    tense: dates.Direction = (
        "past" if past else "future" if dates.tense(text) == "future" else "nearest"
    )
    plain = _SAID_EARLIER.sub(r"\1", _FOR_THE_SOURCE.sub("What is", text))
    if not past:
        plain = _PRESENT.sub("", plain).strip() or plain
    found = dates.find(plain, at, "past" if " since " in plain else tense)
    if found:
        preposition = _PREPOSITION.search(plain[: found[0].span[0]])
        word, start = (
            (preposition["word"] or "", preposition.start())
            if preposition
            else ("", found[0].span[0])
        )
        ranged = len(found) > 1 and word.lower() in ("from", "between")
        if ranged and not (found[0].relative or _YEAR.search(plain[slice(*found[0].span)])):
            # In "between 11 August and 15 August 2023", the start takes its year from the end.
            found[0] = dates.find(plain, found[1].period.start, "past")[0]
        period = _period(word.lower(), [dated.period for dated in found[: 1 + ranged]], at, text)
        rest = plain[:start].rstrip(" ,(-") + plain[found[ranged].span[1] :].lstrip(")")
        plain = rest.strip(" ,") or plain
        return Question(
            text=text, plain=plain, mode="period", at=as_of or at, period=period, tense=tense
        )
    mode: Mode = "now"
    if past and _FIRST.search(plain):
        mode = "first"
    elif _BEFORE.search(plain) or (past and _BEFORE_IF_PAST.search(plain)):
        mode = "before"
    anchor = ""
    if mode == "before" and (anchored := _ANCHOR.search(plain)):
        anchor, plain = anchored[1], plain.replace(anchored[0], "before")
    return Question(text=text, plain=plain, mode=mode, at=as_of or at, anchor=anchor, tense=tense)


def _period(preposition: str, periods: list[Period], at: datetime, text: str) -> Period:
    first, last = periods[0], periods[-1]
    if last.end <= first.start:
        raise InputError(f"The period in {text[:120]!r} ends before it starts.")
    if preposition in ("before", "prior to", "until"):
        return dates.day_of(first.start - TICK)
    if preposition in ("after", "since") and first.end < at:
        return Period(first.end if preposition == "after" else first.start, at)
    return Period(first.start, last.end)
