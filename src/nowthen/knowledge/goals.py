"""Goals: what `brain.goals` offers."""

from __future__ import annotations

import builtins
from dataclasses import dataclass, replace
from datetime import date, datetime
from typing import Any, Literal, get_args

from nowthen import checking
from nowthen.claims import Message
from nowthen.errors import InputError, NotFoundError
from nowthen.knowledge import goal_steps
from nowthen.knowledge.goal_references import fitting, same_words
from nowthen.reading import dates, moments
from nowthen.reading.moments import When
from nowthen.records import Goal, GoalChange, GoalState, Memory
from nowthen.workings import Workings
from nowthen.writing import amending
from nowthen.writing.pipeline import write

LONGEST_GOAL = 2000


@dataclass(frozen=True, slots=True, kw_only=True)
class _Step:
    """A checked request. Whatever is None stays as it is."""

    state: GoalState
    text: str | None
    due: date | None
    note: str | None
    at: datetime
    source: str | None
    conversation: str | None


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
        conversation: str | None = None,
        scope: str | None = None,
    ) -> Goal:
        """Set a goal. If it is open already, at most its due date changes."""
        text = checking.text(text, "text", LONGEST_GOAL)
        step = self._step("open", text, due, None, at, source, conversation)
        within = checking.scope(scope)
        with self._workings.write_lock:
            same = (g for g in self.list(scope=within) if same_words(g.text, text))
            goal = next((g for g in same if g.scope == within), None) or self._set(step, within)
            if goal.state == "open" and step.due in (None, goal.due):
                return goal
            return self._take(goal, step)

    def list(
        self, *, state: GoalState | Literal["all"] = "open", scope: str | None = None
    ) -> builtins.list[Goal]:
        """In the order recorded. With no `scope`, those of all scopes."""
        checking.one_of(state, "state", (*get_args(GoalState), "all"))
        goals = map(goal_steps.as_goal, self._threads(scope))
        return [goal for goal in goals if goal and state in ("all", goal.state)]

    def find(self, reference: str, *, scope: str | None = None) -> builtins.list[Goal]:
        """The open goals that a reference fits, or the goal with that id. It changes nothing."""
        reference = checking.text(reference, "reference", checking.LONGEST_QUERY).strip()
        still_open = []
        for thread in self._threads(scope):
            goal = goal_steps.as_goal(thread)
            if goal and any(memory.id in reference for memory in thread):
                return [goal]
            if goal and goal.state == "open":
                still_open.append(goal)
        return fitting(reference, still_open, self._workings.shared.embed)

    def update(
        self,
        reference: str,
        text: str | None = None,
        *,
        due: When | None = None,
        note: str | None = None,
        at: When | None = None,
        source: str | None = None,
        conversation: str | None = None,
        scope: str | None = None,
    ) -> GoalChange:
        """Reword a goal, move its due date, or note progress."""
        if text is None and due is None and note is None:
            raise InputError("Give a new text, a due date or a note. Nothing was changed.")
        step = self._step("open", text, due, note, at, source, conversation)
        return self._change(reference, scope, step)

    def complete(
        self,
        reference: str,
        *,
        note: str | None = None,
        at: When | None = None,
        source: str | None = None,
        conversation: str | None = None,
        scope: str | None = None,
    ) -> GoalChange:
        step = self._step("completed", None, None, note, at, source, conversation)
        return self._change(reference, scope, step)

    def abandon(
        self,
        reference: str,
        *,
        note: str | None = None,
        at: When | None = None,
        source: str | None = None,
        conversation: str | None = None,
        scope: str | None = None,
    ) -> GoalChange:
        step = self._step("abandoned", None, None, note, at, source, conversation)
        return self._change(reference, scope, step)

    def _threads(self, scope: str | None) -> builtins.list[goal_steps.Thread]:
        with self._workings.viewing() as view:
            return goal_steps.threads(view, checking.optional_name(scope, "scope"))

    def _step(
        self,
        state: GoalState,
        text: str | None,
        due: When | None,
        note: str | None,
        at: When | None,
        source: str | None,
        conversation: str | None,
    ) -> _Step:
        shared = self._workings.shared
        said_at = shared.now() if at is None else moments.start_of(at, shared.zone, "at")
        return _Step(
            state=state,
            text=None if text is None else checking.text(text, "text", LONGEST_GOAL),
            due=None if due is None else self._day(due, said_at),
            note=None if note is None else checking.text(note, "note", checking.LONGEST_QUERY),
            at=said_at,
            source=source,
            conversation=checking.optional_name(conversation, "conversation"),
        )

    def _day(self, due: When, said_at: datetime) -> date:
        """A due date looks ahead: in December, "June" is the June to come."""
        if isinstance(due, str):
            phrase = f"in {checking.name(due, 'due').strip()}"
            for found in dates.find(phrase, said_at, "future"):
                if found.span[0] <= len("in ") and found.span[1] == len(phrase):
                    return (found.period.end - moments.TICK).date()
        return moments.end_of(due, self._workings.shared.zone, "due").date()

    def _change(self, reference: str, scope: str | None, step: _Step) -> GoalChange:
        with self._workings.write_lock:
            found = self.find(reference, scope=scope)
            if not found:
                raise NotFoundError(f"No open goal fits {reference!r:.200}. Nothing was changed.")
            if len(found) > 1:
                return GoalChange(goal=None, candidates=found)
            [goal] = found
            if goal.state == "open":
                return GoalChange(goal=self._take(goal, step))
            if goal.state != step.state:
                raise InputError(
                    f"The goal {goal.id} is {goal.state}, and was not changed. Add it again to "
                    "take it up anew."
                )
            return GoalChange(goal=goal)

    def _set(self, step: _Step, scope: str) -> Goal:
        [written] = write(self._workings, [replace(self._message(step, {}), scope=scope)])
        if not written.changes:
            raise InputError(f"The goal was not kept: {written.reason}.")
        return self._stepped(written.changes[0].memory)

    def _take(self, goal: Goal, step: _Step) -> Goal:
        last = goal.history[-1].memory_id
        with self._workings.viewing() as view:
            old = view.memories_by_id([last]).get(last)
        if old is None:
            raise NotFoundError(f"The goal {goal.id} has been forgotten.")
        latest = max(source.said_at for source in old.sources)
        if step.at.date() < latest.date():
            raise InputError(
                f"The goal {goal.id} was last spoken of on {latest.date()}, so it cannot change on "
                f"{step.at.date()}. Nothing was changed."
            )
        whole = replace(
            step,
            text=step.text or goal.text,
            due=step.due or (goal.due if goal.state == "open" else None),
            note=step.note or (goal.note if goal.state == step.state else None),
            at=max(step.at, latest),
        )
        message = self._message(whole, old.metadata)
        if message.text == old.text:
            return goal
        return self._stepped(amending.supersede(self._workings, old, message, "replaces"))

    def _message(self, step: _Step, metadata: dict[str, Any]) -> Message:
        fields = {
            "text": goal_steps.wording(step.text or "", step.state, step.due, step.note),
            "kind": "goal",
            "at": step.at,
            "source": step.source,
            "metadata": metadata | goal_steps.metadata(step.state, step.due),
        }
        message = checking.message(self._workings.shared, fields, note=True)
        return replace(message, conversation=step.conversation)

    def _stepped(self, memory: Memory) -> Goal:
        with self._workings.writing() as ledger:
            goal_steps.name_in_graph(ledger, memory)
        for thread in self._threads(None):
            if any(m.id == memory.id for m in thread) and (goal := goal_steps.as_goal(thread)):
                return goal
        raise NotFoundError(f"The goal {memory.id} has been forgotten.")
