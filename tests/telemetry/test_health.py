import json
from contextlib import suppress

import pytest

import nowthen


@pytest.mark.only("sqlite", "postgres")
def test_health_gives_each_tools_calls_errors_latency_and_context(start, record, clock):
    telemetry = start()
    for ms in range(1, 99):
        record(telemetry, ms=ms, size=100)
        clock.advance(minutes=10)
    record(telemetry, 2, ms=500, error="TimeoutError")
    clock.advance(seconds=1)
    record(telemetry, ms=900, error="KeyError", size=300)
    record(telemetry, tool="other")
    lookup, other = telemetry.health().tools
    assert (lookup.calls, other.calls, other.success_rate) == (101, 1, 1)
    assert lookup.success_rate == pytest.approx(98 / 101)
    assert lookup.errors == {"TimeoutError": 2, "KeyError": 1}
    assert lookup.last_error == "KeyError: it broke"
    assert (lookup.median_ms, lookup.p95_ms) == (51, 96)
    assert (lookup.mean_context_size, lookup.max_context_size) == (100, 300)
    assert sum(hour.calls for hour in lookup.hours) == 101
    assert [hour.errors for hour in lookup.hours] == [0] * 23 + [3]


def test_the_24_hours_roll(start, record, clock):
    telemetry = start()
    record(telemetry)
    clock.advance(hours=23, minutes=59)
    assert telemetry.health().tools[0].calls == 1
    clock.advance(minutes=1)
    assert telemetry.health().tools == []


def test_the_command_reports_and_fails_while_an_alert_fires(path, cli):
    assert "No tool was called" in cli("health").stdout
    with nowthen.open(path) as store:
        for _ in range(10):
            with suppress(ZeroDivisionError), store.telemetry.call("divide"):
                raise ZeroDivisionError
    shown = cli("health", code=1).stdout
    assert "degraded" in shown and "10 ZeroDivisionError" in shown and "[page]" in shown
    assert json.loads(cli("health", "--json", code=1).stdout)["tools"][0]["success_rate"] == 0
