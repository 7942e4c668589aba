"""`nowthen graph`: entities and their relations."""

from collections.abc import Sequence
from typing import Annotated

import typer

from nowthen.cli import UNKNOWN, options, output
from nowthen.cli.options import AsOfOption, BrainOption, JsonOption, ScopeOption, StoreOption
from nowthen.records import Entity, EntityType, Relation
from nowthen.settings import DEFAULT_BRAIN

app, graph = options.commands(), options.commands()
app.add_typer(graph, name="graph", help="Entities and their relations.", no_args_is_help=True)

Name = Annotated[str, typer.Argument(help="Any of an entity's names.")]
Depth = Annotated[int, typer.Option(help="How many relations to follow.")]


def _show_entities(entities: Sequence[Entity]) -> None:
    for entity in entities:
        also = f" (also {', '.join(entity.aliases)})" if entity.aliases else ""
        figures = f"importance {entity.importance:.2f} · confidence {entity.confidence:.2f}"
        output.say((f"{entity.type:<14}", "cyan"), entity.name, (f"{also}  {figures}", "dim"))


def _show_relations(relations: Sequence[Relation]) -> None:
    for link in relations:
        period = f"from {link.valid_from.date()}"
        if link.valid_to:
            period += f" to {link.valid_to.date()}"
        origin = f"source: {link.source or link.source_ids[0]}"
        output.say(
            (f"{link.status:<10}", output.STYLES[link.status]),
            link.subject,
            (f" {link.predicate} ", "cyan"),
            link.object,
            (f"  {'never true' if link.status == 'retracted' else period} · {origin}", "dim"),
        )


def _show_entity(entity: Entity, as_json: bool) -> None:
    if as_json:
        output.show_json(entity)
    else:
        _show_entities([entity])


@graph.command()
def entities(
    type: Annotated[EntityType | None, typer.Option(help="Only this type.")] = None,
    as_of: AsOfOption = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """List entities, the most important first."""
    with options.opened(store, brain) as memory:
        found = memory.entities(type=type, as_of=as_of, scope=scope)
    (output.show_json if as_json else _show_entities)(found)
    if not (found or as_json):
        output.say("No entities.")


@graph.command()
def relations(
    name: Annotated[str | None, typer.Argument(help="Only those of this entity.")] = None,
    status: options.StatusOption = "current",
    as_of: AsOfOption = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """List relations, with their dates and sources."""
    with options.opened(store, brain) as memory:
        found = memory.relations(name, status=status, as_of=as_of, scope=scope)
    (output.show_json if as_json else _show_relations)(found)
    if not (found or as_json):
        output.say("No relations.")


@graph.command()
def neighbours(
    name: Name,
    depth: Depth = 1,
    limit: Annotated[int, typer.Option(help="The most entities.")] = 100,
    as_of: AsOfOption = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Show an entity and what it is related to."""
    with options.opened(store, brain) as memory:
        near = memory.graph.neighbours(name, depth=depth, limit=limit, as_of=as_of, scope=scope)
    if as_json:
        output.show_json(near)
        return
    _show_entities(near.entities)
    if near.omitted:
        output.say((f"At least {near.omitted:,} more are over the --limit.", "dim"))
    output.say()
    _show_relations(near.relations)


@graph.command()
def path(
    start: Name,
    end: Name,
    as_of: AsOfOption = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Show how two entities are joined. Exits with 1 if they are not."""
    with options.opened(store, brain) as memory:
        found = memory.graph.path(start, end, as_of=as_of, scope=scope)
    (output.show_json if as_json else _show_relations)(found)
    if not (found or as_json):
        output.say(f"No chain of relations joins {start} and {end}.")
    if not found:
        raise typer.Exit(UNKNOWN)


@graph.command()
def export(
    name: Annotated[str | None, typer.Argument(help="Only around this entity.")] = None,
    depth: Depth = 1,
    limit: Annotated[int | None, typer.Option(help="The most entities.")] = None,
    as_of: AsOfOption = None,
    scope: ScopeOption = None,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Print the graph as Mermaid, or with --json as JSON."""
    from nowthen.checking import MOST_HITS

    with options.opened(store, brain) as memory:
        if name is None:
            part = memory.graph.overview(limit=limit, as_of=as_of, scope=scope)
        else:
            most = MOST_HITS if limit is None else limit
            part = memory.graph.neighbours(name, depth=depth, limit=most, as_of=as_of, scope=scope)
    print(part.to_json() if as_json else part.to_mermaid())


@graph.command()
def merge(
    name: Name,
    into: Annotated[str, typer.Argument(help="The entity whose name is kept.")],
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Make two entities one."""
    with options.opened(store, brain) as memory:
        _show_entity(memory.graph.merge(name, into), as_json)


@graph.command()
def split(
    name: Name,
    store: StoreOption = None,
    brain: BrainOption = DEFAULT_BRAIN,
    as_json: JsonOption = False,
) -> None:
    """Make one of an entity's names an entity of its own."""
    with options.opened(store, brain) as memory:
        _show_entity(memory.graph.split(name), as_json)
