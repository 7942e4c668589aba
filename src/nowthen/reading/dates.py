"""Finds the dates in a text, as periods.

A general date parser finds dates in "I may" and "port 8080", and returns points. This grammar
takes only spellings that can be nothing else.
"""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Literal

from nowthen.claims import Period, Span

Direction = Literal["past", "future", "nearest"]
Periods = Callable[[int], Period]

MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()
_NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()
_COUNTS = {"a": 1, "an": 1, "a couple of": 2, "a few": 3} | {
    w: n for n, w in enumerate(_NUMBERS, 1)
}
_STEPS = {"last": -1, "past": -1, "previous": -1, "this": 0, "next": 1, "coming": 1}
_DAYS = {
    "the day before yesterday": -2,
    "yesterday": -1,
    "last night": -1,
    "today": 0,
    "tonight": 0,
    "this morning": 0,
    "this afternoon": 0,
    "this evening": 0,
    "tomorrow": 1,
    "the day after tomorrow": 2,
}
# The first month and the number of months. Seasons are those of the northern hemisphere.
_SEASONS = {"spring": (3, 3), "summer": (6, 3), "autumn": (9, 3), "fall": (9, 3), "winter": (12, 3)}
_SEASONS |= {f"q{n + 1}": (3 * n + 1, 3) for n in range(4)}
_HOLIDAYS = {"christmas eve": (12, 24), "christmas": (12, 25), "halloween": (10, 31)}
_HOLIDAYS |= {"new year's eve": (12, 31), "new year's day": (1, 1), "valentine's day": (2, 14)}

_MONTH = (
    r"(?P<month>jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    r"|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)\b"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?\b(?![:.,]\d|%)"
_YEAR = r"(?P<year>(?:19|20)\d\d)\b(?![.,:]\d)"
_OF_YEAR = rf"(?:\.?,? (?:of )?(?:{_YEAR}|(?P<year_step>last|this|next) year))"
_STEP = rf"(?P<step>{'|'.join(_STEPS)})"
_PART = r"(?:(?P<part>early|mid|late|start|beginning|middle|end)(?: of |[ -]))"
_COUNT = rf"(?P<count>\d{{1,3}}|{'|'.join(sorted(_COUNTS, key=len, reverse=True))})"
_UNIT = r"(?P<unit>day|week|fortnight|month|year)s?"
_CALENDAR_UNIT = r"(?P<unit>weekend|week|month|year)"
_WEEKDAY = rf"(?P<weekday>{'|'.join(_WEEKDAYS)})"
_SEASON = rf"(?P<season>{'|'.join(_SEASONS)})"
_HOLIDAY = rf"(?P<holiday>{'|'.join(_HOLIDAYS)})"
_NO_VERB = r"(?! (?:be|have|not|take|need)\b)"  # "this may take"
_ON = r"(?<=\bon )"
_CUES = "in since from until till during before after between starting effective and to"
_CUED = "(?:" + "|".join(rf"(?<=\b{cue} )" for cue in [*_CUES.split(), "as of"]) + ")"
_DATE_WORDS = {*_CUES.split(), *"as of on by back beginning onwards with effect the then".split()}
_ANY_DAY = datetime(2000, 1, 1, tzinfo=UTC)

_PAST_WORDS = """was were did had ago since went came got took met saw ran bought sold left began
quit ate won lost made paid spent broke flew gave became built wrote drove found told said fell
swam sang rode taught caught brought kept sent""".split()
_PAST = re.compile(
    rf"\b(?:{'|'.join(_PAST_WORDS)}|(?!need|booked|planned|scheduled)\w{{3,}}ed)\b", re.IGNORECASE
)
_FUTURE = re.compile(
    r"\b(?:will|shall|won't|going to|gonna|due|booked|planned|scheduled|deadline|starts|starting"
    r"|begins|opens|ends|expires|until|i start|we start|(?:am|is|are|im) \w+ing)\b"
    r"|['’](?:ll|(?:m|re) \w+ing)\b",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Dated:
    span: Span
    period: Period
    relative: bool  # "last week" is; "3 May" is not.


def tense(text: str) -> Direction:
    past, future = _PAST.search(text), _FUTURE.search(text)
    return "nearest" if bool(past) == bool(future) else "past" if past else "future"


def find(text: str, now: datetime, direction: Direction | None = None) -> list[Dated]:
    """Dates in order of appearance. One without a year goes in `direction`, else with the tense."""
    if not _WORTH_A_LOOK.search(text):
        return []
    found: list[Dated] = []
    for pattern, read, relative in _GRAMMAR:
        for match in pattern.finditer(text):
            if any(match.start() < d.span[1] and d.span[0] < match.end() for d in found):
                continue
            parts = {name: value.lower() for name, value in match.groupdict().items() if value}
            try:
                period = read(parts, now, direction or _tense_at(text, match.start()))
            except (ValueError, OverflowError):  # Such as 31 February.
                continue
            found.append(Dated(match.span(), _narrowed(period, parts.get("part")), relative))
    found.sort(key=lambda dated: dated.span)
    return [dated for place, dated in enumerate(found) if _is_cued(text, dated, found[:place])]


def _is_cued(text: str, dated: Dated, earlier: list[Dated]) -> bool:
    """After "and" or "to", one word is a date only in a range: not in "Tom and June"."""
    start, end = dated.span
    joiner = re.search(r" (?:and|to) $", text[:start], re.IGNORECASE)
    if not joiner or dated.relative or not text[start:end].isalnum():
        return True
    return bool(earlier) and earlier[-1].span[1] == joiner.start()


def is_only_a_date(clause: str) -> bool:
    """Such as "From 1 May" or "starting next week"."""
    if len(clause) > 40:
        return False
    found = find(clause, _ANY_DAY, "future")
    rest = clause[: found[0].span[0]] + clause[found[-1].span[1] :] if found else ""
    return bool(found) and set(re.findall(r"\w+", rest.lower())) <= _DATE_WORDS


def _tense_at(text: str, place: int) -> Direction:
    """The tense of the clause that leads up to a date, or failing that of the whole text."""
    clause = re.split(r"[,;:.!]\s", text[:place])[-1]
    if re.search(r"\b(?:to|for) (?:the )?$", clause):  # "moved to 3 May" is not in the past.
        return "nearest"
    if clause.lower().endswith("since "):
        return "past"
    own = tense(clause)
    if (
        text[place : place + 3].lower() == "in "
    ):  # "in two weeks" is ahead, unless its own verb is past.
        return own
    return own if own != "nearest" else tense(text)


def midnight(moment: datetime) -> datetime:
    return moment.replace(hour=0, minute=0, second=0, microsecond=0)


def day_of(moment: datetime, days: int = 1) -> Period:
    return Period(midnight(moment), midnight(moment) + timedelta(days=days))


def _months(now: datetime, year: int, month: int, count: int = 1) -> Period:
    def start(months: int) -> datetime:
        return midnight(now).replace(year=year + months // 12, month=months % 12 + 1, day=1)

    return Period(start(month - 1), start(month - 1 + count))


def _narrowed(period: Period, part: str | None) -> Period:
    if part is None:
        return period
    third = 0 if part in ("early", "start", "beginning") else 2 if part in ("late", "end") else 1
    days = (period.end - period.start).days
    start, end = (period.start + timedelta(days=days * n // 3) for n in (third, third + 1))
    return Period(start, end)


def _choose(options: list[Period], now: datetime, direction: Direction, step: str | None) -> Period:
    if step is not None and _STEPS[step] < 0:
        options = [period for period in options if period.end <= now]
    elif step is not None and _STEPS[step] > 0:
        options = [period for period in options if period.start > now]
    elif direction == "past":
        options = [period for period in options if period.start <= now]
    elif direction == "future":
        options = [period for period in options if period.end > now]
    return min(options, key=lambda period: max(period.start - now, now - period.end))


def _in_year(build: Periods, parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    if "year" in parts:
        return build(int(parts["year"]))
    if "year_step" in parts:
        return build(now.year + _STEPS[parts["year_step"]])
    return _choose(list(_valid(build, now.year, 4)), now, direction, parts.get("step"))


def _valid(build: Periods, middle: int, reach: int) -> Iterator[Period]:
    for number in range(middle - reach, middle + reach + 1):
        try:
            yield build(number)
        except ValueError:  # 29 February, in most years.
            continue


def _day(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    if "holiday" in parts:
        month, day = _HOLIDAYS[parts["holiday"]]
    else:
        name, day = parts["month"], int(parts["day"])
        month = int(name) if name.isdecimal() else MONTHS.index(name[:3]) + 1
    return _in_year(lambda y: day_of(now.replace(y, month, day)), parts, now, direction)


def _numeric(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    month, day = sorted((int(parts["first"]), int(parts["second"])))
    if day <= len(MONTHS) and day != month:
        raise ValueError("either could be the month")
    return day_of(now.replace(int(parts["year"]), month, day))


def _month(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    if "season" in parts:
        month, count = _SEASONS[parts["season"]]
    else:
        month, count = MONTHS.index(parts["month"][:3]) + 1, 1
    return _in_year(lambda year: _months(now, year, month, count), parts, now, direction)


def _year(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    return _months(now, int(parts["year"]), 1, 12)


def _day_of_month(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    def build(month: int) -> Period:
        return day_of(_months(now, now.year, month).start.replace(day=int(parts["day"])))

    return _choose(list(_valid(build, now.month, 2)), now, direction, None)


def _weekday(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    if direction == "nearest" and "step" not in parts:
        raise ValueError("with no tense, it is as likely a habit")
    ahead = _WEEKDAYS.index(parts["weekday"]) - now.weekday()
    options = [day_of(now + timedelta(days=ahead + days)) for days in (-7, 0, 7)]
    return _choose(options, now, direction, parts.get("step"))


def _named_day(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    return day_of(now + timedelta(days=_DAYS[parts["name"]]))


def _calendar_unit(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    unit, step = parts["unit"], _STEPS[parts["step"]]
    monday = now + timedelta(days=7 * step - now.weekday())
    if unit == "week":
        return day_of(monday, 7)
    if unit == "weekend":
        return day_of(monday + timedelta(days=5), 2)
    if unit == "month":
        return _months(now, now.year, now.month + step)
    return _months(now, now.year + step, 1, 12)


def _counted(parts: dict[str, str], now: datetime, direction: Direction) -> Period:
    number, unit = parts.get("count", "one"), parts["unit"]
    count = _COUNTS.get(number) or int(number)
    if "ago" in parts or "recent" in parts:
        count = -count
    elif direction == "past":
        raise ValueError("'did it in two weeks' is a duration")
    days = {"day": 1, "week": 7, "fortnight": 14, "month": 30.44, "year": 365.25}[unit]
    then = now + timedelta(days=round(days * count))
    if "recent" in parts:
        return Period(midnight(then), day_of(now).end)
    if unit == "year":
        return _months(now, then.year, 1, 12)
    return _months(now, then.year, then.month) if unit == "month" else day_of(then)


_GRAMMAR = [
    (re.compile(rf"(?<![\w/-]){pattern}(?![\w/]|-\d)", re.IGNORECASE | re.ASCII), read, relative)
    for pattern, read, relative in (
        (rf"{_YEAR}[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:T[\d:.+Z]+)?", _day, False),
        (r"(?P<first>\d\d?)[/.-](?P<second>\d\d?)[/.-](?P<year>(?:19|20)\d\d)", _numeric, False),
        (rf"(?:the )?{_DAY}[ -](?:of )?{_MONTH}{_NO_VERB}{_OF_YEAR}?", _day, False),
        (rf"(?<!\bi ){_MONTH}\.? (?:the )?{_DAY}{_OF_YEAR}?", _day, False),
        (rf"(?:the )?{_PART}?(?:{_MONTH}|{_SEASON}){_OF_YEAR}", _month, False),
        (rf"(?:{_STEP} |(?<=\bat )|{_ON}|{_CUED}){_HOLIDAY}{_OF_YEAR}?", _day, False),
        (rf"(?:the )?{_PART}?{_STEP} (?:{_MONTH}{_NO_VERB}|{_SEASON})", _month, True),
        (rf"(?:(?:the )?{_PART}|{_CUED}){_MONTH}(?!')", _month, False),
        (rf"(?P<name>{'|'.join(_DAYS)})", _named_day, True),
        (rf"(?P<recent>the (?:last|past)) {_COUNT} {_UNIT}", _counted, True),
        (rf"(?P<recent>the (?:last|past)) {_UNIT}(?! of)", _counted, True),
        (rf"(?:the )?{_PART}?{_STEP} {_CALENDAR_UNIT}(?! of)", _calendar_unit, True),
        (rf"{_COUNT} {_UNIT} (?P<ago>ago|back)", _counted, True),
        (rf"in {_COUNT} {_UNIT}", _counted, True),
        (rf"(?:{_STEP} |{_ON}|{_CUED}){_WEEKDAY}(?! to \w+day)", _weekday, True),
        (rf"(?:(?:the )?{_PART}|{_CUED}){_YEAR}", _year, False),
        (rf"(?:{_ON}|(?<=\bfrom ))the {_DAY}(?<=[a-z])(?=\s*[.,!?]|$)", _day_of_month, True),
    )
]  # fmt: skip
_FIRST_LETTERS = [*MONTHS, *_SEASONS, *_STEPS, *_HOLIDAYS, *"ago back tom ton week fortn".split()]
_WORTH_A_LOOK = re.compile(rf"\d|day|month|year|\b(?:{'|'.join(_FIRST_LETTERS)})", re.IGNORECASE)
