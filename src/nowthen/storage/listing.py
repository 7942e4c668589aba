"""Lists a brain's memories and sources, a page at a time, with the filters applied in SQL."""

import json
from collections.abc import Mapping
from datetime import datetime
from typing import Any

from sqlalchemy import ColumnElement, Select, and_, exists, false, func, not_, select, true

from nowthen.claims import GLOBAL
from nowthen.storage.ledger import AnyRow, Ledger, ours
from nowthen.storage.schema import claims, memories, sources

_LEADS = memories.join(
    claims, and_(claims.c.brain == memories.c.brain, claims.c.number == memories.c.lead)
)


def _has_status(table: Any, status: str, at: datetime) -> ColumnElement[bool]:
    ended = and_(table.c.valid_to.is_not(None), table.c.valid_to <= at)
    standing = not_(table.c.retracted)
    conditions: dict[str, ColumnElement[bool]] = {
        "all": true(),
        "retracted": table.c.retracted,
        "replaced": and_(standing, ended),
        "upcoming": and_(standing, not_(ended), table.c.valid_from > at),
        "current": and_(standing, not_(ended), table.c.valid_from <= at),
    }
    return conditions[status]


def _overridden(scope: str, at: datetime) -> ColumnElement[bool]:
    """A global key gives way to the same key in the narrower scope."""
    other_claim, other = claims.alias(), memories.alias()
    holds = exists().where(
        other.c.brain == other_claim.c.brain,
        other.c.lead == other_claim.c.number,
        _has_status(other, "current", at),
    )
    # It does not refer to the outer row, so it runs once and not for each memory.
    narrower = select(other_claim.c.key).where(
        ours(other_claim), other_claim.c.scope == scope, other_claim.c.key.is_not(None), holds
    )
    keyed = and_(claims.c.scope == GLOBAL, claims.c.key.is_not(None))
    return and_(keyed, claims.c.key.in_(narrower)) if scope != GLOBAL else false()


def selected(
    status: str,
    at: datetime,
    *,
    kind: str | None = None,
    scope: str | None = None,
    key: str | None = None,
) -> Select[*tuple[Any, ...]]:
    """The leads of the matching memories. A scope sees itself and `global`; None sees all."""
    query = (
        select(memories.c.lead)
        .select_from(_LEADS)
        .where(ours(memories), _has_status(memories, status, at))
    )
    if kind is not None:
        query = query.where(claims.c.kind == kind)
    if scope is not None:
        query = query.where(claims.c.scope.in_({scope, GLOBAL}))
    if scope is not None and status == "current":
        query = query.where(not_(_overridden(scope, at)))
    if key is not None:
        query = query.where(claims.c.key == key)
    return query


def page(
    ledger: Ledger,
    query: Select[*tuple[Any, ...]],
    after: int | None,
    size: int,
    *,
    newest_first: bool = False,
) -> list[int]:
    lead = memories.c.lead
    if after is not None:
        query = query.where(lead < after if newest_first else lead > after)
    return [
        row.lead
        for row in ledger.rows(query.order_by(lead.desc() if newest_first else lead).limit(size))
    ]


def count(ledger: Ledger, query: Select[*tuple[Any, ...]]) -> int:
    return int(ledger.rows(select(func.count()).select_from(query.subquery()))[0][0])


def source_page(ledger: Ledger, conversation: str | None, after: int, size: int) -> list[AnyRow]:
    query = select(sources).where(ours(sources), sources.c.number > after)
    if conversation is not None:
        query = query.where(sources.c.conversation == conversation)
    return list(ledger.rows(query.order_by(sources.c.number).limit(size)))


def sources_with(ledger: Ledger, wanted: Mapping[str, Any]) -> list[int]:
    """The numbers of the sources whose metadata has each of these values."""
    query = select(sources.c.number, sources.c.metadata).where(ours(sources))
    for name, value in wanted.items():
        # Only a string has one spelling in JSON. This narrows the rows; the test below decides.
        spelt = f"{json.dumps(name)}: {json.dumps(value) if isinstance(value, str) else ''}"
        query = query.where(sources.c.metadata.contains(spelt, autoescape=True))
    found = ((row.number, json.loads(row.metadata)) for row in ledger.rows(query))
    return [n for n, held in found if all(k in held and held[k] == v for k, v in wanted.items())]
