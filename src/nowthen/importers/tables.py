"""Finds the header and the delimiter of a CSV file, and reads its rows."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import TextIO

from nowthen.checking import LONGEST_TEXT
from nowthen.errors import InputError
from nowthen.importers.items import UnknownFormatError, Unreadable
from nowthen.importers.json_stream import Records
from nowthen.importers.rows import field_of
from nowthen.transfer.readable import unguarded

SUFFIXES = (".csv", ".tsv")
TITLE_LINES = 20  # How far down the header may be.
LONGEST_HEADER = 10_000
FENCE = "```"  # It closes a table that was copied from a chat.


@dataclass(frozen=True, slots=True)
class Header:
    line: int
    delimiter: str
    headings: list[str]

    @property
    def known(self) -> set[str]:
        return set(filter(None, map(field_of, self.headings)))


def find_header(head: str, *, expected: bool) -> Header | None:
    """A file that is not named as a table must show two known headings to count as one."""
    candidates = (
        Header(number, delimiter, [cell.strip() for cell in cells])
        for number, line in enumerate(head.split("\n", TITLE_LINES)[:TITLE_LINES])
        for delimiter in (",;\t|" if expected else ",;\t")
        for cells in csv.reader([line[:LONGEST_HEADER]], delimiter=delimiter, skipinitialspace=True)
    )
    headers = [header for header in candidates if "text" in header.known]
    best = max(
        headers, key=lambda h: (len(h.known), len(list(filter(None, h.headings)))), default=None
    )
    if expected and best is None:
        raise UnknownFormatError(
            "It has no header with a column named text, memory, content, note or message. "
            "Give that name to the column that holds what to remember."
        )
    return best if best and (expected or len(best.known) > 1) else None


def rows(text: TextIO, header: Header) -> Records:
    # The limit is global to the process, so it is only ever raised.
    csv.field_size_limit(max(csv.field_size_limit(), LONGEST_TEXT))
    lines = islice(_lines(text), header.line + 1, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True, strict=True)
    width, start = len(header.headings), header.line + 2
    try:
        for row in reader:
            where, start = f"line {start}", header.line + 2 + reader.line_num
            cells = [unguarded(cell).strip() for cell in row]
            if width == 1:  # With one column, a comma is part of the text.
                cells = [f"{header.delimiter} ".join(filter(None, cells))]
            if any(cells[width:]):
                yield where, Unreadable("it has more cells than the header; quote its text")
            elif any(cells) and cells not in (header.headings, [FENCE]):
                yield where, dict(zip(header.headings, cells, strict=False))
    except csv.Error as error:
        raise InputError(
            f"The row at line {start} has a stray or unclosed quotation mark ({error})."
        ) from error


def _lines(text: TextIO) -> Iterator[str]:
    while line := text.readline(2 * LONGEST_TEXT):
        if len(line) == 2 * LONGEST_TEXT:
            raise InputError(f"A line is over {2 * LONGEST_TEXT:,} characters long.")
        content = line.rstrip(" \n\x1a")
        yield f"{content}\n" if content.endswith('"') or not content else line
