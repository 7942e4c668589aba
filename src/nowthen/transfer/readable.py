"""Memories for people and spreadsheets. What was stored stays text in both."""

import csv
import json
import re
from collections.abc import Iterable
from itertools import groupby
from typing import TextIO

from nowthen.claims import GLOBAL
from nowthen.records import Memory
from nowthen.words import plain

STATUSES = ("current", "upcoming", "replaced", "retracted")
COLUMNS = (
    "brain id text status kind scope key said_at valid_from valid_to source speaker pinned "
    "importance confidence metadata"
).split()
_SIGNS = "=+\\-@＝＋－＠"
# A spreadsheet that expects another delimiter starts a cell after a semicolon, tab or line break.
_FORMULA = re.compile(rf"(?:^|(?<=[;\t\n]))(?=[ \"']*[{_SIGNS}])")
_GUARD = re.compile(rf"(?:^|(?<=[;\t\n]))'(?=[ \"']*[{_SIGNS}])")
_MARKUP = re.compile(r"[\\`*_\[\]<>&|~#$]|^[-+=]|(?<=\d)[.)](?= )")

Memories = Iterable[tuple[str, Memory]]  # Each with its brain's name.


def guarded(cell: str) -> str:
    """An apostrophe makes a spreadsheet show as text what it would have run as a formula."""
    return _FORMULA.sub("'", plain(cell))


def unguarded(cell: str) -> str:
    return _GUARD.sub("", cell)


def as_csv(file: TextIO, memories: Memories) -> None:
    writer = csv.writer(file, quoting=csv.QUOTE_ALL)
    writer.writerow(COLUMNS)
    for brain, memory in memories:
        cells = _cells(brain, memory)
        writer.writerow(
            "" if cells[name] is None else guarded(str(cells[name])) for name in COLUMNS
        )


def _cells(brain: str, memory: Memory) -> dict[str, object]:
    first = memory.sources[0]
    return {name: getattr(memory, name, None) for name in COLUMNS} | {
        "brain": brain,
        "said_at": first.said_at.isoformat() if first.dated else None,
        "valid_from": memory.valid_from.isoformat() if first.dated else None,
        "valid_to": memory.valid_to and memory.valid_to.isoformat(),
        "source": first.label,
        "speaker": first.speaker,
        "confidence": round(memory.confidence, 3),
        "metadata": json.dumps(memory.metadata, ensure_ascii=False) if memory.metadata else None,
    }


def as_markdown(file: TextIO, memories: Memories) -> None:
    for brain, own in groupby(memories, key=lambda pair: pair[0]):
        file.write(f"# {_escaped(brain)}\n\n")
        for status, group in groupby(own, key=lambda pair: pair[1].status):
            file.write(f"## {status.capitalize()}\n\n")
            for _, memory in group:
                file.write(f"- {_escaped(memory.text)} *({_escaped(_details(memory))})*\n")
            file.write("\n")


def _escaped(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", plain(" ".join(text.split())))


def _details(memory: Memory) -> str:
    first = memory.sources[0]
    period = f"from {memory.valid_from.date()}" if first.dated else "undated"
    if memory.status == "retracted":
        period = "never true"
    elif memory.valid_to:
        period += f" until {memory.valid_to.date()}"
    details = (
        memory.kind,
        period,
        memory.scope if memory.scope != GLOBAL else None,
        memory.key and f"key: {memory.key}",
        "pinned" if memory.pinned else None,
        first.speaker and f"by {first.speaker}",
        first.label and f"source: {first.label}",
        memory.id,
    )
    return "; ".join(filter(None, details))
