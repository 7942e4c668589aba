"""When a claim takes effect, and what period it is about."""

import re
from dataclasses import dataclass
from datetime import datetime, timedelta

from nowthen.claims import Claim, Period, Span
from nowthen.reading import dates
from nowthen.words import terms

# Who says "I moved last week" is also saying where they live today. Who says "I moved there in
# 2015" may not be, so that must not displace what they have said since.
RECENT = timedelta(days=35)
LONG_AGO = timedelta(days=365)
LONGEST_HEADING = 80

_STARTS = re.compile(
    r"\b(?:from|since|as of|as from|starting|beginning|effective)(?: on| in| from)? $",
    re.IGNORECASE,
)
_NOT_A_START = re.compile(r"\b(?:to|until|till|by|for|before|of|is|be)(?: the)? $", re.IGNORECASE)
_RANGE = re.compile(r"\s*(?:to|until|till|through|and|[-–])\s*", re.IGNORECASE)
_CHANGE = re.compile(
    r"\b(?:mov[ei](?!e)|relocat|switch|chang|migrat|upgrad|downgrad|replac|renam|join|leav|left|quit|retir"
    r"|becom|becam|increas|rais|ris(?:e|ing)|rose|reduc|lower|transfer|promot|swap"
    r"|(?:go|goes|going|went) (?:up|down)|(?:take|takes|taking|took) (?:over|effect)"
    r"|(?:drop|stop)(?:s|p\w+)?\b|instead"
    r"|started|began|(?:i|we|he|she|they)(?:'\w+| am| are| will)? (?:start|begin)"
    r"|start\w* (?:at|as|using))",
    re.IGNORECASE,
)
_HEADING = re.compile(rf"\A\s*(?:#+ )?([^\n]{{4,{LONGEST_HEADING}}}?)(?::\s|\s[-–—]\s|\n)")
_TITLE = re.compile(
    r"\b(?:notes?|updated?|log|minutes|stand-?up|sync|journal|diary|entry|memo|changelog|readme"
    r"|decision|announcement|notice|handover|report|status|dated?|written|posted)\b",
    re.IGNORECASE,
)
_AMOUNTS = re.compile(r"\bfrom \d{4}(?: \S+){0,2} to \S*\d+")  # "from 1900 to 2100"


@dataclass(frozen=True, slots=True)
class Timing:
    valid_from: datetime
    attested_at: datetime
    event: Period | None


def timing(text: str, said_at: datetime, *, episodic: bool = False) -> Timing:
    found = dates.find(text, said_at)
    if amounts := _CHANGE.search(text) and _AMOUNTS.search(text):
        found = [d for d in found if not amounts.start() <= d.span[0] < amounts.end()]
    if not found:
        return Timing(said_at, said_at, None)
    first, last = found[0], found[-1]
    if len(found) > 1 and _RANGE.fullmatch(text[first.span[1] : found[1].span[0]]):
        ends = first.period, found[1].period
        return Timing(
            said_at, said_at, Period(min(p.start for p in ends), max(p.end for p in ends))
        )
    for dated in found:
        period = dated.period
        if period.start <= said_at < period.end and episodic:
            return Timing(said_at, said_at, period)
        if _dates_the_change(text, dated, happened=episodic and period.start <= said_at):
            recent = period.start <= said_at < period.end + RECENT
            return Timing(period.start, said_at if recent else period.start, period)
    return Timing(said_at, said_at, last.period)


def _dates_the_change(text: str, dated: dates.Dated, *, happened: bool) -> bool:
    before, after = text[: dated.span[0]], text[dated.span[1] :]
    if _STARTS.search(before):
        return not re.match(r" (?:to|until|till)\b", after)
    return not _NOT_A_START.search(before) and (happened or _CHANGE.search(text) is not None)


def is_long_past(claim: Claim) -> bool:
    """Such as "Back in 2014 I lived in Porto", which says nothing about today."""
    return claim.event is not None and claim.event.end < claim.said_at - LONG_AGO


def heading_date(text: str, now: datetime) -> tuple[datetime, Span] | None:
    """The date in a heading such as "Maintainer note, September 10:", and the heading's span."""
    heading = _HEADING.match(text)
    if heading is None or not text[heading.end() :].strip():
        return None
    words = heading[1].rstrip()
    for dated in dates.find(words, now, "nearest"):
        before, after = words[: dated.span[0]], words[dated.span[1] :]
        # In "Dentist, 3 May: bring the X-rays" the date is the news, and not the note's own.
        rest = f"{before} {after}"
        a_title = text.lstrip().startswith("#") or _TITLE.search(rest) or not terms(rest)
        in_sentence = re.search(r"\b(?:is|are|was|be|by|due|to|until|deadline)\b", before, re.I)
        at_an_edge = not before.strip("*_[( ") or not after.strip("*_]). ")
        one_day = dated.period.end - dated.period.start < timedelta(days=2)
        if a_title and at_an_edge and one_day and not (dated.relative or in_sentence):
            return dated.period.start, heading.span()
    return None
