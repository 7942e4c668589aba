"""Checks what callers pass in, so that everything behind the front door can trust it."""

import json
import re
from collections.abc import Collection, Mapping
from typing import Any, TypeVar, get_args

from nowthen.claims import GLOBAL, Message
from nowthen.errors import InputError
from nowthen.reading import moments
from nowthen.reading.moments import When
from nowthen.records import Kind
from nowthen.workings import Shared

Choice = TypeVar("Choice")

LONGEST_TEXT, LONGEST_QUERY, LONGEST_NAME, LONGEST_METADATA = 2_000_000, 10_000, 512, 1_000_000
MOST_HITS = 10_000
ROLES = ("user", "assistant", "system", "tool", "agent")
_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")


def text(value: object, name: str, longest: int = LONGEST_TEXT) -> str:
    if not isinstance(value, str):
        raise InputError(f"{name} must be a string, not {type(value).__name__}.")
    if len(value) > longest:
        raise InputError(f"{name} has {len(value):,} characters; the limit is {longest:,}.")
    if not value.strip():
        raise InputError(f"{name} is empty.")
    if found := _UNSTORABLE.search(value):
        what = (
            "a NUL character"
            if found[0] == "\x00"
            else "a lone surrogate, which is not valid Unicode,"
        )
        raise InputError(f"{name} has {what} at position {found.start()}. Remove it.")
    return value


def name(value: object, what: str) -> str:
    return text(value, what, LONGEST_NAME)


def optional_name(value: object, what: str) -> str | None:
    return None if value is None else name(value, what)


def one_of(value: Choice, what: str, choices: Collection[Choice]) -> Choice:
    if not isinstance(value, str) or value not in choices:
        raise InputError(
            f"{what} must be one of {', '.join(map(str, choices))}, not {value!r:.80}."
        )
    return value


def kind(value: Kind | None) -> Kind | None:
    return None if value is None else one_of(value, "kind", get_args(Kind))


def scope(value: str | None) -> str:
    return optional_name(value, "scope") or GLOBAL


def flag(value: object, what: str) -> bool | None:
    if not isinstance(value, bool | None):
        raise InputError(f"{what} must be True or False, not {value!r:.80}.")
    return value


def limit(value: object) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or not 1 <= value <= MOST_HITS:
        raise InputError(
            f"limit must be a whole number from 1 to {MOST_HITS:,}, not {value!r:.80}."
        )
    return value


def metadata(value: object) -> dict[str, Any]:
    if value is None:
        return {}
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise InputError("metadata must be a mapping with string keys.")
    try:
        encoded = json.dumps(dict(value), allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"metadata must be plain JSON: {error}.") from error
    if len(encoded) > LONGEST_METADATA:
        raise InputError(
            f"metadata takes {len(encoded):,} bytes; the limit is {LONGEST_METADATA:,}."
        )
    copied: dict[str, Any] = json.loads(encoded)
    return copied


_COMMON = {
    "text",
    "at",
    "source",
    "scope",
    "role",
    "speaker",
    "metadata",
    "undated",
    "idempotency_key",
}
_FIELDS = {True: _COMMON | {"key", "kind"}, False: _COMMON | {"conversation", "save"}}


def message(shared: Shared, fields: object, *, note: bool) -> Message:
    """`fields` are the arguments of `remember` for a note, else of `observe`."""
    if not isinstance(fields, Mapping):
        raise InputError(
            f"A message must be a mapping such as {{'text': ...}}, not {type(fields).__name__}."
        )
    if unknown := sorted(map(str, fields.keys() - _FIELDS[note])):
        raise InputError(
            f"Unknown field {unknown[0]!r}. The fields are {', '.join(sorted(_FIELDS[note]))}."
        )
    at: When | None = fields.get("at")
    return Message(
        text=text(fields.get("text"), "text"),
        note=note,
        recorded_at=shared.now(),
        at=None if at is None else moments.start_of(at, shared.zone, "at"),
        undated=bool(flag(fields.get("undated"), "undated")),
        label=optional_name(fields.get("source"), "source"),
        scope=scope(fields.get("scope")),
        key=optional_name(fields.get("key"), "key"),
        kind=kind(fields.get("kind")),
        role=one_of(fields.get("role", "user"), "role", ROLES),
        speaker=optional_name(fields.get("speaker"), "speaker"),
        conversation=optional_name(fields.get("conversation"), "conversation"),
        metadata=metadata(fields.get("metadata")),
        save=flag(fields.get("save"), "save"),
        idempotency_key=optional_name(fields.get("idempotency_key"), "idempotency_key"),
    )
