"""The tools. Their docstrings are what a model reads when it chooses one."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Annotated, Literal, Protocol, TypeVar

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from nowthen.brain import Brain
from nowthen.errors import InputError, NowthenError
from nowthen.mcp import results
from nowthen.mcp.recording import recording
from nowthen.records import GoalChange, GoalState
from nowthen.telemetry import Call

Result = TypeVar("Result")
MOST_HITS = 50
LABEL = "mcp"  # The source of a note that names none.
GOAL_FIELDS = {
    "add": {"due"},
    "update": {"text", "due", "note"},
    "complete": {"note"},
    "abandon": {"note"},
}

Scope = Annotated[
    str | None, Field(description="A group such as task:42, read together with the global scope.")
]


class Brains(Protocol):
    """The brain is chosen by whoever set the server up, and never by the model."""

    def __call__(self, *, write: bool) -> Brain: ...


@dataclass(frozen=True)
class _Use:
    """One call of a tool."""

    brain: Brain
    call: Call

    def giving(self, result: Result) -> Result:
        self.call.returned(result)
        return result


class Tools:
    def __init__(self, brains: Brains) -> None:
        self._brains = brains

    @contextmanager
    def _using(self, tool: str, *inputs: object, write: bool) -> Iterator[_Use]:
        try:
            brain = self._brains(write=write)
            with recording(brain, tool, surface="mcp", inputs=inputs) as call:
                yield _Use(brain, call)
        except NowthenError as error:  # Only a ToolError's text reaches the client.
            raise ToolError(str(error)) from error

    def remember(
        self,
        text: Annotated[str, Field(description="Whole sentences that name what they are about.")],
        at: Annotated[str | None, Field(description="When it was said, if not today.")] = None,
        source: Annotated[str | None, Field(description="A label to cite: a file, a URL.")] = None,
        key: Annotated[
            str | None, Field(description="Names one setting; the text replaces its last value.")
        ] = None,
        scope: Scope = None,
    ) -> results.Write:
        """Save something that will matter in a later conversation: a fact, preference or decision.

        When something changes, save the new state: the old one becomes history by itself. Do not
        save guesses, secrets, small talk, or what `recall` has just told you.
        """
        with self._using("remember", text, source, key, scope, write=True) as use:
            written = use.brain.remember(
                text, at=at, source=source or LABEL, key=key, scope=scope, role="agent"
            )
            return use.giving(results.Write.of(written))

    def recall(
        self,
        question: Annotated[str, Field(description="One plain question, not keywords.")],
        as_of: Annotated[
            str | None, Field(description="A day such as 2026-03-01, for what was true then.")
        ] = None,
        scope: Scope = None,
        limit: Annotated[int, Field(ge=1, le=MOST_HITS)] = 5,
    ) -> results.Recall:
        """Ask memory about the user, their projects, or earlier conversations, now or in the past.

        The status is `found`, `conflict` (two memories disagree: say so, or ask) or `unknown`
        (you were never told: say so, and do not guess from the related hits).
        """
        with self._using("recall", question, scope, write=False) as use:
            found = use.brain.recall(question, as_of=as_of, scope=scope, limit=limit)
            hits = list(map(results.Memory.of, found.hits))
            return use.giving(results.Recall(status=found.status, prompt=found.prompt, hits=hits))

    def history(
        self, memory_id: Annotated[str, Field(description="From `recall` or `remember`.")]
    ) -> results.History:
        """Show how a fact changed: a memory with all that came before and after, oldest first."""
        with self._using("history", memory_id, write=False) as use:
            thread = map(results.Memory.of, use.brain.history(memory_id))
            return use.giving(results.History(memories=list(thread)))

    def forget(
        self,
        memory_id: Annotated[str | None, Field(description="From `recall` or `remember`.")] = None,
        source_id: Annotated[
            str | None, Field(description="Instead: a whole note or turn, with its memories.")
        ] = None,
    ) -> results.Forgotten:
        """Destroy a memory for good. Use it only when the user asks you to forget something.

        For a fact that changed or was wrong, use `remember`, which keeps the history.
        """
        with self._using("forget", memory_id, source_id, write=True) as use:
            if (memory_id is None) == (source_id is None):
                raise InputError("Give either a memory_id or a source_id.")
            count = use.brain.forget(memory_id, source_id=source_id)
            return use.giving(results.Forgotten(forgotten=count))

    def list_goals(
        self, state: Literal[GoalState, "all"] = "open", scope: Scope = None
    ) -> results.Goals:
        """List the user's goals."""
        with self._using("list_goals", scope, write=False) as use:
            goals = map(results.Goal.model_validate, use.brain.goals.list(state=state, scope=scope))
            return use.giving(results.Goals(goals=list(goals)))

    def manage_goal(
        self,
        action: Literal["add", "update", "complete", "abandon"],
        goal: Annotated[
            str, Field(description="To add: its wording. Else: its id, or words that point at it.")
        ],
        text: Annotated[str | None, Field(description="To update: a new wording.")] = None,
        due: Annotated[str | None, Field(description="To add or update: a date.")] = None,
        note: Annotated[
            str | None, Field(description="Not to add: progress, or the outcome.")
        ] = None,
        scope: Scope = None,
    ) -> results.GoalChange:
        """Set, update, complete or abandon one of the user's goals, when they say so.

        If `goal` fits several, nothing changes and the candidates come back: ask which is meant.
        """
        with self._using("manage_goal", goal, text, note, scope, write=True) as use:
            given = {"text": text, "due": due, "note": note}
            if unused := [n for n in given if given[n] and n not in GOAL_FIELDS[action]]:
                raise InputError(f"{action} does not take {unused[0]}. Nothing was changed.")
            goals = use.brain.goals
            if action == "add":
                change = GoalChange(goal=goals.add(goal, due=due, source=LABEL, scope=scope))
            elif action == "update":
                change = goals.update(goal, text, due=due, note=note, source=LABEL, scope=scope)
            else:
                close = goals.complete if action == "complete" else goals.abandon
                change = close(goal, note=note, source=LABEL, scope=scope)
            return use.giving(results.GoalChange.model_validate(change))
