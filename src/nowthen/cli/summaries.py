"""Commands that sum a brain up, and the one that thins it out by age."""

import sys
from typing import Annotated

import typer

from nowthen.cli import options, output
from nowthen.cli.options import BrainOption, JsonOption, ScopeOption, StoreOption
from nowthen.errors import InputError
from nowthen.records import Expiry, Kind
from nowthen.settings import DEFAULT_BRAIN

app = options.commands()

AtOption = Annotated[str | None, typer.Option(help="The day to sum up for. Default: now.")]
NOTHING = "There is nothing to sum up. `nowthen remember` stores a note."


@app.command()
def briefing(
    topic: Annotated[str | None, typer.Argument(help="What the conversation is about.")] = None,
    limit: Annotated[int, typer.Option(help="How many memories.")] = 3,
    prompt: Annotated[
        bool, typer.Option("--prompt", help="Print the system prompt's block.")
    ] = False,
    at: AtOption = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """The memories to start a conversation with, and why each was chosen."""
    with options.opened(store, brain) as memory:
        brief = memory.briefing(topic, limit=limit, at=at, scope=scope)
    if as_json:
        output.show_json(brief)
    elif prompt:
        output.say(brief.prompt)
    elif not brief.hits:
        output.say(NOTHING)
    else:
        for hit in brief.hits:
            output.show_hits([hit])
            parts = " + ".join(f"{name} {part:.2f}" for name, part in hit.parts.items())
            output.say((f"{'':<10}{hit.score:.2f} = {parts}", "dim"))


@app.command()
def profile(
    prose: Annotated[bool, typer.Option("--prose", help="Have the LLM word it.")] = False,
    at: AtOption = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """A summary of what holds now, with its sources."""
    with options.opened(store, brain) as memory:
        summary = memory.profile(at=at, scope=scope, prose=prose)
    if as_json:
        output.show_json(summary)
        return
    output.say(f"{summary.text}\n" if summary.lines else NOTHING)
    for line in summary.lines:
        first, more = line.sources[0], len(line.sources) - 1
        said = f"said {first.said_at.date()}" if first.dated else "undated"
        origin = f"source: {first.label or first.id}" + f" and {more} more" * (more > 0)
        output.say((f"[{line.number}] {line.memory_id} · {said} · {origin}", "dim"))
    for warning in summary.warnings:
        output.say(("warning   ", "yellow"), warning)


@app.command()
def expire(
    days: Annotated[
        int | None, typer.Option(help="The age. Default: $NOWTHEN_RETENTION_DAYS.")
    ] = None,
    kind: Annotated[Kind | None, typer.Option(help="Only memories of this kind.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only show what would go.")] = False,
    yes: Annotated[bool, typer.Option("--yes", help="Do not ask first.")] = False,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Destroy what was last said too long ago. This cannot be undone.

    Pinned memories, open goals and what lies ahead are kept.
    """
    with options.opened(store, brain) as memory:
        expiry = memory.expire(days, kind=kind, dry_run=dry_run or not yes)
        if expiry.cutoff is None:
            raise InputError("Retention is off. Give --days, or set NOWTHEN_RETENTION_DAYS.")
        if not (dry_run or yes) and (expiry.memories or expiry.turns):
            if not sys.stdin.isatty():
                raise InputError(f"This would destroy {_counted(expiry)}. Add --yes or --dry-run.")
            typer.confirm(f"Destroy {_counted(expiry)}?", abort=True, err=True)
            expiry = memory.expire(days, kind=kind)
    if as_json:
        output.show_json(expiry)
        return
    if dry_run:
        output.show_memories(expiry.memories)
    output.say(f"{'Would destroy' if dry_run else 'Destroyed'} {_counted(expiry)}.")


def _counted(expiry: Expiry) -> str:
    memories, turns = len(expiry.memories), expiry.turns
    return (
        f"{memories:,} {'memory' if memories == 1 else 'memories'} and "
        f"{turns:,} other {'turn' if turns == 1 else 'turns'}"
    )
