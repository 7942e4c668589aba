"""A run as it is saved: everything that was observed, and no judgement of it."""

import json
from pathlib import Path
from typing import Literal

from pydantic import Field, ValidationError

from nowthen.errors import InputError
from nowthen.grader.cases import Case
from nowthen.grader.loading import first_fault
from nowthen.grader.protocol import Answer, Graph, Item, Retrieval, Value

FORMAT = 1


class Settings(Value):
    answer: bool = False
    verdicts: bool = False
    bury: bool = False
    shuffle: bool = False
    runs: int = Field(default=1, ge=1)
    k: int = Field(default=10, ge=1)
    options: dict[str, str] = Field(default={})


class Seen(Value):
    """What the system showed for one question or message. `before` is what it held earlier."""

    before: list[Item] = Field(default=[])
    stored: list[Item] = Field(default=[])
    ranking: Retrieval | None = None
    retrieval: Retrieval | None = None
    answer: Answer | None = None
    graph: Graph | None = None


class Trial(Value):
    """One case, run once. Order 0 is the case as written, and the others are shuffled."""

    case: str
    run: int = 0
    order: int = 0
    seen: list[Seen] = Field(default=[])
    unrelated: tuple[int, int] | None = None  # How many were retired, of how many stored.
    milliseconds: dict[str, list[float]] = Field(default={})
    error: str | None = None
    lacks: str | None = None

    @property
    def key(self) -> tuple[str, int, int]:
        return self.case, self.run, self.order


class Record(Value):
    format: Literal[1]
    suite: str
    system: str
    about: dict[str, str]
    versions: dict[str, str]
    started: str
    settings: Settings
    cases: list[Case] = Field(min_length=1)
    trials: list[Trial]

    def save(self, path: Path) -> None:
        # A tool call's arguments may hold any object, and one must not cost the whole run.
        fields = self.model_dump(exclude_defaults=True)
        write_whole(path, json.dumps(fields, default=str, separators=(",", ":")))


def write_whole(path: Path, text: str) -> None:
    """An interruption leaves the last complete file in place."""
    draft = path.with_name(f"{path.name}.part")
    try:
        if path.exists() and not path.is_file():  # Such as /dev/stdout, which must not be replaced.
            path.write_text(text, encoding="utf-8", errors="replace")
        else:
            draft.write_text(text, encoding="utf-8", errors="replace")
            draft.replace(path)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror}.") from error


def read(path: Path) -> Record:
    foreign = f"{path} is not a result from `nowthen grade --out`"
    try:
        fields = json.loads(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror}.") from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"{foreign}.") from error
    version = fields.get("format") if isinstance(fields, dict) else None
    if not isinstance(version, int):
        raise InputError(f"{foreign}.")
    if version > FORMAT:
        raise InputError(f"{path} is in format {version}. Upgrade nowthen to read it.")
    try:
        return Record.model_validate(fields)
    except ValidationError as error:
        raise InputError(f"{foreign}. {first_fault(error)}") from error
