"""Makes one plain Reply of the many shapes in which servers answer, whole or in pieces."""

import json
import re
import secrets
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

OPENS, CLOSES = "<think>", "</think>"
_THOUGHT = re.compile(rf"\A.*{CLOSES}|{OPENS}.*\Z", re.DOTALL)  # Either tag may be missing.


@dataclass(frozen=True, slots=True)
class ToolCall:
    """If the arguments were cut off or are no JSON object, they are empty and `problem` says so."""

    id: str
    name: str
    arguments: dict[str, Any]
    problem: str | None = None


@dataclass(frozen=True, slots=True)
class Reply:
    """`text` holds no thinking. `cut_off` means that the model ran out of tokens."""

    text: str
    tool_calls: list[ToolCall] = field(default_factory=list)
    cut_off: bool = False

    def message(self) -> dict[str, Any]:
        """For the history. llama.cpp fails on every later turn if arguments there are malformed."""
        calls = [
            {
                "id": call.id,
                "type": "function",
                "function": {"name": call.name, "arguments": json.dumps(call.arguments)},
            }
            for call in self.tool_calls
        ]
        message = {"role": "assistant", "content": self.text}
        return {**message, "tool_calls": calls} if calls else message


class _Function(BaseModel):
    name: str | None = None
    arguments: Any = None


class _Call(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function = _Function()


class _Part(BaseModel):
    type: str = "text"
    text: str = ""


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    tool_calls: list[_Call] | None = None


class _Choice(BaseModel):
    message: _Message | None = None
    delta: _Message | None = None
    finish_reason: str | None = None


class _Answer(BaseModel):
    choices: list[_Choice] | None = None


@dataclass(slots=True)
class _CallSoFar:
    index: int | None
    id: str | None
    name: str = ""
    arguments: str = ""

    def finished(self) -> ToolCall:
        call_id = self.id or f"call_{secrets.token_hex(4)}"
        try:
            arguments = json.loads(self.arguments or "{}")
        except (ValueError, RecursionError):
            arguments = None
        if isinstance(arguments, dict):
            return ToolCall(call_id, self.name, arguments)
        return ToolCall(call_id, self.name, {}, "The arguments were not a complete JSON object.")


class Assembly:
    """Takes a whole answer, or the events of a stream one by one."""

    def __init__(self) -> None:
        self._content = self._shown = ""
        self._calls: list[_CallSoFar] = []
        self._finish_reason: str | None = None
        self.finished = False

    def add(self, answer: object) -> str:
        """Gives the text that can now be shown. Raises pydantic's ValidationError."""
        for choice in (_Answer.model_validate(answer).choices or [])[:1]:
            message = choice.message or choice.delta or _Message()
            content = message.content or ""
            if not isinstance(content, str):
                content = "".join(part.text for part in content if part.type == "text")
            self._content += content
            for call in message.tool_calls or []:
                self._add_call(call, whole=choice.message is not None)
            self._finish_reason = choice.finish_reason or self._finish_reason
            self.finished |= choice.message is not None or bool(choice.finish_reason)
        return self._newly_visible()

    def _add_call(self, call: _Call, *, whole: bool) -> None:
        """Some servers give every call the index 0, and some give none an id."""
        begun = [c for c in self._calls if c.index == call.index and call.id in (None, "", c.id)]
        if whole or not begun or (call.function.name and begun[-1].name and not call.id):
            begun = [_CallSoFar(call.index, call.id)]
            self._calls += begun
        arguments = call.function.arguments or ""
        begun[-1].name = call.function.name or begun[-1].name
        begun[-1].arguments += arguments if isinstance(arguments, str) else json.dumps(arguments)

    def _newly_visible(self) -> str:
        visible = _THOUGHT.sub("", self._content).lstrip()
        last_tag = visible[visible.rfind("<") :]
        if not self.finished and (OPENS.startswith(last_tag) or CLOSES.startswith(last_tag)):
            visible = visible.removesuffix(last_tag)
        # A lone closing tag shows that what went before was thought, so the text starts afresh.
        new, self._shown = visible.removeprefix(self._shown), visible
        return new

    def reply(self) -> Reply:
        calls = [call.finished() for call in self._calls]
        text = _THOUGHT.sub("", self._content).strip()
        return Reply(text, calls, cut_off=self._finish_reason == "length")
