"""The plain values that a brain returns."""

from dataclasses import dataclass, field, fields, is_dataclass
from datetime import date, datetime
from typing import Any, Literal

Kind = Literal["fact", "preference", "episodic", "goal"]
Status = Literal["current", "upcoming", "replaced", "retracted"]
Action = Literal["added", "merged", "replaced", "retracted"]
Verdict = Literal["found", "conflict", "unknown"]
EntityType = Literal[
    "person", "project", "technology", "organisation", "place", "preference", "goal"
]
GoalState = Literal["open", "completed", "abandoned"]


@dataclass(frozen=True, slots=True, kw_only=True)
class Source:
    """What was said. In a citation, a long `text` is cut to the part around `quote`."""

    id: str
    text: str
    quote: str
    label: str | None
    role: str
    speaker: str | None
    conversation: str | None
    scope: str
    said_at: datetime
    dated: bool
    recorded_at: datetime
    metadata: dict[str, Any]


@dataclass(frozen=True, slots=True, kw_only=True)
class Memory:
    """One claim. `text` is a span of its first source, after any `subject` that it leaves out."""

    id: str
    text: str
    subject: str | None
    kind: Kind
    status: Status
    scope: str
    key: str | None
    importance: float
    confidence: float
    valid_from: datetime
    valid_to: datetime | None
    event_from: datetime | None
    event_to: datetime | None
    pinned: bool
    faded: bool
    entities: list[str]
    metadata: dict[str, Any]
    sources: list[Source]
    conflicts_with: list[str]


@dataclass(frozen=True, slots=True)
class Change:
    action: Action
    memory: Memory
    previous: Memory | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Write:
    """What a write did. `reason` says why there are no changes; `warnings`, what went wrong."""

    source_id: str | None
    changes: list[Change] = field(default_factory=list)
    reason: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hit:
    """A memory, or with no `memory_id` a plain turn. `source` is the label of its first source."""

    text: str
    memory_id: str | None
    status: Status
    source: str | None
    sources: list[Source]
    said_at: datetime
    valid_from: datetime
    valid_to: datetime | None
    score: float
    parts: dict[str, float] = field(default_factory=dict)


@dataclass(slots=True, kw_only=True)
class Considered:
    """One candidate's way through recall. `via` is the path of links that led to it."""

    text: str
    memory_id: str | None
    scores: dict[str, float]
    dropped: str | None = None
    via: list[str] = field(default_factory=list)


@dataclass(slots=True, kw_only=True)
class Trace:
    """How recall reached its verdict. It is for people to read, and free to change."""

    question: str
    time: str
    considered: list[Considered] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    prompt: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Recall:
    """With `unknown`, the hits are related to the question and do not answer it."""

    status: Verdict
    hits: list[Hit]
    prompt: str
    trace: Trace


@dataclass(frozen=True, slots=True, kw_only=True)
class Entity:
    """`mentions` counts sources. `memory_ids` are the newest 100 memories that name it."""

    name: str
    type: EntityType
    importance: float
    confidence: float
    aliases: list[str]
    mentions: int
    last_said_at: datetime
    memory_ids: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Relation:
    """It holds while one of its memories does. `source` is the label of its earliest source."""

    subject: str
    predicate: str
    object: str
    confidence: float
    status: Status
    valid_from: datetime
    valid_to: datetime | None
    source: str | None
    source_ids: list[str]
    memory_ids: list[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class Briefing:
    """Each hit's `parts` add up to its score. With no hits, `prompt` is empty."""

    hits: list[Hit]
    prompt: str


@dataclass(frozen=True, slots=True, kw_only=True)
class ProfileLine:
    """A memory in a profile. `[number]` cites it in the profile's text."""

    number: int
    group: str
    text: str
    memory_id: str
    sources: list[Source]


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile:
    """`text` is the lines under their groups or, if `prose`, an LLM's wording of them."""

    text: str
    lines: list[ProfileLine]
    sources: list[Source]
    prose: bool = False
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class GoalStep:
    """A goal as it stood from one moment on."""

    memory_id: str
    at: datetime
    text: str
    state: GoalState
    due: date | None
    note: str | None


@dataclass(frozen=True, slots=True, kw_only=True)
class Goal:
    """`id` stays the same through every change. `history` is oldest first, and ends with now."""

    id: str
    text: str
    state: GoalState
    due: date | None
    note: str | None
    scope: str
    set_at: datetime
    updated_at: datetime
    history: list[GoalStep]


@dataclass(frozen=True, slots=True, kw_only=True)
class GoalChange:
    """The changed `goal`, or None and the `candidates` if the reference fits several."""

    goal: Goal | None
    candidates: list[Goal] = field(default_factory=list)


@dataclass(frozen=True, slots=True, kw_only=True)
class Expiry:
    """What was last said before `cutoff`: memories, and a count of sources that gave none."""

    cutoff: datetime | None
    dry_run: bool
    memories: list[Memory] = field(default_factory=list)
    turns: int = 0


def as_json(value: Any) -> Any:
    """Records, and any containers of them, as what `json.dumps` takes."""
    if is_dataclass(value):
        return {part.name: as_json(getattr(value, part.name)) for part in fields(value)}
    if isinstance(value, dict):
        return {name: as_json(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return [as_json(part) for part in value]
    return value.isoformat() if isinstance(value, date) else value
