"""Commands that correct or destroy what a brain holds."""

import sys
from typing import Annotated

import typer

from nowthen.cli import options, output
from nowthen.cli.options import BrainOption, JsonOption, StoreOption
from nowthen.errors import InputError
from nowthen.records import Memory
from nowthen.settings import DEFAULT_BRAIN

app = options.commands()

Id = Annotated[str, typer.Argument(help="A memory's id.")]


def _show(memory: Memory, as_json: bool) -> None:
    (output.show_json if as_json else output.show_memory)(memory)


def _report(sentence: str, facts: dict[str, object], as_json: bool) -> None:
    if as_json:
        output.show_json(facts)
    else:
        output.say(sentence)


@app.command()
def edit(
    id: Id,
    text: Annotated[str | None, typer.Argument(help="Or - for standard input.")] = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Correct a memory. The old wording stays in its history."""
    corrected = options.text_or_stdin(text)
    with options.opened(store, brain) as memory:
        _show(memory.edit(id, corrected), as_json)


@app.command()
def pin(
    id: Id,
    off: Annotated[bool, typer.Option("--off", help="Let it fade again.")] = False,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Keep a memory from fading."""
    with options.opened(store, brain) as memory:
        _show(memory.pin(id, not off), as_json)


@app.command()
def settle(
    id: Id,
    keep: Annotated[str, typer.Option(help="The id of the memory that is right, or both.")],
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Close a memory's conflict."""
    with options.opened(store, brain) as memory:
        memory.settle(id, keep=keep)
    _report(f"Settled, keeping {keep}.", {"settled": id, "kept": keep}, as_json)


@app.command()
def undo(
    id: Id,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Take back a wrong replacement, retraction, conflict or merge."""
    with options.opened(store, brain) as memory:
        memory.undo(id)
    _report("Undone.", {"undone": id}, as_json)


@app.command()
def forget(
    id: Annotated[str | None, typer.Argument(help="A memory's id.")] = None,
    source_id: Annotated[str | None, typer.Option(help="A source, with its memories.")] = None,
    conversation: Annotated[str | None, typer.Option(help="A whole conversation.")] = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Destroy a memory, a source or a conversation. This cannot be undone."""
    with options.opened(store, brain) as memory:
        count = memory.forget(id, source_id=source_id, conversation=conversation)
    memories = "1 memory" if count == 1 else f"{count} memories"
    _report(f"Forgotten, with {memories} destroyed.", {"forgotten": count}, as_json)


@app.command()
def erase(
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Destroy everything in a brain. This cannot be undone."""
    if not yes and not sys.stdin.isatty():
        raise InputError(f"This would destroy the brain {brain!r}. Add --yes to go ahead.")
    if not yes:
        typer.confirm(f"Destroy everything in the brain {brain!r}?", abort=True, err=True)
    with options.existing(store, brain) as memory:
        memory.erase()
    _report(f"The brain {brain!r} is erased.", {"erased": brain}, as_json)
