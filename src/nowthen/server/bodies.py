"""Request bodies. Their fields are the library's arguments, and the library checks the values."""

from typing import Annotated, Any, Literal

from pydantic import BaseModel, ConfigDict, Field

from nowthen.records import Kind

LARGEST_BATCH, MOST_HITS = 1000, 1000

Role = Literal["user", "assistant", "system", "tool", "agent"]
When = Annotated[str | None, Field(examples=["2026-03-01"])]
Limit = Annotated[int, Field(ge=1, le=MOST_HITS)]


class Body(BaseModel):
    # A misspelt `as_of` must not be answered as if it were about today.
    model_config = ConfigDict(extra="forbid", strict=True)


class _Said(Body):
    text: Annotated[str, Field(examples=["I drive a Camry"])]
    at: When = None
    source: str | None = None
    scope: str | None = None
    role: Role = "user"
    speaker: str | None = None
    metadata: dict[str, Any] | None = None
    idempotency_key: str | None = None


class Note(_Said):
    key: str | None = None
    kind: Kind | None = None
    undated: bool = False


class Message(_Said):
    conversation: str | None = None
    save: bool | None = None


class Notes(Body):
    notes: Annotated[list[Note], Field(max_length=LARGEST_BATCH)]


class Messages(Body):
    messages: Annotated[list[Message], Field(max_length=LARGEST_BATCH)]


class Question(Body):
    question: Annotated[str, Field(examples=["What do I drive?"])]
    at: When = None
    as_of: When = None
    scope: str | None = None
    limit: Limit = 5


class Search(Body):
    query: str
    as_of: When = None
    scope: str | None = None
    kind: Kind | None = None
    metadata: dict[str, Any] | None = None
    limit: Limit = 10
    rerank: bool = False


class Topic(Body):
    topic: str | None = None
    at: When = None
    scope: str | None = None
    limit: Limit = 3


class Edit(Body):
    text: str


class Pin(Body):
    pinned: bool = True


class Settlement(Body):
    keep: Annotated[str, Field(description='The id of the memory that is right, or "both".')]


class Retention(Body):
    days: int | None = None
    kind: Kind | None = None
    dry_run: bool = False


class Merge(Body):
    into: str


class _OfGoal(Body):
    at: When = None
    source: str | None = None
    scope: str | None = None


class NewGoal(_OfGoal):
    text: str
    due: When = None


class GoalEnding(_OfGoal):
    note: str | None = None


class GoalUpdate(GoalEnding):
    text: str | None = None
    due: When = None


class Chat(Body):
    text: str
    conversation: str | None = None
    stream: bool = False
