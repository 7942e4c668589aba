"""The commands that put a store's sources through another model."""

import sys
from typing import Annotated

import typer

import nowthen
from nowthen.cli import FAILED
from nowthen.cli.options import JsonOption, StoreOption, commands
from nowthen.cli.output import say, show_json

app = commands()


@app.command()
def reread(
    store: StoreOption = None,
    brain: Annotated[str | None, typer.Option(help="Whose memory. Default: everyone's.")] = None,
    json: JsonOption = False,
) -> None:
    """Have the LLM read the sources that it missed. It needs NOWTHEN_LLM_URL and _MODEL."""
    with nowthen.open(store, reader="llm") as opened:
        report = opened.reread(brain)
    if json:
        show_json(report)
    else:
        for warning in report.warnings:
            say(("warning   ", "yellow"), warning)
        say(f"Sources read: {report.read:,}. Still marked: {report.left:,}.")
    if report.left:
        raise typer.Exit(FAILED)


@app.command()
def reembed(
    embedder: Annotated[
        str | None,
        typer.Option(
            help='"local", a folder with an ONNX model, or URL#MODEL. Default: $NOWTHEN_EMBEDDER.'
        ),
    ] = None,
    store: StoreOption = None,
    json: JsonOption = False,
) -> None:
    """Change the store's embedder. If it is interrupted, run it again and it goes on."""
    from nowthen.store import reembed

    def progress(made: int) -> None:
        if sys.stderr.isatty():
            print(f"{made:,} so far", end="\r", file=sys.stderr)

    made = reembed(store, embedder=embedder, progress=progress)
    if json:
        show_json({"vectors": made})
        return
    say(f"Vectors made: {made:,}. The store is ready.")
    if embedder is not None:
        say(f"From now on, open it with NOWTHEN_EMBEDDER set to {embedder}")
