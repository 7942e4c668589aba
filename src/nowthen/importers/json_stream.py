"""Reads the records of a JSON or JSON Lines file one at a time, however large the file is.

Each record goes to the standard decoder, which accepts the lone surrogates and NaNs that real
exports hold. Strict streaming parsers give up the whole file at the first one.
"""

import json
import re
from collections.abc import Iterator
from typing import Any, TextIO

from nowthen.errors import InputError
from nowthen.importers.items import Notice, Record, Unreadable

CHUNK, LONGEST_RECORD = 1 << 18, 64 << 20  # Characters.
WRAPPERS = ("conversations", "results", "memories")  # Fields that hold the list of records.
_LONGEST_TOKEN = 16  # An error this near the buffer's end may only be a token cut in two.
_SPACE = re.compile(r"\s*")
_DECODER = json.JSONDecoder(strict=False)

Records = Iterator[tuple[str, Any]]


def is_lines(head: str) -> bool:
    """Whether a file that starts like this has an object on each line."""
    lines = [line.strip() for line in head.split("\n", 50)[:50] if line.strip()]
    if len(lines) > 1:
        return lines[0].startswith("{") and (lines[0].endswith("}") or lines[1].startswith("{"))
    # One endless line is a transcript that opens with a pasted image, or else a whole export.
    wrapped = any(re.search(rf'"{name}"\s*:\s*\[', head) for name in WRAPPERS)
    return head.lstrip().startswith("{") and not wrapped


def lines(text: TextIO) -> Records:
    for number, line in enumerate(iter(lambda: text.readline(LONGEST_RECORD), ""), 1):
        where = f"line {number}"
        if len(line) == LONGEST_RECORD:
            raise InputError(f"Line {number} is over {LONGEST_RECORD:,} characters long.")
        if not (content := line.strip("\ufeff\x1a, \t\n")):
            continue
        try:
            value = _DECODER.decode(content)
        except (ValueError, RecursionError):
            yield where, Unreadable("it is not JSON" if line[-1] == "\n" else "it is cut off")
            continue
        wrapped = (value.get(name) for name in WRAPPERS) if isinstance(value, dict) else ()
        for record in next((some for some in wrapped if isinstance(some, list)), [value]):
            yield where, record


def document(text: TextIO) -> Records:
    """The elements of an array, which may be wrapped in an object; else the object itself."""
    cursor, number = _Cursor(text), 0
    while first := cursor.peek():
        for value in _elements(cursor) if first == "[" else _unwrapped(cursor):
            number += 1
            yield f"item {number}", value


class _Cursor:
    def __init__(self, text: TextIO) -> None:
        self._text, self._buffer, self._place, self._line = text, "", 0, 1

    def _fill(self) -> bool:
        rest = self._buffer[self._place :]
        if len(rest) >= LONGEST_RECORD:
            raise self._broken(f"a record is over {LONGEST_RECORD:,} characters long")
        if more := self._text.read(max(CHUNK, len(rest))):
            self._line += self._buffer.count("\n", 0, self._place)
            self._buffer, self._place = rest + more, 0
        return bool(more)

    def _broken(self, why: str, place: int | None = None) -> InputError:
        line = self._line + self._buffer.count("\n", 0, self._place if place is None else place)
        return InputError(f"Its JSON is damaged or cut off at line {line}: {why}.")

    def peek(self) -> str:
        """The next character that is not a space. It is empty at the end."""
        while True:
            if space := _SPACE.match(self._buffer, self._place):
                self._place = space.end()
            if self._place < len(self._buffer) or not self._fill():
                return self._buffer[self._place : self._place + 1]

    def take(self, expected: str) -> None:
        if self.peek() != expected:
            raise self._broken(f"expecting {expected!r}")
        self._place += 1

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, end = _DECODER.raw_decode(self._buffer, self._place)
            except json.JSONDecodeError as error:
                cut = error.msg.startswith("Unterminated") or self._near_end(error.pos)
                if not (cut and self._fill()):
                    why = error.msg.lower().removesuffix(" starting at")
                    raise self._broken(why, error.pos) from error
            except (ValueError, RecursionError) as error:
                raise self._broken("a value is too long or too deeply nested") from error
            else:
                if not (self._near_end(end) and self._fill()):
                    self._place = end
                    return value

    def _near_end(self, place: int) -> bool:
        return len(self._buffer) - place < _LONGEST_TOKEN

    def members(self, opening: str, closing: str) -> Iterator[None]:
        """Stops before each member of an array or object, for the caller to read it."""
        self.take(opening)
        while self.peek() != closing:
            yield
            if self.peek() != closing:
                self.take(",")
        self.take(closing)


def _elements(cursor: _Cursor) -> Iterator[Any]:
    return (cursor.value() for _ in cursor.members("[", "]"))


def _unwrapped(cursor: _Cursor) -> Iterator[Any]:
    fields: Record = {}
    wrapped = False
    for _ in cursor.members("{", "}"):
        name = str(cursor.value())
        cursor.take(":")
        if name in WRAPPERS and cursor.peek() == "[":
            wrapped = True
            yield from _elements(cursor)
        else:
            fields[name] = cursor.value()
    if not wrapped:
        yield fields
    elif fields.get("next"):
        yield Notice("It is one page of several. Export the other pages too.")
