"""Opens and closes incidents. The store remembers them, so each is announced once."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any, Literal

import numpy as np
from sqlalchemy import Connection

from nowthen.storage import signals
from nowthen.storage.database import Database
from nowthen.telemetry.policy import Policy

log = logging.getLogger("nowthen.alerts")

State = Literal["firing", "recovered"]
# An incident ends at this share of its threshold, so that a figure on the line does not flap.
RECOVERY = 0.8


@dataclass(frozen=True, slots=True, kw_only=True)
class Alert:
    """`value` is the share of calls that failed, or the median in milliseconds."""

    text: str
    tool: str
    rule: Literal["error_rate", "median_latency"]
    severity: Literal["page", "warning"]
    state: State
    at: datetime
    value: float
    threshold: float
    calls: int


def from_row(row: Mapping[Any, Any]) -> Alert:
    errors = row["rule"] == "error_rate"
    severity: Literal["page", "warning"] = "page" if errors else "warning"
    name, form = ("error rate", "{:.1%}") if errors else ("median latency", "{:,.0f} ms")
    figures = (
        f"{name} {form.format(row['value'])} over {row['calls']:,} calls "
        f"(threshold {form.format(row['threshold'])})"
        if row["calls"]
        else f"no recent calls, so its {name} alert is closed"
    )
    heading = severity if row["state"] == "firing" else "recovered"
    kept = ("tool", "rule", "state", "at", "value", "threshold", "calls")
    return Alert(
        text=f"[{heading}] nowthen: {row['tool']} has {figures}.",
        severity=severity,
        **{name: row[name] for name in kept},
    )


def firing(connection: Connection) -> list[Alert]:
    return [from_row(row) for row in signals.latest_alerts(connection) if row["state"] == "firing"]


def check(database: Database, policy: Policy, now: datetime) -> None:
    with database.transaction() as connection:
        changes = list(_changes(connection, policy, now))
    for row in changes:
        with database.transaction(write=True) as connection:
            first = signals.add_alert(connection, row)
        if first:
            alert = from_row(row)
            paging = alert.severity == "page" and alert.state == "firing"
            log.log(logging.ERROR if paging else logging.WARNING, "%s", alert.text)


def _changes(connection: Connection, policy: Policy, now: datetime) -> Iterator[dict[str, Any]]:
    latest = {(row["tool"], row["rule"]): row for row in signals.latest_alerts(connection)}
    period = now - policy.window, now
    for tool in sorted({*signals.tools(connection), *(tool for tool, _ in latest)}):
        durations = signals.measurements(connection, tool, period)[0]
        calls, failed = durations.size, sum(signals.errors(connection, tool, period).values())
        for rule, value, threshold in (
            ("error_rate", calls and failed / calls, policy.error_rate),
            ("median_latency", calls and float(np.median(durations)) / 1000, policy.median_ms),
        ):
            last = latest.get((tool, rule))
            state: State
            if last and last["state"] == "firing":
                state, changed = "recovered", value <= threshold * RECOVERY
            else:
                state, changed = "firing", value > threshold and calls >= policy.min_calls
            if changed:
                key = {"tool": tool, "rule": rule, "number": last["number"] + 1 if last else 1}
                figures = {"value": value, "threshold": threshold, "calls": calls}
                yield {**key, **figures, "state": state, "at": now}
