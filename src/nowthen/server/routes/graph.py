"""Entities and their relations."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query

from nowthen.knowledge.subgraph import Subgraph
from nowthen.records import Entity, EntityType, Relation, Status
from nowthen.server import bodies
from nowthen.server.parameters import (
    BRAIN,
    PAGE,
    AsOf,
    Cursor,
    Page,
    Readable,
    Segment,
    Size,
    Writable,
    page_of,
)

router = APIRouter(prefix=BRAIN, tags=["Graph"])

DEEPEST = 5


@router.get("/entities")
def entities(
    brain: Readable,
    type: EntityType | None = None,
    as_of: AsOf = None,
    scope: str | None = None,
    cursor: Cursor = None,
    limit: Size = PAGE,
) -> Page[Entity]:
    """The most important first."""
    return page_of(brain.entities(type=type, as_of=as_of, scope=scope), cursor, limit)


@router.get("/entities/{name}")
def entity(brain: Readable, name: Segment, as_of: AsOf = None, scope: str | None = None) -> Entity:
    return brain.graph.entity(name, as_of=as_of, scope=scope)


@router.post("/entities/{name}/merge")
def merge(brain: Writable, name: Segment, body: bodies.Merge) -> Entity:
    return brain.graph.merge(name, body.into)


@router.post("/entities/{name}/split")
def split(brain: Writable, name: Segment) -> Entity:
    """Make one of an entity's names an entity of its own."""
    return brain.graph.split(name)


@router.get("/relations")
def relations(
    brain: Readable,
    entity: str | None = None,
    status: Literal[Status, "all"] = "current",
    as_of: AsOf = None,
    scope: str | None = None,
    cursor: Cursor = None,
    limit: Size = PAGE,
) -> Page[Relation]:
    return page_of(brain.relations(entity, status=status, as_of=as_of, scope=scope), cursor, limit)


@router.get("/graph")
def graph(
    brain: Readable,
    around: str | None = None,
    depth: Annotated[int, Query(ge=1, le=DEEPEST)] = 1,
    as_of: AsOf = None,
    scope: str | None = None,
    limit: Size = PAGE,
) -> Subgraph:
    """The most important entities, or those within `depth` of `around`, with their relations."""
    if around is None:
        return brain.graph.overview(limit=limit, as_of=as_of, scope=scope)
    return brain.graph.neighbours(around, depth=depth, limit=limit, as_of=as_of, scope=scope)


@router.get("/graph/path")
def path(
    brain: Readable, start: str, end: str, as_of: AsOf = None, scope: str | None = None
) -> list[Relation]:
    """A shortest chain of relations between two entities. Empty if there is none."""
    return brain.graph.path(start, end, as_of=as_of, scope=scope)
