"""The plain values that pass between reading, the timeline and storage."""

from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from nowthen.records import Kind

GLOBAL = "global"
SPEAKER = "I"  # Stands for whoever spoke, in a relation.
Span = tuple[int, int]
Vector = NDArray[np.int8]
LinkKind = Literal["replaces", "retracts", "conflict"]


@dataclass(frozen=True, slots=True)
class Period:
    """From `start`, up to but not including `end`."""

    start: datetime
    end: datetime

    def overlaps(self, start: datetime, end: datetime | None) -> bool:
        return start < self.end and (end is None or self.start < end)


@dataclass(frozen=True, slots=True, kw_only=True)
class Message:
    """A checked request to write. A `note` is kept whole; a chat turn is judged for worth."""

    text: str
    note: bool
    recorded_at: datetime
    at: datetime | None = None
    undated: bool = False
    label: str | None = None
    scope: str = GLOBAL
    key: str | None = None
    kind: Kind | None = None
    role: str = "user"
    speaker: str | None = None
    conversation: str | None = None
    metadata: dict[str, Any] = field(default_factory=dict)
    save: bool | None = None
    idempotency_key: str | None = None
    # A memory's id, and how this text ends it. The text is then one claim, and is not judged.
    ends: tuple[str, LinkKind] | None = None


@dataclass(frozen=True, slots=True)
class Named:
    """An entity, as one claim names it."""

    name: str
    type: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Triple:
    subject: str
    predicate: str
    object: str
    confidence: float


@dataclass(slots=True, kw_only=True, eq=False)
class Entry:
    """A span of a source in the search index: a claim, a stretch of a turn, or both at once."""

    span: Span
    text: str
    turn: bool
    vector: Vector | None = None
    claim: "Claim | None" = None


@dataclass(slots=True, kw_only=True, eq=False)
class Claim:
    """One mention of something. Repeats share a `value`, and an unbroken run of them is a memory.

    `attested_at` orders it on the timeline: it is `valid_from`, except that a recent change
    ("I moved last week") is also known to hold at the moment it was said.
    """

    text: str
    subject: str | None = None
    kind: Kind = "fact"
    scope: str = GLOBAL
    key: str | None = None
    speaker: str | None = None
    english: bool = True
    importance: float = 0.5
    confidence: float = 0.7
    said_at: datetime
    dated: bool = True
    valid_from: datetime
    attested_at: datetime
    event: Period | None = None
    digest: str = ""
    slot: Vector | None = None
    entities: list[Named] = field(default_factory=list)
    relations: list[Triple] = field(default_factory=list)
    # Storage fills these in. A forgotten claim keeps only its times, and still ends its rivals.
    number: int = -1
    source: int = -1
    value: int = -1
    memory: str | None = None
    forgotten: bool = False


@dataclass(slots=True, kw_only=True, eq=False)
class Reading:
    """What a reader made of a message. With no entries, nothing of it is stored."""

    message: Message
    text: str  # After screening.
    said_at: datetime
    dated: bool = True
    entries: list[Entry] = field(default_factory=list)
    answerable: bool = False  # Whether recall may answer from the turn itself.
    unread: bool = False  # Whether an LLM still has to read it.
    reason: str | None = None
    warnings: list[str] = field(default_factory=list)

    @property
    def claims(self) -> list[Claim]:
        return [entry.claim for entry in self.entries if entry.claim]


@dataclass(frozen=True, slots=True)
class Judgement:
    """How a new claim bears on another. For an ending, `backwards` means that the other ends it."""

    other: Claim
    kind: LinkKind | Literal["same"]
    backwards: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Link:
    """Two values cannot hold together, or may not. `earlier` and `later` are the claims judged.

    A retraction strikes the earlier value's claims that were said from `since` to `until`, and
    the later claim then holds from `valid_from`, when the mistake seemed to begin.
    """

    kind: LinkKind
    earlier: int
    later: int
    earlier_value: int
    later_value: int
    since: datetime | None = None
    until: datetime | None = None
    valid_from: datetime | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Run:
    """A memory's place on the timeline. Its first claim, the lead, gives it its text."""

    lead: int
    value: int
    valid_from: datetime
    valid_to: datetime | None
    ended_by: int | None
    retracted: bool
    confidence: float
    last_said_at: datetime
