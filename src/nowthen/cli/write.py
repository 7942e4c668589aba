"""Commands that store text."""

from typing import Annotated

import typer

from nowthen.cli import options, output
from nowthen.cli.options import BrainOption, JsonOption, ScopeOption, StoreOption
from nowthen.records import Kind
from nowthen.settings import DEFAULT_BRAIN

app = options.commands()

Text = Annotated[str | None, typer.Argument(help="The text, or - for standard input.")]
At = Annotated[str | None, typer.Option(help="When it was said. Default: now.")]
Label = Annotated[str | None, typer.Option(help="A label to cite, such as a file's name.")]
Metadata = Annotated[str | None, typer.Option(help="A JSON object to keep with it.")]


@app.command()
def remember(
    text: Text = None,
    at: At = None,
    source: Label = None,
    scope: ScopeOption = None,
    key: Annotated[str | None, typer.Option(help="Replace this key's last value.")] = None,
    kind: Annotated[Kind | None, typer.Option(help="Default: the reader decides.")] = None,
    metadata: Metadata = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Store a note. Each claim in it becomes a memory."""
    note, extra = options.text_or_stdin(text), options.metadata(metadata)
    with options.opened(store, brain) as memory:
        write = memory.remember(
            note, at=at, source=source, scope=scope, key=key, kind=kind, metadata=extra
        )
    (output.show_json if as_json else output.show_write)(write)


@app.command()
def observe(
    text: Text = None,
    at: At = None,
    source: Label = None,
    scope: ScopeOption = None,
    role: Annotated[str, typer.Option(help="user, assistant, system or tool.")] = "user",
    speaker: Annotated[str | None, typer.Option(help="Who said it, if not the owner.")] = None,
    conversation: Annotated[str | None, typer.Option(help="The conversation's name.")] = None,
    metadata: Metadata = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Store a chat turn, and make memories of what is worth keeping in it."""
    turn, extra = options.text_or_stdin(text), options.metadata(metadata)
    with options.opened(store, brain) as memory:
        write = memory.observe(
            turn,
            at=at,
            source=source,
            scope=scope,
            role=role,
            speaker=speaker,
            conversation=conversation,
            metadata=extra,
        )
    (output.show_json if as_json else output.show_write)(write)
