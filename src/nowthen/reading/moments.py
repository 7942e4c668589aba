"""Reads the times that callers pass as arguments."""

import re
from datetime import date, datetime, time, timedelta, tzinfo

from nowthen.claims import Period
from nowthen.errors import InputError
from nowthen.reading import dates

When = datetime | date | str
YEARS = range(1000, 9000)  # Far enough inside datetime's limits that arithmetic cannot overflow.
TICK = timedelta(microseconds=1)


def start_of(when: When, zone: tzinfo, name: str) -> datetime:
    """For writes: a bare date is the start of that day."""
    return _period(when, zone, name).start


def end_of(when: When, zone: tzinfo, name: str) -> datetime:
    """For reads: a bare date is the end of that day."""
    period = _period(when, zone, name)
    # Arithmetic forgets which of a repeated hour's two readings a moment is.
    return period.start if period.end - period.start == TICK else period.end - TICK


def _period(when: When, zone: tzinfo, name: str) -> Period:
    if isinstance(when, str):
        return _read(when.strip(), zone, name)
    if not isinstance(when, date):
        raise InputError(f"{name} must be a datetime, a date or text, not {type(when).__name__}.")
    if when.year not in YEARS:
        raise InputError(f"{name}: the year {when.year} is outside {YEARS[0]} to {YEARS[-1]}.")
    if not isinstance(when, datetime):
        return dates.day_of(datetime.combine(when, time(), zone))
    moment = when.astimezone(zone) if when.utcoffset() is not None else when.replace(tzinfo=zone)
    return Period(moment, moment + TICK)


def _read(text: str, zone: tzinfo, name: str) -> Period:
    now = datetime.now(zone)
    if text.lower() == "now":
        return _period(now, zone, name)
    for parse in (date.fromisoformat, datetime.fromisoformat):
        try:
            parsed = parse(text)
        except ValueError:
            continue
        return _period(parsed, zone, name)
    phrase = "in " + re.sub(r"^(\d{4})-(0[1-9]|1[0-2])$", _month_and_year, text[:80])
    found = dates.find(phrase, now, "nearest")
    if len(found) == 1 and found[0].span[0] <= len("in ") and found[0].span[1] == len(phrase):
        return found[0].period
    if len(found) > 1 and found[-1].period.end <= found[0].period.start:
        raise InputError(f"{name}: {text[:80]!r} ends before it starts. Give one date.")
    problem = "is not a date"
    if re.fullmatch(r"(0?[1-9]|1[0-2])[/.-](0?[1-9]|1[0-2])[/.-]\d{4}", text):
        problem = "could have the day or the month first"
    raise InputError(
        f"{name}: {text[:80]!r} {problem}. Write it like 2026-03-01, 2026-03-01T14:30 or Feb 2026."
    )


def _month_and_year(match: re.Match[str]) -> str:
    return f"{dates.MONTHS[int(match[2]) - 1]} {match[1]}"
