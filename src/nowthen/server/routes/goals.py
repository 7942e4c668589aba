"""Goals. A `reference` is a goal's id, or words that point at it."""

from typing import Literal

from fastapi import APIRouter

from nowthen.records import Goal, GoalChange, GoalState
from nowthen.server import bodies
from nowthen.server.parameters import (
    BRAIN,
    PAGE,
    Cursor,
    Page,
    Readable,
    Segment,
    Size,
    Writable,
    page_of,
    recorded,
)

router = APIRouter(prefix=f"{BRAIN}/goals", tags=["Goals"])

TOOL = "manage_goal"


@router.get("")
def goals(
    brain: Readable,
    state: Literal[GoalState, "all"] = "open",
    scope: str | None = None,
    cursor: Cursor = None,
    limit: Size = PAGE,
) -> Page[Goal]:
    found = recorded(brain, "list_goals", brain.goals.list, state=state, scope=scope)
    return page_of(found, cursor, limit)


@router.post("")
def add_goal(brain: Writable, body: bodies.NewGoal) -> Goal:
    return recorded(brain, TOOL, brain.goals.add, **body.model_dump())


@router.post("/{reference}/update")
def update_goal(brain: Writable, reference: Segment, body: bodies.GoalUpdate) -> GoalChange:
    """Reword a goal, move its due date, or note progress."""
    return recorded(brain, TOOL, brain.goals.update, reference=reference, **body.model_dump())


@router.post("/{reference}/complete")
def complete_goal(brain: Writable, reference: Segment, body: bodies.GoalEnding) -> GoalChange:
    return recorded(brain, TOOL, brain.goals.complete, reference=reference, **body.model_dump())


@router.post("/{reference}/abandon")
def abandon_goal(brain: Writable, reference: Segment, body: bodies.GoalEnding) -> GoalChange:
    return recorded(brain, TOOL, brain.goals.abandon, reference=reference, **body.model_dump())
