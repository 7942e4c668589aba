from __future__ import annotations

import builtins
from typing import Literal

from nowthen.reading.moments import When
from nowthen.records import Goal, GoalChange, GoalState
from nowthen.workings import Workings


class Goals:
    """A `reference` is a goal's id, or any words that point at it, such as a whole chat message.

    One that fits several goals changes nothing. One that fits none raises NotFoundError.
    """

    def __init__(self, workings: Workings) -> None:
        self._workings = workings

    def add(
        self,
        text: str,
        *,
        due: When | None = None,
        at: When | None = None,
        source: str | None = None,
        scope: str | None = None,
    ) -> Goal:
        raise NotImplementedError

    def list(
        self, *, state: GoalState | Literal["all"] = "open", scope: str | None = None
    ) -> builtins.list[Goal]:
        raise NotImplementedError

    def find(self, reference: str, *, scope: str | None = None) -> builtins.list[Goal]:
        """The open goals that a reference fits (any goal, for an id). It changes nothing."""
        raise NotImplementedError

    def update(
        self,
        reference: str,
        text: str | None = None,
        *,
        due: When | None = None,
        note: str | None = None,
        at: When | None = None,
        source: str | None = None,
        scope: str | None = None,
    ) -> GoalChange:
        """Reword a goal, move its due date, or note progress."""
        raise NotImplementedError

    def complete(
        self,
        reference: str,
        *,
        note: str | None = None,
        at: When | None = None,
        source: str | None = None,
        scope: str | None = None,
    ) -> GoalChange:
        raise NotImplementedError

    def abandon(
        self,
        reference: str,
        *,
        note: str | None = None,
        at: When | None = None,
        source: str | None = None,
        scope: str | None = None,
    ) -> GoalChange:
        raise NotImplementedError
