"""Prints records for people and for scripts. Stored text never reaches the terminal as control."""

import json
from collections.abc import Iterable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from nowthen.records import Hit, Memory, Recall, Trace, Write, as_json
from nowthen.words import plain

if TYPE_CHECKING:
    from rich.console import Console

STYLES = {
    **dict.fromkeys(("current", "found", "added"), "green"),
    **dict.fromkeys(("upcoming", "merged"), "cyan"),
    **dict.fromkeys(("replaced", "conflict", "unknown"), "yellow"),
    "retracted": "red",
}


@cache
def console() -> "Console":
    from rich.console import Console

    return Console(markup=False, highlight=False, emoji=False, soft_wrap=True)


def say(*parts: str | tuple[str, str]) -> None:
    """One line, from texts and (text, style) pairs."""
    from rich.text import Text

    styled = (plain(p) if isinstance(p, str) else (plain(p[0]), p[1]) for p in parts)
    console().print(Text.assemble(*styled))


def show_json(value: object) -> None:
    print(json.dumps(as_json(value), indent=2))


def _indented(text: str, by: int) -> str:
    return text.strip().replace("\n", "\n" + " " * by)


def _period(item: Hit | Memory) -> str:
    start = item.valid_from.date()
    if item.status == "retracted":
        return "never true"
    if item.valid_to is not None:
        return f"{start} to {item.valid_to.date()}"
    return f"from {start}" if item.sources[0].dated else "undated"


def _entry(status: str, text: str, details: Iterable[str | None]) -> None:
    say((f"{status:<10}", STYLES.get(status, "dim")), _indented(text, 10))
    say((" " * 10 + " · ".join(filter(None, details)), "dim"))


def _origin(item: Hit | Memory) -> list[str | None]:
    source = item.sources[0]
    writer = source.speaker or (None if source.role == "user" else f"the {source.role}")
    return [_period(item), writer and f"by {writer}", source.label and f"source: {source.label}"]


def show_memory(memory: Memory) -> None:
    flags = [
        memory.scope if memory.scope != "global" else None,
        memory.key and f"key: {memory.key}",
        "pinned" if memory.pinned else "faded" if memory.faded else None,
        *(f"conflicts with {other}" for other in memory.conflicts_with),
    ]
    _entry(memory.status, memory.text, [memory.id, memory.kind, *_origin(memory), *flags])


def show_memories(memories: Iterable[Memory]) -> bool:
    """Each as it comes. Gives whether there were any."""
    shown = False
    for memory in memories:
        show_memory(memory)
        shown = True
    return shown


def show_hits(hits: Sequence[Hit]) -> None:
    for hit in hits:
        status = hit.status if hit.memory_id or hit.status != "current" else "turn"
        _entry(status, hit.text, [hit.memory_id or hit.sources[0].id, *_origin(hit)])


def show_write(write: Write) -> None:
    for change in write.changes:
        say((f"{change.action:<10}", STYLES[change.action]), _indented(change.memory.text, 10))
        if change.previous:
            say(("     was  ", "dim"), (_indented(change.previous.text, 10), "dim strike"))
        memory = change.memory
        notes: list[str] = [memory.status] * (memory.status != "current")
        notes += [f"conflicts with {other}" for other in memory.conflicts_with]
        say((" " * 10 + " · ".join([memory.id, memory.kind, _period(memory), *notes]), "dim"))
    if not write.changes:
        say(("no memory ", "yellow"), write.reason or "")
    for warning in write.warnings:
        say(("warning   ", "yellow"), warning)


def show_recall(recall: Recall) -> None:
    if recall.status == "unknown":
        say(("unknown   ", "bold yellow"), "I was never told that.")
        for hit in recall.hits:
            say((f"related   {_indented(hit.text, 10)}", "dim"))
        return
    if recall.status == "conflict":
        say(("conflict  ", "bold yellow"), "The first two may disagree. `nowthen settle` decides.")
    show_hits(recall.hits)


def show_trace(trace: Trace) -> None:
    say(("\nConsidered", "bold"), f" ({trace.time})")
    for item in trace.considered:
        outcome = (f"dropped: {item.dropped}", "dim") if item.dropped else ("kept", "green")
        say("  ", _indented(item.text, 2))
        scores = "  ".join(f"{name} {score:.2f}" for name, score in item.scores.items())
        say((f"    {scores}  ", "dim"), outcome)
        if item.via:
            say((f"    via {' → '.join(item.via)}", "dim"))
    for note in trace.notes:
        say("  ", note)
    say(("\nSent to the model", "bold"))
    say(trace.prompt)
