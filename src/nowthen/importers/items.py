"""The plain values that pass from a format's reader to the import."""

import hashlib
import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any

from nowthen.checking import LONGEST_NAME
from nowthen.errors import InputError
from nowthen.reading.screening import redact

Record = dict[str, Any]
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


@dataclass(frozen=True, slots=True, kw_only=True)
class Options:
    now: datetime
    zone: tzinfo
    brain: str | None = None
    scope: str | None = None
    at: datetime | None = None
    day_first: bool | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """A note or a chat turn. `identity` tells it from all others, wherever its file is kept."""

    text: str
    note: bool
    identity: tuple[object, ...]
    at: datetime | None
    source: str
    brain: str | None = None
    more: Record = field(default_factory=dict)  # Further arguments of `remember` or `observe`.

    def arguments(self, options: Options) -> Record:
        given = {name: value for name, value in self.more.items() if value is not None}
        scope, at = given.get("scope", options.scope), self.at or options.at
        return {
            **given,
            **({"undated": True} if at is None else {"at": at}),
            "text": storable(self.text).replace("\r\n", "\n").strip(),
            "source": redact(storable(self.source))[:LONGEST_NAME],
            "scope": scope,
            "idempotency_key": f"import:{fingerprint(scope or 'global', *self.identity)}",
        }


@dataclass(frozen=True, slots=True)
class Skipped:
    """Left out on purpose."""

    reason: str
    count: int = 1


@dataclass(frozen=True, slots=True)
class Notice:
    """Something about the file that its owner should know."""

    text: str


@dataclass(frozen=True, slots=True)
class Unreadable:
    """Left out because it is broken. The rest of its file is still read."""

    why: str


Found = Item | Skipped | Notice | Unreadable
Located = Iterator[tuple[str, Found]]  # Each with its place in the file, such as "line 3".


class UnknownFormatError(InputError):
    """In a folder such a file is passed over. One that was named is refused."""


class MalformedError(ValueError):
    """One record cannot be read."""


def fingerprint(*parts: object) -> str:
    """It is the same however an editor has spelt accents and spaces."""
    spelt = unicodedata.normalize("NFKC", json.dumps(parts, default=str, ensure_ascii=False))
    return hashlib.sha256(spelt.encode(errors="surrogatepass")).hexdigest()


def storable(text: str) -> str:
    """Exports hold NULs from pasted output, and halves of emoji that were cut in two."""
    return _UNSTORABLE.sub("\ufffd", text)


def name_in(record: Record, *fields: str) -> str | None:
    """The first of the fields that holds a name or a number."""
    for value in map(record.get, fields):
        if type(value) in (str, int) and (name := storable(str(value)).strip()):
            return name
    return None


def part_of(record: Record, name: str) -> Record:
    """A nested object, which is empty if it is missing."""
    value = record.get(name)
    return value if isinstance(value, dict) else {}
