"""Telemetry's tables. They belong to the store, and name no brain."""

from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import (
    BigInteger,
    Column,
    ColumnElement,
    Connection,
    Double,
    Index,
    Integer,
    RowMapping,
    Table,
    Text,
    and_,
    cast,
    delete,
    exists,
    func,
    insert,
    select,
    text,
    update,
)
from sqlalchemy.exc import IntegrityError

from nowthen.storage.schema import Moment, metadata, required

Period = tuple[datetime, datetime]  # After the first moment, up to and including the second.

# `event` is the JSON. The other columns repeat parts of it, so that reports read only indexes.
signals = Table(
    "platform_signals",
    metadata,
    Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True),
    required("tool", Text),
    required("at", Moment),
    required("microseconds", BigInteger),
    required("context_size", BigInteger),
    Column("error_type", Text),
    required("event", Text),
    Index("signals_by_tool", "tool", "at", "microseconds", "context_size"),
    Index(
        "signals_that_failed",
        *("tool", "at", "error_type"),
        sqlite_where=text("error_type IS NOT NULL"),
        postgresql_where=text("error_type IS NOT NULL"),
    ),
)

drops = Table("platform_drops", metadata, required("at", Moment), required("events", BigInteger))

# Each rule's firings and recoveries are numbered, so only one process can add the next.
alerts = Table(
    "platform_alerts",
    metadata,
    required("tool", Text, key=True),
    required("rule", Text, key=True),
    required("number", Integer, key=True),
    required("state", Text),
    required("at", Moment),
    required("value", Double),
    required("threshold", Double),
    required("calls", BigInteger),
    required("attempts", Integer),
    Column("due_at", Moment),  # Of the next attempt at the webhook, until one succeeds.
)

_later = alerts.alias()
_SUPERSEDED = exists().where(
    _later.c.tool == alerts.c.tool,
    _later.c.rule == alerts.c.rule,
    _later.c.number > alerts.c.number,
)


def add(connection: Connection, rows: Sequence[Mapping[str, Any]]) -> None:
    if rows:
        connection.execute(insert(signals), rows)


def add_dropped(connection: Connection, at: datetime, events: int) -> None:
    if events:
        connection.execute(insert(drops).values(at=at, events=events))


def dropped(connection: Connection, since: datetime) -> int:
    return int(connection.scalar(select(func.sum(drops.c.events)).where(drops.c.at > since)) or 0)


def tools(connection: Connection) -> Iterator[str]:
    """Steps from name to name, since DISTINCT would read the whole index."""
    name = ""
    while name := connection.scalar(select(func.min(signals.c.tool)).where(signals.c.tool > name)):
        yield name


def _during(tool: str, period: Period) -> ColumnElement[bool]:
    return and_(signals.c.tool == tool, signals.c.at > period[0], signals.c.at <= period[1])


def measurements(
    connection: Connection, tool: str, period: Period
) -> tuple[NDArray[np.int64], int, int]:
    """Every duration in microseconds, and the total and the largest context size."""
    # One string crosses the driver many times faster than a row for each call.
    joined = func.aggregate_strings(cast(signals.c.microseconds, Text), ",")
    query = select(joined, func.sum(signals.c.context_size), func.max(signals.c.context_size))
    durations, total, largest = connection.execute(query.where(_during(tool, period))).one()
    return np.fromstring(durations or "", np.int64, sep=","), int(total or 0), largest or 0


def errors(connection: Connection, tool: str, period: Period) -> dict[str, int]:
    query = select(signals.c.error_type, func.count()).group_by(signals.c.error_type)
    failed = query.where(_during(tool, period), signals.c.error_type.is_not(None))
    return dict(connection.execute(failed).all())


def last_failure(connection: Connection, tool: str, period: Period) -> str | None:
    failed = select(signals.c.event).where(_during(tool, period), signals.c.error_type.is_not(None))
    event: str | None = connection.scalar(failed.order_by(signals.c.at.desc()).limit(1))
    return event


def expire(connection: Connection, before: datetime, most: int) -> bool:
    """Removes up to `most` events of each tool, and says whether any may be left."""
    more = False
    for tool in list(tools(connection)):
        old = select(signals.c.id).where(signals.c.tool == tool, signals.c.at < before).limit(most)
        more |= connection.execute(delete(signals).where(signals.c.id.in_(old))).rowcount == most
    connection.execute(delete(drops).where(drops.c.at < before))
    connection.execute(delete(alerts).where(alerts.c.at < before, _SUPERSEDED))
    return more


def latest_alerts(connection: Connection) -> Sequence[RowMapping]:
    """The last of each tool and rule."""
    query = select(alerts).where(~_SUPERSEDED).order_by(alerts.c.tool, alerts.c.rule)
    return connection.execute(query).mappings().all()


def alerts_since(connection: Connection, since: datetime) -> Sequence[RowMapping]:
    query = select(alerts).where(alerts.c.at > since).order_by(alerts.c.at, alerts.c.number)
    return connection.execute(query).mappings().all()


def add_alert(connection: Connection, row: Mapping[str, Any]) -> bool:
    """False if another process added it first."""
    try:
        with connection.begin_nested():
            connection.execute(insert(alerts).values({**row, "attempts": 0, "due_at": row["at"]}))
    except IntegrityError:
        return False
    return True


def _alert(row: RowMapping) -> ColumnElement[bool]:
    return and_(*(column == row[column.name] for column in alerts.primary_key))


def claim_alert(connection: Connection, row: RowMapping, retry_at: datetime) -> bool:
    """Takes the next attempt at delivery. False if another process took it first."""
    untaken = update(alerts).where(_alert(row), alerts.c.attempts == row["attempts"])
    taken = untaken.values(attempts=row["attempts"] + 1, due_at=retry_at)
    return connection.execute(taken).rowcount == 1


def mark_delivered(connection: Connection, row: RowMapping) -> None:
    connection.execute(update(alerts).where(_alert(row)).values(due_at=None))
