"""Looks up keyed memories in bulk, with the metadata that they were written with."""

from collections.abc import Iterable

from sqlalchemy import and_, bindparam, func, select

from nowthen.storage.ledger import AnyRow, Ledger, among, ours
from nowthen.storage.schema import claims, memories, sources

_LATEST = (
    select(claims.c.scope)
    .join(memories, and_(memories.c.brain == claims.c.brain, memories.c.lead == claims.c.number))
    .where(ours(claims), claims.c.key.is_not(None))
    .where(memories.c.valid_to.is_(None), ~memories.c.retracted)
)
_earlier = claims.alias()
_FIRST_SAID = select(func.min(_earlier.c.said_at)).where(
    *(_earlier.c[name] == claims.c[name] for name in ("brain", "scope", "key")),
    ~_earlier.c.forgotten,
)
_VALUES = _LATEST.with_only_columns(
    memories.c.id,
    memories.c.lead,
    memories.c.last_said_at,
    sources.c.metadata,
    _FIRST_SAID.scalar_subquery().label("first_said_at"),
).join(sources, and_(sources.c.brain == claims.c.brain, sources.c.number == claims.c.source))
_IN_SCOPES = _VALUES.where(among(claims.c.scope))
_UNDER_KEY = _VALUES.where(claims.c.scope == bindparam("scope"), claims.c.key == bindparam("key"))
_SCOPES = _LATEST.distinct()


def latest(ledger: Ledger, scope: str, key: str) -> AnyRow | None:
    """The value that nothing replaces. It does not depend on this machine's clock."""
    return next(iter(ledger.rows(_UNDER_KEY, scope=scope, key=key)), None)


def latest_in(ledger: Ledger, scopes: Iterable[str]) -> list[AnyRow]:
    return ledger.each(_IN_SCOPES, scopes)


def scopes(ledger: Ledger) -> list[str]:
    """Those in which some key has a value."""
    return [row.scope for row in ledger.rows(_SCOPES)]
