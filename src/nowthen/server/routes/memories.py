"""Looking through a brain's memories and sources, and correcting them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Depends

from nowthen import checking
from nowthen.brain import workings
from nowthen.reading import moments
from nowthen.records import Expiry, Kind, Memory, Source, Status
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
    recorded,
)
from nowthen.storage import listing, overview

router = APIRouter(prefix=BRAIN, tags=["Memories"])


@dataclass(frozen=True, kw_only=True)
class Overview:
    """`earliest` and `latest` are when the first and the last memory took effect."""

    name: str
    counts: dict[Status, int]
    conflicts: int
    scopes: list[str]
    earliest: datetime | None
    latest: datetime | None
    timezone: str


@dataclass(frozen=True)
class Conflict:
    newer: Memory
    older: Memory


@dataclass(frozen=True)
class Forgotten:
    """The number of memories destroyed."""

    forgotten: int


async def _moment(brain: Readable, as_of: AsOf = None) -> datetime:
    shared = workings(brain).shared
    return shared.now() if as_of is None else moments.end_of(as_of, shared.zone, "as_of")


Moment = Annotated[datetime, Depends(_moment)]


@router.get("")
def describe(
    brain: Readable, at: Moment, kind: Kind | None = None, scope: str | None = None
) -> Overview:
    """What the brain holds. `kind` and `scope` narrow the counts."""
    within = checking.optional_name(scope, "scope")
    with workings(brain).viewing(at) as view:
        ledger = view.ledger
        earliest, latest = (end and end.astimezone(view.zone) for end in overview.span(ledger))
        return Overview(
            name=brain.name,
            counts={
                status: listing.count(ledger, listing.selected(status, at, kind=kind, scope=within))
                for status in get_args(Status)
            },
            conflicts=len(overview.open_conflicts(ledger, at)),
            scopes=overview.scopes(ledger),
            earliest=earliest,
            latest=latest,
            timezone=str(view.zone),
        )


@router.delete("", status_code=204)
def erase(brain: Writable) -> None:
    """Destroy everything in the brain."""
    brain.erase()


@router.get("/memories")
def memories(
    brain: Readable,
    at: Moment,
    status: Literal[Status, "all"] = "current",
    kind: Kind | None = None,
    scope: str | None = None,
    cursor: Cursor = None,
    limit: Size = PAGE,
) -> Page[Memory]:
    """The last recorded first. With no `scope`, those of all scopes."""
    query = listing.selected(status, at, kind=kind, scope=checking.optional_name(scope, "scope"))
    after = None if cursor is None else int(cursor)
    with workings(brain).viewing(at) as view:
        leads = listing.page(view.ledger, query, after, limit + 1, newest_first=True)
        following = str(leads[limit - 1]) if leads[limit:] else None
        return Page(view.memories(leads[:limit]), following, listing.count(view.ledger, query))


@router.get("/conflicts")
def conflicts(
    brain: Readable, at: Moment, cursor: Cursor = None, limit: Size = PAGE
) -> Page[Conflict]:
    """The pairs of memories that may contradict each other, and wait to be settled."""
    with workings(brain).viewing(at) as view:
        page = page_of(overview.open_conflicts(view.ledger, at), cursor, limit)
        pairs = [Conflict(*view.memories(leads)) for leads in page.items]
    return Page(pairs, page.next, page.total)


@router.get("/memories/{id}")
def get(brain: Readable, id: Segment) -> Memory:
    return brain.get(id)


@router.get("/keys/{key}")
def get_by_key(brain: Readable, key: Segment, scope: str | None = None) -> Memory:
    """The current value of a key."""
    return brain.get(key=key, scope=scope)


@router.get("/memories/{id}/history")
def history(brain: Readable, id: Segment) -> list[Memory]:
    """A memory with everything that came before and after it, oldest first."""
    return recorded(brain, "history", brain.history, id=id)


@router.post("/memories/{id}/edit")
def edit(brain: Writable, id: Segment, body: bodies.Edit) -> Memory:
    """Correct a memory. The correction has a new id, and the old wording is retracted."""
    return brain.edit(id, body.text)


@router.post("/memories/{id}/pin")
def pin(brain: Writable, id: Segment, body: bodies.Pin) -> Memory:
    return brain.pin(id, body.pinned)


@router.post("/memories/{id}/settle", status_code=204)
def settle(brain: Writable, id: Segment, body: bodies.Settlement) -> None:
    """Close a memory's conflict."""
    brain.settle(id, keep=body.keep)


@router.post("/memories/{id}/undo", status_code=204)
def undo(brain: Writable, id: Segment) -> None:
    """Take back a wrong replacement, retraction, conflict or merge."""
    brain.undo(id)


@router.delete("/memories/{id}")
def forget(brain: Writable, id: Segment) -> Forgotten:
    return Forgotten(recorded(brain, "forget", brain.forget, id=id))


@router.get("/sources")
def sources(
    brain: Readable, conversation: str | None = None, cursor: Cursor = None, limit: Size = PAGE
) -> Page[Source]:
    """Everything that was said and kept, whole, in the order recorded."""
    name = checking.optional_name(conversation, "conversation")
    with workings(brain).viewing() as view:
        rows = listing.source_page(view.ledger, name, int(cursor or -1), limit + 1)
        total = overview.count_sources(view.ledger, name)
    following = str(rows[limit - 1].number) if rows[limit:] else None
    return Page([view.source(row) for row in rows[:limit]], following, total)


@router.delete("/sources/{id}")
def forget_source(brain: Writable, id: Segment) -> Forgotten:
    return Forgotten(recorded(brain, "forget", brain.forget, source_id=id))


@router.delete("/conversations/{conversation}")
def forget_conversation(brain: Writable, conversation: Segment) -> Forgotten:
    return Forgotten(recorded(brain, "forget", brain.forget, conversation=conversation))


@router.post("/expire")
def expire(brain: Writable, body: bodies.Retention) -> Expiry:
    """Destroy what was last said over `days` ago."""
    return brain.expire(**body.model_dump())
