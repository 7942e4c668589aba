"""What the grader asks of a memory system. The same shapes go over HTTP as JSON."""

from collections.abc import Sequence
from typing import Any, Literal, Protocol

from pydantic import BaseModel, ConfigDict


class Value(BaseModel):
    # A misspelt field would otherwise pass for a capability that the system lacks.
    model_config = ConfigDict(frozen=True, extra="forbid")


class Message(Value):
    """A chat turn, or a `note` that the user asked to have stored. `at` is in ISO 8601."""

    text: str
    note: bool = False
    at: str | None = None
    source: str | None = None
    kind: str | None = None
    role: str = "user"
    speaker: str | None = None
    conversation: str | None = None


class Item(Value):
    """Something stored. `source` is its message's label, and `at` is when that was said."""

    text: str
    current: bool = True
    kind: str | None = None
    source: str | None = None
    at: str | None = None


class Question(Value):
    """`at` is when it is asked. With `ranking`, only the order of the items is graded."""

    text: str
    at: str | None = None
    limit: int = 5
    ranking: bool = False


class Retrieval(Value):
    """`items` are best first, and `prompt` is the memory text that a model would be given."""

    items: list[Item] = []
    verdict: Literal["found", "conflict", "unknown"] | None = None
    prompt: str | None = None

    @property
    def abstains(self) -> bool:
        return self.verdict == "unknown" or not self.items


class ToolCall(Value):
    name: str
    arguments: dict[str, Any] = {}


class Answer(Value):
    """`retrieval` is what memory gave for this very answer. Without it, `retrieve` is asked."""

    text: str = ""
    tool_calls: list[ToolCall] | None = None
    retrieval: Retrieval | None = None


class Entity(Value):
    name: str
    type: str
    aliases: list[str] = []


class Graph(Value):
    """A relation is a subject, a predicate and an object. The speaker's name is "I"."""

    entities: list[Entity] = []
    relations: list[tuple[str, str, str]] = []


class System(Protocol):
    """A memory to grade. All calls to one system come from one thread.

    It may also have `answer(question) -> Answer`, in a fresh conversation each time;
    `graph() -> Graph`; `describe() -> dict[str, str]`, for the record; and `close()`.
    """

    def reset(self) -> None:
        """Start again with an empty store."""

    def write(self, messages: Sequence[Message]) -> None: ...

    def wait(self) -> None:
        """Return once the writes in the background have finished."""

    def stored(self, at: str | None) -> Sequence[Item]:
        """Everything held, with `current` as it stands at that time. None means now."""

    def retrieve(self, question: Question) -> Retrieval: ...
