"""The plain values that an agent returns."""

from dataclasses import dataclass, field
from typing import Any

from nowthen.records import Change, Hit, Recall


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolCall:
    """A tool that ran. `result` is what it gave the model, and is empty if there is an `error`."""

    name: str
    arguments: dict[str, Any]
    result: str = ""
    error: str | None = None


@dataclass(slots=True, kw_only=True)
class Turn:
    """`changes` are what `save_memory` did, `recalls` what `search_memory` found, and `briefing`
    the memories in the LLM's system prompt. `warnings` say what went wrong on the way.

    `trace` says why it acted so. It is for people to read, and free to change.
    """

    reply: str = ""
    tool_calls: list[ToolCall] = field(default_factory=list)
    changes: list[Change] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    trace: list[str] = field(default_factory=list)
    recalls: list[Recall] = field(default_factory=list)
    briefing: list[Hit] = field(default_factory=list)
