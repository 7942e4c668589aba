"""What a brain holds at a glance: its scopes, its span of time and its open conflicts."""

from datetime import datetime

from sqlalchemy import ColumnElement, FromClause, and_, func, not_, or_, select

from nowthen.storage.ledger import Ledger, ours
from nowthen.storage.schema import claims, links, memories, sources

MOST_SCOPES = 1000

_SCOPES = (
    select(claims.c.scope)
    .where(ours(claims), not_(claims.c.forgotten))
    .distinct()
    .order_by(claims.c.scope)
    .limit(MOST_SCOPES)
)
_SPAN = select(func.min(memories.c.valid_from), func.max(memories.c.valid_from)).where(
    ours(memories)
)


def scopes(ledger: Ledger) -> list[str]:
    return [row.scope for row in ledger.rows(_SCOPES)]


def span(ledger: Ledger) -> tuple[datetime | None, datetime | None]:
    """When the earliest and the latest memory took effect."""
    earliest, latest = ledger.rows(_SPAN)[0]
    return earliest, latest


def count_sources(ledger: Ledger, conversation: str | None) -> int:
    query = select(func.count()).select_from(sources).where(ours(sources))
    if conversation is not None:
        query = query.where(sources.c.conversation == conversation)
    return int(ledger.rows(query)[0][0])


def open_conflicts(ledger: Ledger, at: datetime) -> list[tuple[int, int]]:
    """The leads of each pair that is in doubt while neither side has ended, latest first."""
    earlier, later = memories.alias(), memories.alias()
    query = (
        select(later.c.lead, earlier.c.lead)
        .select_from(links)
        .join(earlier, _standing(earlier, links.c.earlier_value, at))
        .join(later, _standing(later, links.c.later_value, at))
        .where(ours(links), links.c.kind == "conflict")
    )
    return sorted({(row[0], row[1]) for row in ledger.rows(query)}, reverse=True)


def _standing(side: FromClause, value: ColumnElement[int], at: datetime) -> ColumnElement[bool]:
    return and_(
        side.c.brain == links.c.brain,
        side.c.value == value,
        not_(side.c.retracted),
        or_(side.c.valid_to.is_(None), side.c.valid_to > at),
    )
