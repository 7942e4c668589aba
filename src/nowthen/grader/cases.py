"""The kinds of case that a suite can hold. The published schema is made from these."""

from collections.abc import Mapping
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    ConfigDict,
    Discriminator,
    Field,
    StringConstraints,
    Tag,
    model_validator,
)

from nowthen.grader.protocol import Message, Value


def _iso(text: str) -> str:
    try:
        datetime.fromisoformat(text)
    except ValueError:
        raise ValueError(f"{text!r} is not a date like 2026-03-01 or 2026-03-01T14:30") from None
    return text


Text = Annotated[str, StringConstraints(pattern=r"\S")]
Moment = Annotated[str, AfterValidator(_iso)]


def _told_apart_by(*fields: str) -> Discriminator:
    """Picks a union's member by the field that only it has, so errors are about that member."""

    def tag(value: object) -> str | None:
        names = value if isinstance(value, Mapping) else getattr(value, "__dict__", {})
        return next((f"<{field}>" for field in fields if field in names), None)

    needed = f"It needs one of the fields {', '.join(fields)}"
    return Discriminator(tag, custom_error_type="no_kind", custom_error_message=needed)


class Part(Value):
    model_config = ConfigDict(coerce_numbers_to_str=True)


class Say(Part):
    """A chat turn, which the system may or may not keep."""

    say: Text
    at: Moment | None = None
    source: Text | None = None
    role: Text = "user"
    speaker: Text | None = None
    conversation: Text | None = None

    def message(self) -> Message:
        return Message(text=self.say, **self.model_dump(exclude={"say"}))


class Note(Part):
    """A text that the user asks to have stored."""

    note: Text
    at: Moment | None = None
    source: Text | None = None
    kind: Text | None = None

    def message(self) -> Message:
        return Message(text=self.note, note=True, **self.model_dump(exclude={"note"}))


class Ask(Part):
    """A question, and what must come back."""

    ask: Text
    at: Moment | None = None
    top: list[Text] = Field(default=[], description="The first item has one of these.")
    all: list[Text] = Field(default=[], description="Each of these is in the first five items.")
    stale: list[Text] = Field(default=[], description="None of these is in the first five items.")
    source: Text | None = Field(default=None, description="The first item's source.")
    past: bool = Field(default=False, description="The first item is marked as no longer current.")
    unknown: bool = Field(default=False, description="The answer was never told.")
    reply: list[Text] = Field(
        default=[], description="An answer has one of these. Default: top and all."
    )
    wrong: list[Text] = Field(
        default=[], description="No answer offers these as current. Default: stale."
    )

    @model_validator(mode="after")
    def _expects_one_thing(self) -> Self:
        if self.unknown == bool(self.top or self.all or self.source):
            raise ValueError("An ask needs either `unknown: true`, or one of top, all and source")
        return self


Step = Annotated[
    Annotated[Say, Tag("<say>")] | Annotated[Note, Tag("<note>")] | Annotated[Ask, Tag("<ask>")],
    _told_apart_by("say", "note", "ask"),
]


Setup = Annotated[
    Annotated[Text, Tag("<text>")] | Annotated[Note, Tag("<note>")],
    Discriminator(lambda value: "<note>" if isinstance(value, Mapping | Note) else "<text>"),
]


class Named(Part):
    id: Text
    group: Text = "ungrouped"


class Timeline(Named):
    """Writes and questions, in order, against one empty store."""

    steps: list[Step]

    @property
    def asks(self) -> list[Ask]:
        return [step for step in self.steps if isinstance(step, Ask)]

    @model_validator(mode="after")
    def _asks_something(self) -> Self:
        if not self.asks:
            raise ValueError("The steps need at least one ask")
        return self


class Turn(Named):
    """One message from the user, after `memories` are stored and `earlier` turns are said."""

    text: Text
    memories: list[Setup] = Field(default=[])
    earlier: list[Say] = Field(default=[])

    def setup(self) -> list[Message]:
        notes = (Note(note=m) if isinstance(m, str) else m for m in self.memories)
        return [note.message() for note in notes]


class Save(Turn):
    """Whether a message should be kept."""

    save: bool
    has: list[Text] = Field(default=[], description="Each of these is in what was saved.")
    together: bool = Field(default=False, description="All of `has` are in one new memory.")
    kind: Text | None = None
    update: bool = Field(default=False, description="Exactly one memory is current afterwards.")
    reply: list[Text] = Field(default=[], description="The reply has one of these.")


class Action(Turn):
    """Which tools an agent should call."""

    tools: list[Text]
    ordered: bool = Field(default=True, description="If false, the tools are a set.")
    goals: list[Text] = Field(default=[])
    query_has: Text | None = Field(
        default=None, description="This is in a web_search call's arguments."
    )

    def setup(self) -> list[Message]:
        return [*super().setup(), *(Note(note=g, kind="goal").message() for g in self.goals)]


class Extraction(Named):
    """The entities, by name and type, and the relations in a note. "I" is the speaker."""

    text: Text
    entities: dict[Text, Text]
    relations: list[tuple[Text, Text, Text]] = Field(default=[])


class Query(Part):
    """A question about a long history."""

    ask: Text
    group: Text = "ungrouped"
    at: Moment | None = None
    evidence: list[Text] = Field(
        default=[], description="The sources that answer it; none if none does."
    )
    reply: list[Text] = Field(default=[], description="An answer has one of these.")


class History(Named):
    """A long history, and questions whose evidence should be ranked first."""

    turns: list[Say]
    questions: list[Query] = Field(min_length=1)


Case = Annotated[
    Annotated[Timeline, Tag("<steps>")]
    | Annotated[Save, Tag("<save>")]
    | Annotated[Action, Tag("<tools>")]
    | Annotated[Extraction, Tag("<entities>")]
    | Annotated[History, Tag("<turns>")],
    _told_apart_by("steps", "save", "tools", "entities", "turns"),
]
Fields = dict[str, Any]
