"""Markdown and plain text. A document is one source, except where sections have their own dates."""

import re
import subprocess
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

import yaml

from nowthen.errors import InputError
from nowthen.importers import stamps
from nowthen.importers.files import File
from nowthen.importers.items import Item, Located, MalformedError, Options, Skipped
from nowthen.reading import dates, effect

LONGEST_SOURCE = 50_000  # Characters. A longer section is cut at its next empty line.
FRONT_MATTER_LINES = 200
DATE_FIELDS = ("updated", "last_updated", "modified", "lastmod", "date", "created")
GIT_PATIENCE = 30  # Seconds.
_HEADING = re.compile(r" {0,3}(#{1,6})[ \t]+(\S.{0,300})")
_FENCE = re.compile(r"\s*(?:```|~~~)")
_FIELD = re.compile(r"[\w-]+\s*:")
_SEPARATOR = re.compile(r":\s|\s[-–—]\s")


@dataclass(frozen=True, slots=True)
class _Heading:
    level: int
    title: str  # Without its date, which would otherwise become the subject of its claims.
    at: datetime | None = None
    date_words: str = ""

    @property
    def line(self) -> str:
        return f"{'#' * self.level} {self.title}\n" if self.title else ""


@dataclass(frozen=True, slots=True)
class _Section:
    line: int
    text: str
    dated_by: _Heading | None


def read(file: File, options: Options) -> Located:
    with file.text() as text:
        fields, start, lines = _front_matter(_lines(text))
        stated = _stated_date(fields, options)
        opening = list(islice(_sections(lines, start, fields, stated or options.now), 2))
    if not opening:
        yield "", Skipped("empty files")
        return
    if len(opening) == 1 and (title := opening[0].dated_by):
        own = title.at
    else:
        plain_title = effect.heading_date(opening[0].text, options.now)
        own = plain_title[0] if plain_title else None
    at = options.at or stated or own or _last_commit(file.path)
    with file.text() as text:
        fields, start, lines = _front_matter(_lines(text))
        for section in _sections(lines, start, fields, at or options.now):
            heading = section.dated_by
            # Neither the path nor git's date is part of it: both change when a file is moved.
            dating = heading and heading.date_words, stated and stated.date()
            item = Item(
                text=section.text,
                note=True,
                identity=("document", section.text.split(), *dating),
                at=heading.at if heading and len(opening) > 1 else at,
                source=file.label,
            )
            yield f"line {section.line}", item


def _lines(text: TextIO) -> Iterator[str]:
    return (line.replace("\x1a", "") for line in iter(lambda: text.readline(LONGEST_SOURCE), ""))


def _front_matter(lines: Iterator[str]) -> tuple[dict[str, str], int, Iterator[str]]:
    """Its fields, the number of lines that it takes, and the lines after it."""
    head = list(islice(lines, FRONT_MATTER_LINES))
    filled = [number for number, line in enumerate(head) if line.strip()]
    rules = [number for number in filled if head[number].rstrip() == "---"]
    if len(rules) < 2 or rules[0] != filled[0] or not _FIELD.match(head[filled[1]]):
        return {}, 0, chain(head, lines)
    fields: dict[str, str] = {}
    for line in filter(_FIELD.match, head[rules[0] + 1 : rules[1]]):
        name, _, value = line.partition(":")
        fields[name.strip().lower().replace("-", "_")] = _scalar(value)
    return fields, rules[1] + 1, chain(head[rules[1] + 1 :], lines)


def _scalar(text: str) -> str:
    """Each value is read alone, since one unquoted colon makes a whole block invalid YAML."""
    try:
        value = yaml.load(text.strip()[:500], yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError):
        value = None
    return value if isinstance(value, str) else text.strip()


def _stated_date(fields: dict[str, str], options: Options) -> datetime | None:
    name = next(filter(fields.get, DATE_FIELDS), None)
    if name is None:
        return None
    order = stamps.Order()
    order.see(f"its {name}", fields[name])
    try:
        day_first = order.day_first() if options.day_first is None else options.day_first
        return stamps.read(fields[name], options.zone, day_first=day_first)
    except (MalformedError, InputError) as error:
        if options.at:
            return None
        raise InputError(f"In its front matter, {str(error).rstrip('.')}. Or give --at.") from error


def _sections(
    lines: Iterable[str], start: int, fields: dict[str, str], now: datetime
) -> Iterator[_Section]:
    """Each section opens with the headings that it lies under, which name its subject."""
    above = [_Heading(0, "")]
    body, size, first, filled = list[str](), 0, start + 1, False
    for number, (line, heading, fenced) in enumerate(_marked(lines, fields, now), start + 1):
        dated_by = _dated_by(above)
        if heading:
            above = [*(outer for outer in above if outer.level < heading.level), heading]
        long = size > LONGEST_SOURCE * (1 if not (line.strip() or fenced) else 2)
        if long or _dated_by(above) is not dated_by:
            if filled:
                yield _Section(first, "".join(body), dated_by)
            carried = above[:-1] if heading else above
            body, size, first, filled = [outer.line for outer in carried], 0, number, False
        body.append(heading.line if heading else line)
        size, filled = size + len(line), filled or bool(not heading and line.strip())
    if filled:
        yield _Section(first, "".join(body), _dated_by(above))


def _dated_by(headings: list[_Heading]) -> _Heading | None:
    return next((heading for heading in reversed(headings) if heading.at), None)


def _marked(
    lines: Iterable[str], fields: dict[str, str], now: datetime
) -> Iterator[tuple[str, _Heading | None, bool]]:
    """Each line, the heading that it is, and whether it is in a code fence."""
    fenced, title = False, fields.get("title")
    for line in lines:
        fenced ^= _FENCE.match(line) is not None and line.count("```") < 2
        match = None if fenced else _HEADING.fullmatch(line.rstrip())
        if title and line.strip():
            if not (match and len(match[1]) == 1):
                yield "", _Heading(1, title), False
            title = None
        yield line, _heading(len(match[1]), match[2], now) if match else None, fenced


def _heading(level: int, title: str, now: datetime) -> _Heading:
    # `heading_date` stops at a colon or a dash, as it must in a note that runs on after one.
    dated = effect.heading_date(f"# {_SEPARATOR.sub(', ', title)} \n.", now)
    for found in dates.find(title, now, "nearest") if dated else ():
        if dated and found.period.start == dated[0]:
            rest = title[: found.span[0]].rstrip("([*_") + title[found.span[1] :].lstrip(")]*_")
            return _Heading(level, rest.strip(" ,:-–—"), dated[0], title[slice(*found.span)])
    return _Heading(level, title)


def _last_commit(path: Path | None) -> datetime | None:
    if path is None:
        return None
    # Checking a signature would run a program that the repository's own settings name.
    log = ["git", "--literal-pathspecs", "log", "-1", "--no-show-signature", "--format=%aI"]
    try:
        done = subprocess.run(
            [*log, "--", path.name], cwd=path.parent, capture_output=True, timeout=GIT_PATIENCE
        )
        return datetime.fromisoformat(done.stdout.decode().strip())
    except (OSError, ValueError, subprocess.TimeoutExpired):  # No git, or no commit of this file.
        return None
