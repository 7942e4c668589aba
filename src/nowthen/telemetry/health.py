"""The health report: each tool over the last 24 hours."""

import json
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Literal

import numpy as np
from sqlalchemy import Connection

from nowthen.storage import signals
from nowthen.telemetry import alerts
from nowthen.telemetry.alerts import Alert

HOURS, HOUR = 24, timedelta(hours=1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Hour:
    start: datetime
    calls: int
    errors: int
    median_ms: float | None


@dataclass(frozen=True, slots=True, kw_only=True)
class ToolHealth:
    """`errors` counts them by type. `hours` are for charts, oldest first."""

    tool: str
    calls: int
    success_rate: float
    errors: dict[str, int]
    last_error: str | None
    median_ms: float
    p95_ms: float
    mean_context_size: float
    max_context_size: int
    hours: list[Hour]


@dataclass(frozen=True, slots=True, kw_only=True)
class Health:
    """It is `degraded` while any of `alerts` is firing. `dropped` counts events that were lost."""

    status: Literal["ok", "degraded"]
    since: datetime
    until: datetime
    tools: list[ToolHealth]
    alerts: list[Alert]
    dropped: int


def report(connection: Connection, now: datetime, unwritten_drops: int) -> Health:
    since, firing = now - HOURS * HOUR, alerts.firing(connection)
    tools = (_tool(connection, name, since) for name in signals.tools(connection))
    return Health(
        status="degraded" if firing else "ok",
        since=since,
        until=now,
        tools=[tool for tool in tools if tool],
        alerts=firing,
        dropped=signals.dropped(connection, since) + unwritten_drops,
    )


def _tool(connection: Connection, name: str, since: datetime) -> ToolHealth | None:
    periods = [(since + n * HOUR, since + (n + 1) * HOUR) for n in range(HOURS)]
    measured = [signals.measurements(connection, name, period) for period in periods]
    durations, totals, largest = zip(*measured, strict=True)
    every = np.concatenate(durations)
    if not every.size:
        return None
    failures = [Counter(signals.errors(connection, name, period)) for period in periods]
    errors = sum(failures, Counter[str]())
    last = signals.last_failure(connection, name, (since, periods[-1][1]))
    median, p95 = (np.percentile(every, [50, 95]) / 1000).round(3).tolist()
    return ToolHealth(
        tool=name,
        calls=every.size,
        success_rate=1 - errors.total() / every.size,
        errors=dict(errors.most_common()),
        last_error=last and "{error_type}: {error_message}".format_map(json.loads(last)),
        median_ms=median,
        p95_ms=p95,
        mean_context_size=round(sum(totals) / every.size, 1),
        max_context_size=max(largest),
        hours=[
            Hour(
                start=start,
                calls=some.size,
                errors=failed.total(),
                median_ms=float(np.median(some)) / 1000 if some.size else None,
            )
            for (start, _), some, failed in zip(periods, durations, failures, strict=True)
        ],
    )
