"""Reads the corpus, whose formats corpus/README.md describes, and holds a part of it out."""

import json
import re
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

CORPUS = Path(__file__).parent / "corpus"
Span = tuple[int, int]


def held_out(name: str) -> bool:
    return zlib.crc32(name.encode()) % 12 == 0


def part(rows: list[dict], *, held: bool) -> list[dict]:
    """Sheets, chains, dialogues and mentions are held out by their first statement."""

    def statement(row: dict) -> str:
        return row.get("text") or row.get("bridge") or row["facts"][0]["says"][0]

    return [row for row in rows if held_out(statement(row)) == held]


def lines(pattern: str, hard: bool = False, weight: int = 2) -> Iterator[str]:
    """With `hard`, the files in corpus/hard/ come too, `weight` times over."""
    extra = sorted(CORPUS.glob(f"hard/{pattern}")) * weight * hard
    for path in sorted(CORPUS.glob(pattern)) + extra:
        yield from filter(None, path.read_text(encoding="utf-8").splitlines())


def messages(hard: bool = False) -> list[tuple[str, str]]:
    rows = (line.partition("\t") for line in lines("messages-*.tsv", hard))
    return [(label, text.replace("\\n", "\n")) for label, _, text in rows]


@dataclass
class Passage:
    note: bool
    text: str = ""
    claims: list[Span] = field(default_factory=list)
    leaning: list[Span] = field(default_factory=list)
    subjects: list[Span] = field(default_factory=list)


def passages(hard: bool) -> Iterator[Passage]:
    for line in lines("passages-*.txt", hard):
        origin, _, marked = line.partition("\t")
        passage = Passage(note=origin == "note")
        claim_start, subject_start, leans = 0, 0, False
        for part in re.split(r"(\[\[\^?|\]\]|\{\{|\}\})", marked.replace("\\n", "\n")):
            here = len(passage.text)
            if part in ("[[", "[[^"):
                claim_start, leans = here, part == "[[^"
            elif part == "]]":
                passage.claims.append((claim_start, here))
                passage.leaning += [(claim_start, here)] * leans
            elif part == "{{":
                subject_start = here
            elif part == "}}":
                passage.subjects.append((subject_start, here))
            else:
                passage.text += part
        yield passage


@dataclass
class Annotated:
    text: str
    types: dict[str, str]
    relations: list[list[str]]


def annotated() -> Iterator[Annotated]:
    for line in lines("entities-*.tsv"):
        text, names, relations, *_ = *line.split("\t"), "", ""
        types = dict(name.rsplit("=", 1) for name in names.split("; ") if name)
        yield Annotated(text, types, [r.split(">") for r in relations.split("; ") if r])


class Family:
    """One attribute of one subject. `family["asks"]` is a list, empty if the field is absent."""

    def __init__(self, fields: dict[str, object]) -> None:
        self._fields = fields
        self.slot, self.single = str(fields["slot"]), bool(fields["single"])

    def __getitem__(self, name: str) -> list[str]:
        value = self._fields.get(name) or []
        return [text for text in (value if isinstance(value, list) else [value]) if text]

    @property
    def values(self) -> list[str]:
        return self["states"] + self["same"] + self["changes"]

    @property
    def statements(self) -> list[str]:
        return self.values + self["end"] + self["corrections"] + self["also"]


def families(hard: bool = False) -> list[Family]:
    return [Family(json.loads(line)) for line in lines("families-*.jsonl", hard)]


def dialogues() -> list[dict]:
    return [json.loads(line) for line in lines("dialogues-*.jsonl")]


def mentions() -> list[dict]:
    return [json.loads(line) for line in lines("mentions-*.jsonl")]


def chains(hard: bool = False) -> list[dict]:
    return [json.loads(line) for line in lines("chains-*.jsonl", hard, weight=1)]


def sheets(hard: bool = False) -> list[dict]:
    return [json.loads(line) for line in lines("sheets-*.jsonl", hard, weight=1)]
