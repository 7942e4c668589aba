"""Reads a suite by name or from a path. An error gives the file, the case and the field."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import TypeAdapter, ValidationError

from nowthen.errors import InputError
from nowthen.grader import formats
from nowthen.grader.cases import Case

SUITES = Path(__file__).parent / "suites"
SUFFIXES = (".yaml", ".yml", ".jsonl", ".json")
_CASE = TypeAdapter[Case](Case)


def built_in() -> dict[str, Path]:
    return {path.stem: path for path in _files_in(SUITES)}


def schema() -> dict[str, Any]:
    """The JSON Schema of a YAML suite. A line of JSON Lines is one of its items."""
    draft = "https://json-schema.org/draft/2020-12/schema"
    return {"$schema": draft, "title": "nowthen suite", **TypeAdapter(list[Case]).json_schema()}


def load(suite: str) -> list[Case]:
    path = built_in().get(suite, Path(suite))
    if not path.exists():
        raise InputError(f"There is no suite {suite!r}. Give a path, or {', '.join(built_in())}.")
    files = _files_in(path) if path.is_dir() else [path]
    cases = [_case(file, *entry) for file in files for entry in _entries(file)]
    if not cases:
        raise InputError(f"{path} has no cases. `nowthen grade init` writes a suite to start from.")
    [(commonest, count)] = Counter(case.id for case in cases).most_common(1)
    if count > 1:
        raise InputError(f"{path}, case {commonest}, id: {count} cases have this id.")
    return cases


def chosen(cases: list[Case], only: Sequence[str], sample: int | None) -> list[Case]:
    """The cases with these ids or groups, thinned evenly to `sample`."""
    if unknown := set(only) - {name for case in cases for name in (case.id, case.group)}:
        raise InputError(f"The suite has no case or group {min(unknown)!r}.")
    cases = [case for case in cases if not only or {case.id, case.group} & set(only)]
    count = min(sample or len(cases), len(cases))
    return [cases[number * len(cases) // count] for number in range(count)]


def first_fault(error: ValidationError) -> str:
    # A misspelt field says more than the missing one that it was meant to be.
    fault = min(error.errors(), key=lambda found: found["type"] == "missing")
    parts = (part for part in fault["loc"] if not str(part).startswith("<"))
    field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in parts)
    plainer = {
        "extra_forbidden": "There is no such field",
        "string_pattern_mismatch": "It is empty",
    }
    problem = plainer.get(fault["type"], fault["msg"].removeprefix("Value error, "))
    return f"{field.lstrip('.')}: {problem}." if field else f"{problem}."


def _files_in(folder: Path) -> list[Path]:
    files = (path for path in folder.iterdir() if not path.name.endswith(".schema.json"))
    return sorted(path for path in files if path.suffix in SUFFIXES)


def _entries(file: Path) -> Iterator[tuple[int, object]]:
    """Each entry, with its line in JSON Lines and otherwise its position."""
    number = 0
    try:
        text = file.read_text(encoding="utf-8-sig")
        if file.suffix == ".jsonl":
            for number, line in enumerate(text.split("\n"), 1):
                if line.strip():
                    yield number, json.loads(line)
            return
        # BaseLoader leaves scalars as written: 3.10 stays "3.10", and `no` stays "no".
        whole = json.loads(text) if file.suffix == ".json" else yaml.load(text, yaml.BaseLoader)
    except json.JSONDecodeError as error:
        raise InputError(f"{file}, line {number or error.lineno}: {error.msg}.") from error
    except (OSError, UnicodeDecodeError, yaml.YAMLError, RecursionError) as error:
        raise InputError(f"{file} cannot be read: {' '.join(str(error).split())}") from error
    yield from enumerate(whole if isinstance(whole, list) else [whole] * bool(whole), 1)


def _case(file: Path, number: int, entry: object) -> Case:
    if not isinstance(entry, dict):
        raise InputError(f"{file}, case {number}: a case is a mapping with an id and other fields.")
    where = f"{file}, case {entry.get('id') or entry.get('question_id') or number}"
    try:
        return _CASE.validate_python(formats.translated(entry, f"{file.stem}-{number}"))
    except ValidationError as error:
        raise InputError(f"{where}, {first_fault(error)}") from error
    except KeyError as error:
        raise InputError(f"{where}, {error.args[0]}: Field required.") from error
    except (AttributeError, TypeError, ValueError) as error:
        raise InputError(f"{where}: a field has the wrong shape ({error}).") from error
