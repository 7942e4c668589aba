"""The rows that briefings, profiles, goals and retention choose from."""

import json
from collections.abc import Sequence
from datetime import datetime
from itertools import chain

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, func, or_, select

from nowthen.storage import listing
from nowthen.storage.ledger import AnyRow, Ledger, ours
from nowthen.storage.schema import claims, memories, raw, sources

GOAL_STATE, GOAL_DUE = "goal_state", "goal_due"  # In a source's metadata.
CLOSED = ("completed", "abandoned")

_SALIENT = np.dtype(
    [
        ("lead", np.int64),
        ("id", object),
        ("kind", object),
        ("importance", float),
        ("confidence", float),
        ("last_said", np.int64),  # In microseconds.
        ("pinned", bool),
    ]
)
# The index alone answers this, so sources are only looked up for the few that were said again.
_SAID_AGAIN = (
    select(claims.c.memory).where(ours(claims)).group_by(claims.c.memory).having(func.count() > 1)
)
_REPEATED = (
    select(claims.c.memory, func.count(claims.c.source.distinct()).label("sources"))
    .where(ours(claims), claims.c.memory.in_(_SAID_AGAIN.correlate(None)))
    .group_by(claims.c.memory)
)
_CLOSINGS = (
    select(claims.c.memory)
    .join(sources, and_(sources.c.brain == claims.c.brain, sources.c.number == claims.c.source))
    .where(ours(claims), claims.c.kind == "goal")
    .where(
        or_(
            *(
                sources.c.metadata.contains(json.dumps({GOAL_STATE: state})[1:-1], autoescape=True)
                for state in CLOSED
            )
        )
    )
)


def current(ledger: Ledger, at: datetime, scope: str) -> NDArray[np.void]:
    """A record for each memory, with the fields of `_SALIENT`."""
    query = listing.selected("current", at, scope=scope).add_columns(
        memories.c.id,
        claims.c.kind,
        claims.c.importance,
        memories.c.confidence,
        raw(memories.c.last_said_at),
        memories.c.pinned,
    )
    return np.fromiter(map(tuple, chain.from_iterable(ledger.pages(query))), _SALIENT)


def repeats(ledger: Ledger) -> dict[str, int]:
    """The number of sources of each memory that was said more than once."""
    return {row.memory: row.sources for row in ledger.rows(_REPEATED)}


def closed_goals(ledger: Ledger) -> set[str]:
    """The memories that record a goal as completed or abandoned."""
    return {row.memory for row in ledger.rows(_CLOSINGS)}


def goals(ledger: Ledger, at: datetime, scope: str | None) -> Sequence[AnyRow]:
    query = listing.selected("all", at, kind="goal", scope=scope)
    return ledger.rows(query.add_columns(memories.c.value).order_by(memories.c.lead))


def older_than(ledger: Ledger, cutoff: datetime, kind: str | None) -> Sequence[AnyRow]:
    """The unpinned memories that were last said, took effect and happened before `cutoff`."""
    query = listing.selected("all", cutoff, kind=kind).where(
        ~memories.c.pinned,
        memories.c.last_said_at < cutoff,
        memories.c.valid_from < cutoff,
        claims.c.event_to.is_(None) | (claims.c.event_to <= cutoff),
    )
    return ledger.rows(query.add_columns(memories.c.id).order_by(memories.c.lead))


def sources_older_than(ledger: Ledger, cutoff: datetime) -> dict[int, set[str]]:
    """The memories that rest on each source, by its number."""
    old = select(sources.c.number).where(ours(sources), sources.c.said_at < cutoff)
    found: dict[int, set[str]] = {row.number: set() for row in ledger.rows(old)}
    standing = select(claims.c.source, claims.c.memory).where(ours(claims), ~claims.c.forgotten)
    for source, memory_id in ledger.rows(standing):
        if source in found:
            found[source].add(memory_id)
    return found
