"""Commands that read a brain."""

from itertools import islice
from typing import Annotated

import typer

import nowthen
from nowthen.cli import UNKNOWN, options, output
from nowthen.cli.options import AsOfOption, BrainOption, JsonOption, ScopeOption, StoreOption
from nowthen.records import Kind
from nowthen.settings import DEFAULT_BRAIN

app = options.commands()

KindFilter = Annotated[Kind | None, typer.Option(help="Only memories of this kind.")]
Limit = Annotated[int, typer.Option(help="The most hits to show.")]


@app.command()
def recall(
    question: Annotated[str | None, typer.Argument(help="Or - for standard input.")] = None,
    at: Annotated[str | None, typer.Option(help="When it is asked. Default: now.")] = None,
    as_of: AsOfOption = None,
    scope: ScopeOption = None,
    limit: Limit = 5,
    prompt: Annotated[bool, typer.Option("--prompt", help="Print the block for a model.")] = False,
    trace: Annotated[bool, typer.Option("--trace", help="Show what was considered.")] = False,
    check: Annotated[bool, typer.Option("--check", help="Exit with 1 if never told.")] = False,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Answer a question, or say that it was never told."""
    asked = options.text_or_stdin(question)
    with options.existing(store, brain) as memory:
        found = memory.recall(asked, at=at, as_of=as_of, scope=scope, limit=limit)
    if as_json:
        output.show_json(found)
    elif prompt:
        output.say(found.prompt)
    else:
        output.show_recall(found)
        if trace:
            output.show_trace(found.trace)
    if check and found.status == "unknown":
        raise typer.Exit(UNKNOWN)


@app.command()
def search(
    query: Annotated[str | None, typer.Argument(help="Or - for standard input.")] = None,
    as_of: AsOfOption = None,
    scope: ScopeOption = None,
    kind: KindFilter = None,
    metadata: Annotated[str | None, typer.Option(help="A JSON object to match.")] = None,
    limit: Limit = 10,
    rerank: Annotated[bool, typer.Option("--rerank", help="Slower, and better.")] = False,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Rank memories and turns, past ones too."""
    words, wanted = options.text_or_stdin(query), options.metadata(metadata)
    with options.existing(store, brain) as memory:
        hits = memory.search(
            words, as_of=as_of, scope=scope, kind=kind, metadata=wanted, limit=limit, rerank=rerank
        )
    if as_json:
        output.show_json(hits)
    elif hits:
        output.show_hits(hits)
    else:
        output.say("Nothing was found.")


@app.command("list")
def list_memories(
    status: options.StatusOption = "current",
    as_of: AsOfOption = None,
    kind: KindFilter = None,
    scope: ScopeOption = None,
    limit: Annotated[int | None, typer.Option(min=1, help="Default: all of them.")] = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """List memories, in the order recorded."""
    with options.opened(store, brain) as memory:
        found = islice(memory.memories(status=status, as_of=as_of, kind=kind, scope=scope), limit)
        if as_json:
            output.show_json(list(found))
        elif not output.show_memories(found):
            output.say(f"The brain {brain!r} has no such memories. `nowthen remember` adds one.")


@app.command()
def get(
    id: Annotated[str | None, typer.Argument(help="A memory's id.")] = None,
    key: Annotated[str | None, typer.Option(help="A key, in place of an id.")] = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Show a memory and its sources."""
    with options.opened(store, brain) as memory:
        found = memory.get(id, key=key, scope=scope)
    if as_json:
        output.show_json(found)
        return
    output.show_memory(found)
    for source in found.sources:
        heading = [source.id, f"said {source.said_at:%Y-%m-%d %H:%M}", source.label]
        output.say(("\n" + " · ".join(filter(None, heading)), "bold"))
        output.say(source.text)


@app.command()
def history(
    id: Annotated[str, typer.Argument(help="A memory's id.")],
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Show what came before and after a memory, oldest first."""
    with options.opened(store, brain) as memory:
        thread = memory.history(id)
    (output.show_json if as_json else output.show_memories)(thread)


@app.command()
def brains(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """List the store's brains."""
    with nowthen.open(store) as opened:
        names = opened.brains()
    if as_json:
        output.show_json(names)
    else:
        output.say("\n".join(names) or "The store has no brains yet.")
