"""The commands that export, back up and check a store."""

import io
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

import nowthen
from nowthen import settings
from nowthen.cli import UNKNOWN, options, output
from nowthen.cli.importing import counted
from nowthen.cli.options import JsonOption, StoreOption
from nowthen.errors import NotFoundError

app = options.commands()

Brain = Annotated[
    str | None, typer.Option(envvar="NOWTHEN_BRAIN", help="Only this brain. Default: all.")
]
Format = Annotated[
    Literal["jsonl", "markdown", "csv"] | None,
    typer.Option(help="Default: by the file's suffix, else jsonl, the one that restores."),
]


def _existing(store: str | None) -> "nowthen.Store":
    """A mistyped path must not pass for a sound, empty store."""
    where = settings.default_store() if store is None else store
    if "://" not in where and not Path(where).expanduser().exists():
        raise NotFoundError(f"There is no store at {where}. Check --store or $NOWTHEN_STORE.")
    return nowthen.open(where)


@app.command()
def export(
    file: Annotated[str, typer.Argument(help="The file to write, or - for standard output.")] = "-",
    format: Format = None,
    store: StoreOption = None,
    brain: Brain = None,
    as_json: JsonOption = False,
) -> None:
    """Write memories to a file. `nowthen import` restores JSON Lines to the same state."""
    from nowthen import transfer

    if file == "-" and isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(newline="")
    with _existing(store) as opened:
        to = sys.stdout if file == "-" else file
        done = transfer.export(opened, to, brain=brain, format=format)
    if file == "-":
        return
    if as_json:
        output.show_json(done)
    else:
        memories = counted(done.memories, "memory", "memories")
        brains = counted(len(done.brains), "brain", "brains")
        output.say(("exported  ", "green"), f"{memories} of {brains} to {file}")


@app.command()
def backup(
    file: Annotated[str, typer.Argument(help="The copy's path, which must be new.")],
    store: StoreOption = None,
    as_json: JsonOption = False,
) -> None:
    """Copy the whole store while it is in use. The copy is itself a store."""
    from nowthen import transfer

    with _existing(store) as opened:
        transfer.backup(opened, file)
    if as_json:
        output.show_json({"file": file})
    else:
        output.say(("copied    ", "green"), f"the store to {file}")


@app.command()
def check(
    repair: Annotated[bool, typer.Option("--repair", help="Rebuild the indexes.")] = False,
    store: StoreOption = None,
    brain: Brain = None,
    as_json: JsonOption = False,
) -> None:
    """Verify the store. The exit code is 1 if it has a problem."""
    from nowthen import transfer

    with _existing(store) as opened:
        found = transfer.check(opened, brain=brain, repair=repair)
    if as_json:
        output.show_json(found)
    else:
        for problem in found.repaired:
            output.say(("repaired  ", "green"), problem)
        for problem in found.problems:
            output.say(("problem   ", "red"), problem)
        if found.problems:
            rebuild = "Make a backup, and run `nowthen check --repair`."
            output.say("These cannot be rebuilt. Restore a backup." if repair else rebuild)
        else:
            memories = counted(found.memories, "memory", "memories")
            brains = counted(found.brains, "brain", "brains")
            output.say(("sound     ", "green"), f"{memories} in {brains}")
    if found.problems:
        raise typer.Exit(UNKNOWN)
