"""Reads the dates in files' fields, as programs and spreadsheets write them."""

import re
from contextlib import suppress
from datetime import UTC, date, datetime, time, tzinfo

from nowthen.errors import InputError
from nowthen.importers.items import MalformedError
from nowthen.reading.dates import MONTHS
from nowthen.reading.moments import YEARS

_EPOCH = re.compile(r"\d{9,13}(?:\.\d+)?")
_LATEST_SECONDS = 1e11  # Larger stamps count milliseconds.
_SERIAL = re.compile(r"[2-7]\d{4}(?:\.\d+)?")  # A spreadsheet's count of days, from 1954 to 2119.
_SERIAL_OF_1970 = 25569
_TIME = re.compile(
    r"(?:,? at |,? |t)(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d(?:[.,]\d+)?))?"
    r" ?(?:(?P<half>[ap])\.?m\.?)? ?(?P<utc>z|utc|gmt)?(?P<offset>[+-]\d\d(?::?\d\d)?)?$"
)
_WEEKDAY = re.compile(r"\(?\b(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\b[.,)]*")
_WORDS = re.compile(r"(\d{1,8})(?:st|nd|rd|th)?|([a-z]+)")
_EITHER_ORDER = re.compile(r"\s*(\d\d?)[/-](\d\d?)[/-](?:\d\d|\d{4})\b")


def read(value: object, zone: tzinfo, *, day_first: bool | None = None) -> datetime | None:
    """None if the field is empty. A time without a zone is in `zone`."""
    text = "" if value is None else " ".join(str(value).split())
    if text.lower() in ("", "null", "none", "n/a", "na", "-"):
        return None
    with suppress(ValueError, OverflowError, OSError):
        moment = _parsed(text[:100], day_first)
        if moment.year in YEARS:
            return moment if moment.tzinfo else moment.replace(tzinfo=zone)
    raise MalformedError(f"{text[:60]!r} is not a date; write it like 2026-03-01")


def if_readable(value: object, zone: tzinfo) -> datetime | None:
    """For chats, where a neighbouring turn's time will do."""
    try:
        return read(value, zone)
    except MalformedError:
        return None


def _parsed(text: str, day_first: bool | None) -> datetime:
    if _EPOCH.fullmatch(text):
        seconds = float(text)
        return datetime.fromtimestamp(seconds / (1 if seconds < _LATEST_SECONDS else 1000), UTC)
    if _SERIAL.fullmatch(text):
        seconds = round((float(text) - _SERIAL_OF_1970) * 86400)
        return datetime.fromtimestamp(seconds, UTC).replace(tzinfo=None)
    with suppress(ValueError):
        return datetime.fromisoformat(text)
    text = " ".join(_WEEKDAY.sub("", text.lower()).split())
    clock = _TIME.search(text)
    day = _day(text[: clock.start()] if clock else text, day_first)
    return datetime.combine(day, _time(clock) if clock else time())


def _time(clock: re.Match[str]) -> time:
    hour = int(clock["hour"])
    if clock["half"]:
        hour = hour % 12 + 12 * (clock["half"] == "p")
    offset = clock["offset"] or ("Z" if clock["utc"] else "")
    return time.fromisoformat(f"{hour:02}:{clock['minute']}:{clock['second'] or '00'}{offset}")


def _day(text: str, day_first: bool | None) -> date:
    found = _WORDS.findall(text)
    numbers = [number for number, _ in found if number]
    months = [MONTHS.index(word[:3]) + 1 for _, word in found if word not in ("", "of")]
    if months:
        [month], (day, year) = months, sorted(numbers, key=lambda number: len(number) == 4)
    elif numbers and len(numbers[0]) == 4:
        year, month, day = numbers[0], int(numbers[1] if len(numbers) == 3 else 0), numbers[-1]
    else:
        day, second, year = numbers
        if day_first is None:
            day_first = _shown_order(int(day), int(second), dotted="." in text)
        day, month = (day, int(second)) if day_first else (second, int(day))
    if len(year) not in (2, 4):
        raise ValueError(year)
    century = 0 if len(year) == 4 else 2000 if int(year) < 69 else 1900  # As POSIX has it.
    return date(century + int(year), month, int(day))


def _shown_order(first: int, second: int, *, dotted: bool) -> bool:
    """Only countries that put the day first write dates with dots."""
    if first != second and max(first, second) <= 12 and not dotted:
        raise ValueError("The day or the month could be first.")
    return second <= 12


class Order:
    """Whether a file's dates have the day first. One such as 25/03/2026 settles it for them all."""

    def __init__(self) -> None:
        self._examples: dict[bool | None, str] = {}

    def see(self, where: str, value: object) -> None:
        if isinstance(value, str) and (match := _EITHER_ORDER.match(value)):
            low, high = sorted((int(match[1]), int(match[2])))
            if 0 < low < high <= 31 and low <= 12:
                order = None if high <= 12 else int(match[1]) == high
                self._examples.setdefault(order, f"{match[0].strip()!r} ({where})")

    def day_first(self) -> bool | None:
        seen, advice = self._examples, "Add --day-first or --month-first."
        if True in seen and False in seen:
            raise InputError(f"{seen[True]} has the day first, {seen[False]} the month. {advice}")
        if seen.keys() == {None}:
            raise InputError(f"{seen[None]} could have the day or the month first. {advice}")
        return next((order for order in seen if order is not None), None)
