"""Version 1 of the export: a header, each brain followed by its records, and a seal.

These classes are the format. They are written out, and not derived from the tables, so that the
tables can change while every old export still restores.
"""

import base64
import hashlib
import json
import re
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, TextIO

from pydantic import AfterValidator, AwareDatetime, Base64Bytes, BaseModel, Field, ValidationError

from nowthen import checking
from nowthen.claims import LinkKind
from nowthen.errors import InputError
from nowthen.records import Kind
from nowthen.storage.transfer import Fields

NAME, VERSION = "nowthen-export", 1
LONGEST_LINE = 32 << 20  # Characters: a text and its metadata at their limits, all escaped.
_OPENING = re.compile(rf'\s*\{{[^{{}}]{{0,2000}}"type"\s*:\s*"{NAME}"')
# Raw, these would end a line for some readers, or reach a terminal as controls.
_ESCAPED = re.compile("[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")

Number = Annotated[int, Field(ge=0, lt=2**31)]
Share = Annotated[float, Field(ge=0, le=1)]
Text = Annotated[str, Field(pattern=r"^[^\x00]*$")]
Name = Annotated[str, AfterValidator(lambda name: checking.name(name, "It"))]
Time = Annotated[
    AwareDatetime, Field(gt=datetime(2, 1, 1, tzinfo=UTC), lt=datetime(9999, 1, 1, tzinfo=UTC))
]
Metadata = Annotated[dict[str, Any], AfterValidator(checking.metadata)]


class Record(BaseModel):
    """A field that a later release adds is ignored. One that cannot be takes a new version."""


class Header(Record):
    """`embedder` and `slots` name the models that made the vectors."""

    embedder: str
    slots: str


class Brain(Record):
    name: Name
    next_source: Number
    next_entry: Number


class Source(Record):
    number: Number
    id: Name
    text: Text
    note: bool
    role: Name
    speaker: Name | None
    conversation: Name | None
    label: Name | None
    scope: Name
    said_at: Time
    dated: bool
    recorded_at: Time
    metadata: Metadata
    answerable: bool
    unread: bool


class Claim(Record):
    number: Number
    source: Number
    value: Number
    memory: Name | None
    forgotten: bool
    digest: Text
    text: Text
    subject: Text | None
    kind: Kind
    scope: Name
    key: Name | None
    speaker: Name | None
    english: bool
    importance: Share
    confidence: Share
    said_at: Time
    dated: bool
    valid_from: Time
    attested_at: Time
    event_from: Time | None
    event_to: Time | None
    slot: Base64Bytes | None


class Entry(Record):
    number: Number
    source: Number
    start: Number
    stop: Number
    turn: bool
    text: Text
    vector: Base64Bytes | None


class Memory(Record):
    id: Name
    lead: Number
    value: Number
    valid_from: Time
    valid_to: Time | None
    ended_by: Number | None
    retracted: bool
    confidence: Share
    last_said_at: Time
    pinned: bool


class Link(Record):
    kind: LinkKind
    earlier: Number
    later: Number
    earlier_value: Number
    later_value: Number
    since: Time | None
    until: Time | None
    valid_from: Time | None


class Mention(Record):
    claim: Number
    name: Text
    entity_type: Text
    confidence: Share


class Relation(Record):
    claim: Number
    subject: Text
    predicate: Text
    object: Text
    confidence: Share


class Alias(Record):
    name: Text
    target: Text


class Receipt(Record):
    digest: Text
    source_id: Name | None


_PARTS = Brain, Source, Claim, Entry, Memory, Link, Mention, Relation, Alias, Receipt
RECORDS: dict[str, type[Record]] = {NAME: Header} | {p.__name__.lower(): p for p in _PARTS}


def starts_an_export(head: str) -> bool:
    return _OPENING.match(head) is not None


def lines(records: Iterable[tuple[str, Fields]]) -> Iterator[str]:
    """The first record is the header. The seal is the SHA-256 of the lines before it."""
    digest = hashlib.sha256()
    for kind, row in records:
        line = _line(kind, _exported(kind, row))
        digest.update(line.encode())
        yield line
    yield _line("end", {"sha256": digest.hexdigest()})


def _line(kind: str, fields: Fields) -> str:
    text = json.dumps({"type": kind, **fields}, ensure_ascii=False, default=_spelt)
    return _ESCAPED.sub(lambda match: f"\\u{ord(match[0]):04x}", text) + "\n"


def _spelt(value: datetime | bytes) -> str:
    return value.isoformat() if isinstance(value, datetime) else base64.b64encode(value).decode()


def _exported(kind: str, row: Fields) -> Fields:
    if kind == "source":
        row = row | {"metadata": json.loads(row["metadata"])}
    elif kind == "mention":
        row = row | {"entity_type": row["type"]}
    elif kind == "entry":
        row = row | {"vector": row["vector"] or None}
    fields = {name: row[name] for name in RECORDS[kind].model_fields}
    return {"version": VERSION, **fields} if kind == NAME else fields


def _stored(kind: str, row: Fields) -> Fields:
    if kind == "source":
        return row | {"metadata": json.dumps(row["metadata"])}
    return row | {"type": row["entity_type"]} if kind == "mention" else row


def records(text: TextIO) -> Iterator[tuple[str, Fields]]:
    """Nothing that this gives can be trusted until it has ended without an error."""
    digest, sealed, seen = hashlib.sha256(), False, 0
    for number, raw in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
        if not (line := raw.strip()):
            continue
        if sealed:
            raise InputError(f"It goes on after its end, at line {number}.")
        found = _parsed(line, number)
        kind, seen = found["type"], seen + 1
        if kind == "end":
            if found.get("sha256") != digest.hexdigest():
                raise InputError("It was changed or damaged: its checksum does not match.")
            sealed = True
            continue
        if (kind == NAME) != (seen == 1) or (seen == 2 and kind != "brain"):
            raise InputError(f"It is damaged: line {number} is out of place.")
        digest.update(f"{line}\n".encode())
        yield kind, _stored(kind, _validated(kind, found, number))
    if not sealed:
        raise InputError("It is cut off before its last line. Export it again.")


def _parsed(line: str, number: int) -> Fields:
    try:
        found: Fields = json.loads(line)
        known = found["type"] == "end" or found["type"] in RECORDS
    except (ValueError, RecursionError, TypeError, KeyError):
        known = False
    if not known:
        raise InputError(f"It is damaged or cut off at line {number}.")
    if found["type"] == NAME and found.get("version") != VERSION:
        raise InputError(
            f"It is an export of version {found.get('version')!r:.20}, and this nowthen reads "
            f"version {VERSION}. Upgrade nowthen."
        )
    return found


def _validated(kind: str, found: Fields, number: int) -> Fields:
    try:
        return dict(RECORDS[kind].model_validate(found))
    except ValidationError as error:
        fault = error.errors()[0]
        field = ".".join(map(str, fault["loc"][:1])) or "it"
        raise InputError(f"It is damaged at line {number} ({field}: {fault['msg']}).") from error
