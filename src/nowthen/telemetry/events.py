"""What is recorded of a tool call, and how the user's text is kept out of it."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, is_dataclass
from datetime import datetime
from itertools import islice
from typing import Any, Literal

from nowthen.records import as_json

LONGEST_MESSAGE = 300
MOST_TEXTS, DEEPEST = 10_000, 6  # Bounds the walk through a call's values.
HIDDEN = "…"
_QUOTED = re.compile(r"""(?<!\w)b?(["'`]).*?(?:\1(?!\w)|\Z)|“.*?(?:”|\Z)|\{.*|\w+://\S+|\S+@\S+""")
_NAME = re.compile(r"(?<=[\w,…] )[A-Z][a-z]+\b")  # Capitalised within a sentence.
_WORD = re.compile(r"\w+(?:[-.]\w+)*")


@dataclass(frozen=True, slots=True, kw_only=True)
class Event:
    """`context_size` is the number of characters that the call gave back."""

    at: datetime
    tool: str
    surface: str
    duration_ms: float
    outcome: Literal["ok", "error"]
    error_type: str | None
    error_message: str | None
    context_size: int


@dataclass(slots=True)
class Call:
    """A call in progress. Set `context_size`, or let `returned` count it."""

    context_size: int = 0

    def returned(self, value: object) -> None:
        self.context_size = sum(map(len, texts_in(value)))


def as_row(event: Event) -> dict[str, Any]:
    return {
        "tool": event.tool,
        "at": event.at,
        "microseconds": round(event.duration_ms * 1000),
        "context_size": event.context_size,
        "error_type": event.error_type,
        "event": json.dumps(as_json(event)),
    }


def texts_in(value: object) -> Iterator[str]:
    return islice(_texts(value, DEEPEST), MOST_TEXTS)


def _texts(value: object, depth: int) -> Iterator[str]:
    parts: Iterable[object] = ()
    if isinstance(value, str | int | float):
        yield str(value)
    elif isinstance(value, Mapping):
        parts = value.values()
    elif isinstance(value, list | tuple | set):
        parts = value
    elif is_dataclass(value):
        parts = (getattr(value, part.name, None) for part in fields(value))
    elif isinstance(getattr(type(value), "model_fields", None), dict):  # A pydantic model.
        parts = vars(value).values()
    for part in parts if depth else ():
        yield from _texts(part, depth - 1)


def safe_message(error: BaseException, inputs: object) -> str:
    """The error's first line, less its quotations, names and keys, and the inputs' words."""
    given = "\n".join(texts_in(inputs)).casefold()
    private = set(re.findall(r"\w+", given))

    def hide(match: re.Match[str]) -> str:
        word = match[0].casefold()
        key_like = len(word) > 12 and any(map(str.isdigit, word))
        # The substring test is for a word that was cut short, and for scripts without spaces.
        part = (len(word) > 4 or not word.isascii()) and word in given
        return HIDDEN if key_like or part or private & set(re.split("[-.]", word)) else match[0]

    line = str(error).strip().partition("\n")[0][: LONGEST_MESSAGE * 4]
    masked = _WORD.sub(hide, _NAME.sub(HIDDEN, _QUOTED.sub(HIDDEN, line)))
    return re.sub(f"{HIDDEN}(?: {HIDDEN})+", HIDDEN, masked)[:LONGEST_MESSAGE]
