"""What the tools give back. It all enters a model's context, so it is less than the records."""

from datetime import date, datetime
from typing import Self

from pydantic import BaseModel

from nowthen import records
from nowthen.records import Action, GoalState, Status, Verdict

LONGEST_TEXT = 2000


class Memory(BaseModel):
    """With no `memory_id`, it is a chat turn. `written_by` is "agent" for a note from a tool."""

    memory_id: str | None
    text: str
    status: Status
    valid_from: datetime
    valid_to: datetime | None
    source: str | None
    source_id: str
    written_by: str

    @classmethod
    def of(cls, item: records.Memory | records.Hit) -> Self:
        source = item.sources[0]
        return cls(
            memory_id=item.id if isinstance(item, records.Memory) else item.memory_id,
            text=item.text[:LONGEST_TEXT] + "…" * (len(item.text) > LONGEST_TEXT),
            status=item.status,
            valid_from=item.valid_from,
            valid_to=item.valid_to,
            source=source.label,
            source_id=source.id,
            written_by=source.speaker or source.role,
        )


class Change(BaseModel):
    action: Action
    memory: Memory
    previous: Memory | None
    conflicts_with: list[str]


class Write(BaseModel):
    """`reason` says why there are no changes."""

    changes: list[Change]
    reason: str | None
    warnings: list[str]

    @classmethod
    def of(cls, write: records.Write) -> Self:
        changes = [
            Change(
                action=change.action,
                memory=Memory.of(change.memory),
                previous=Memory.of(change.previous) if change.previous else None,
                conflicts_with=change.memory.conflicts_with,
            )
            for change in write.changes
        ]
        return cls(changes=changes, reason=write.reason, warnings=write.warnings)


class Recall(BaseModel):
    """With `unknown`, the hits are related to the question and do not answer it."""

    status: Verdict
    prompt: str
    hits: list[Memory]


class History(BaseModel):
    memories: list[Memory]


class Forgotten(BaseModel):
    """The number of memories destroyed."""

    forgotten: int


class Goal(BaseModel, from_attributes=True):
    id: str
    text: str
    state: GoalState
    due: date | None
    note: str | None


class Goals(BaseModel):
    goals: list[Goal]


class GoalChange(BaseModel, from_attributes=True):
    """With no `goal`, nothing changed: ask the user which of the `candidates` they mean."""

    goal: Goal | None
    candidates: list[Goal]
