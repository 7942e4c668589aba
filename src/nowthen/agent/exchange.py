"""One turn in progress: what the chooser, the guard and the tools all work on."""

import secrets
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Protocol

from nowthen.agent.conversation import Conversation, Said
from nowthen.agent.intent import Intent
from nowthen.agent.turns import Turn
from nowthen.agent.web import Page, Search
from nowthen.brain import Brain
from nowthen.llm.replies import Reply
from nowthen.llm.replies import ToolCall as Request
from nowthen.records import Goal, Recall, Write

__all__ = ["Chooser", "Exchange", "GoalReport", "Outcome", "Request", "Step", "Value"]

LONGEST_REFERENCE = 2000


@dataclass(frozen=True, slots=True)
class GoalReport:
    """`action` is what was done to the goals, or else why one of them must be chosen."""

    action: str
    goals: list[Goal]


Value = Recall | Write | GoalReport | list[Page]


@dataclass(frozen=True, slots=True)
class Outcome:
    """`text` is for the model. There is no `value` if the call failed or was vetoed."""

    request: Request
    text: str
    value: Value | None = None


@dataclass(frozen=True, slots=True)
class Step:
    reply: Reply
    outcomes: list[Outcome]


@dataclass(slots=True, kw_only=True)
class Exchange:
    conversation: Conversation
    history: list[Said]
    text: str
    at: datetime
    intent: Intent
    web: Search | None
    turn: Turn = field(default_factory=Turn)
    steps: list[Step] = field(default_factory=list)
    asked: dict[str, Any] = field(default_factory=dict)  # Becomes the reply's metadata.
    key: str = field(default_factory=secrets.token_hex)
    write: Write | None = None

    @property
    def brain(self) -> Brain:
        return self.conversation.brain

    @property
    def outcomes(self) -> list[Outcome]:
        return [outcome for step in self.steps for outcome in step.outcomes]

    def keep(self, *, save: bool) -> Write:
        """Stores the user's turn once. The key covers a write that failed after it committed."""
        if self.write is None:
            said = Said("user", self.text)
            self.write = self.conversation.add(said, self.at, save=save, key=self.key)
            self.turn.changes += self.write.changes
            self.turn.warnings += self.write.warnings
        return self.write

    def goals_meant(self) -> list[Goal]:
        """The open goals that the turn fits, narrowed by the user's turn before if it is vague."""
        fitting = self.brain.goals.find(self.text[:LONGEST_REFERENCE])
        before = [said.text for said in self.history[-2:] if said.role == "user"]
        if len(fitting) > 1 and before:
            named = self.brain.goals.find(before[-1][:LONGEST_REFERENCE])
            return [goal for goal in fitting if goal in named] or fitting
        return fitting


class Chooser(Protocol):
    def decide(self, exchange: Exchange, *, with_tools: bool) -> Iterator[str | Reply]:
        """Pieces of the reply as they come, and last the whole, with any calls to make."""

    def veto(self, exchange: Exchange, request: Request) -> str | None:
        """Why a call must not be made, if it must not."""
