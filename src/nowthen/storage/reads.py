"""Turns rows back into claims, links and runs."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime

import numpy as np
from sqlalchemy import bindparam, exists, select, tuple_, union

from nowthen.claims import GLOBAL, Claim, Link, Period, Run
from nowthen.errors import NotFoundError
from nowthen.storage.ledger import AnyRow, Ledger, among, ours
from nowthen.storage.schema import Moment, claims, links, memories, mentions, receipts, sources
from nowthen.storage.writes import CLAIM_FIELDS, LINK_FIELDS, RUN_FIELDS, receipt
from nowthen.timeline.runs import rivals

_LINKS = union(
    *(
        select(links).where(ours(links), among(links.c[end]))
        for end in ("earlier_value", "later_value")
    )
)
_ORDER = claims.c.dated, claims.c.attested_at, claims.c.said_at, claims.c.number
_PLACE = tuple_(
    bindparam("dated"),
    bindparam("attested_at", type_=Moment),
    bindparam("said_at", type_=Moment),
    bindparam("number"),
)
_KEYED = select(claims).where(
    ours(claims), claims.c.scope == bindparam("scope"), claims.c.key == bindparam("key")
)
_BEFORE = _KEYED.where(tuple_(*_ORDER) < _PLACE).order_by(*(c.desc() for c in _ORDER)).limit(1)
_AFTER = _KEYED.where(tuple_(*_ORDER) > _PLACE).order_by(*_ORDER).limit(1)
_IN_EFFECT = (
    _KEYED.with_only_columns(memories.c.lead)
    .where(
        memories.c.brain == claims.c.brain, memories.c.id == claims.c.memory, ~memories.c.retracted
    )
    .where(memories.c.valid_from <= bindparam("at", type_=Moment))
    .where(memories.c.valid_to.is_(None) | (memories.c.valid_to > bindparam("at", type_=Moment)))
    .order_by(*(column.desc() for column in _ORDER))
    .limit(1)
)
# A goal that is set again after it ended is a new goal, not the old one come back.
_ENDED_GOAL = exists().where(
    claims.c.kind == "goal",
    claims.c.key.is_(None),
    memories.c.brain == claims.c.brain,
    memories.c.id == claims.c.memory,
    memories.c.valid_to.is_not(None),
)
_VALUES = select(claims.c.digest, claims.c.value).where(
    ours(claims), among(claims.c.digest), ~_ENDED_GOAL
)
_MEMORY_IDS = select(claims.c.number, claims.c.memory).where(ours(claims), among(claims.c.number))
_LAST_TURN = (
    select(sources.c.text)
    .where(ours(sources), sources.c.conversation == bindparam("conversation"))
    .order_by(sources.c.number.desc())
    .limit(1)
)


@dataclass(frozen=True, slots=True)
class Stored:
    """A memory's row."""

    id: str
    run: Run
    pinned: bool


def _claim(row: AnyRow) -> Claim:
    fields = row._mapping
    return Claim(
        **{name: fields[name] for name in CLAIM_FIELDS},
        event=Period(row.event_from, row.event_to) if row.event_from else None,
        slot=np.frombuffer(row.slot, np.int8) if row.slot else None,
    )


def claims_by(ledger: Ledger, column: str, keys: Iterable[object]) -> list[Claim]:
    """Without their entities and relations."""
    return sorted(map(_claim, ledger.select(claims, column, keys)), key=lambda claim: claim.number)


def memories_by(ledger: Ledger, column: str, keys: Iterable[object]) -> list[Stored]:
    return [
        Stored(row.id, Run(**{name: row._mapping[name] for name in RUN_FIELDS}), row.pinned)
        for row in ledger.select(memories, column, keys)
    ]


def memory(ledger: Ledger, memory_id: str) -> Stored:
    for found in memories_by(ledger, "id", [memory_id]):
        return found
    raise NotFoundError(f"The brain {ledger.name!r} has no memory {memory_id!r}.")


def links_of(ledger: Ledger, values: Iterable[int]) -> list[Link]:
    rows = {(row.earlier, row.later): row._mapping for row in ledger.each(_LINKS, values)}
    return [Link(**{name: rows[ends][name] for name in LINK_FIELDS}) for ends in sorted(rows)]


def values_of(ledger: Ledger, digests: Iterable[str]) -> dict[str, int]:
    """The value of each digest that has been claimed before."""
    rows = sorted(ledger.each(_VALUES, digests), key=lambda row: -row.value)
    return {row.digest: row.value for row in rows}


def next_under_key(ledger: Ledger, claim: Claim, *, later: bool) -> Claim | None:
    place = {name: getattr(claim, name) for name in ("dated", "attested_at", "said_at", "number")}
    rows = ledger.rows(_AFTER if later else _BEFORE, scope=claim.scope, key=claim.key, **place)
    return _claim(rows[0]) if rows else None


def last_turn(ledger: Ledger, conversation: str) -> str | None:
    return next((row.text for row in ledger.rows(_LAST_TURN, conversation=conversation)), None)


def written_before(ledger: Ledger, idempotency_keys: Iterable[str]) -> dict[str, str | None]:
    """The source's id, if one was kept, for each key that has been seen."""
    keys = {receipt(key): key for key in idempotency_keys}
    return {keys[row.digest]: row.source_id for row in ledger.select(receipts, "digest", keys)}


def memory_ids(ledger: Ledger, numbers: Iterable[int]) -> dict[int, str]:
    """The memory that each claim belongs to."""
    return {row.number: row.memory for row in ledger.each(_MEMORY_IDS, numbers) if row.memory}


def names_in(ledger: Ledger, numbers: Iterable[int]) -> dict[int, list[str]]:
    """The entities that each claim names."""
    named: dict[int, list[str]] = defaultdict(list)
    for mention in ledger.select(mentions, "claim", numbers):
        named[mention.claim].append(mention.name)
    return named


def under_key(ledger: Ledger, scope: str, key: str) -> list[Claim]:
    return [_claim(row) for row in ledger.rows(_KEYED, scope=scope, key=key)]


def in_effect(ledger: Ledger, scope: str, key: str, at: datetime) -> list[int]:
    """The lead of the key's value at a time: the scope's own, or else that of `global`."""
    for within in dict.fromkeys([scope, GLOBAL]):
        for row in ledger.rows(_IN_EFFECT, scope=within, key=key, at=at):
            return [row.lead]
    return []


def thread(ledger: Ledger, memory_id: str) -> list[int]:
    """The leads of a memory and of all that are linked to it by endings, oldest first."""
    seen: set[int] = set()
    frontier = {memory(ledger, memory_id).run.value}
    while frontier:
        seen |= frontier
        frontier = rivals(frontier, links_of(ledger, frontier)) - seen
    found = [stored.run for stored in memories_by(ledger, "value", seen)]
    found.sort(key=lambda run: (run.valid_from, not run.retracted, run.valid_to is None, run.lead))
    return [run.lead for run in found]
