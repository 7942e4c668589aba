from concurrent.futures import ThreadPoolExecutor

import pytest

import nowthen
from tests.llm.test_reader import finds
from tests.model_server import fails


def states(webhook):
    return [(alert["severity"], alert["state"]) for alert in webhook.received]


def test_a_page_fires_above_five_percent_and_not_at_it(webhook, start, record, caplog):
    telemetry = start()
    record(telemetry, 19)
    record(telemetry, error="KeyError")
    telemetry.flush()
    assert webhook.received == []
    record(telemetry, error="KeyError")
    telemetry.flush()
    [alert] = webhook.received
    assert (
        alert["text"]
        == "[page] nowthen: lookup has error rate 9.5% over 21 calls (threshold 5.0%)."
    )
    assert [(r.levelname, r.message) for r in caplog.records] == [("ERROR", alert["text"])]


def test_a_slow_median_is_a_warning_and_a_slow_tail_is_not(webhook, start, record):
    telemetry = start()
    record(telemetry, 6)
    record(telemetry, 5, ms=9000)
    telemetry.flush()
    assert webhook.received == []
    record(telemetry, 2, ms=2001)
    telemetry.flush()
    assert states(webhook) == [("warning", "firing")]


def test_the_thresholds_and_the_minimum_sample_are_settings(start, record, monkeypatch):
    usual = start()
    record(usual, 3, ms=600, error="KeyError")
    assert usual.health().status == "ok"
    monkeypatch.setenv("NOWTHEN_ALERT_MIN_CALLS", "3")
    monkeypatch.setenv("NOWTHEN_ALERT_MEDIAN_MS", "500")
    monkeypatch.setenv("NOWTHEN_ALERT_ERROR_RATE", "1")
    assert [alert.rule for alert in start().health().alerts] == ["median_latency"]


@pytest.mark.only("sqlite", "postgres")
def test_an_incident_is_announced_once_across_processes_and_restarts(
    webhook, start, record, caplog
):
    several = [start() for _ in range(6)]
    for telemetry in several:
        record(telemetry, 10, error="KeyError")
    with ThreadPoolExecutor(6) as pool:
        list(pool.map(lambda telemetry: telemetry.close(), several))
    start().flush()
    assert states(webhook) == [("page", "firing")]
    assert len(caplog.records) == 1


def test_recovery_is_announced_and_a_later_incident_is_a_new_one(webhook, start, record):
    telemetry = start()
    for count, error in ((10, "KeyError"), (200, None), (100, None), (20, "KeyError")):
        record(telemetry, count, error=error)
        telemetry.flush()
    # The second batch leaves the rate just under the threshold, which is not yet a recovery.
    assert [(alert["state"], alert["calls"]) for alert in webhook.received] == [
        ("firing", 10),
        ("recovered", 310),
        ("firing", 330),
    ]


def test_an_incident_closes_when_its_calls_leave_the_window(webhook, start, record, clock):
    telemetry = start()
    record(telemetry, 10, error="KeyError")
    telemetry.flush()
    clock.advance(hours=24)
    telemetry.flush()
    assert "no recent calls" in webhook.received[-1]["text"]
    assert telemetry.health().status == "ok"


@pytest.mark.only("sqlite", "postgres")
def test_a_refused_alert_is_retried_later_in_order_by_any_process(
    webhook, start, record, clock, caplog
):
    webhook.status, first = 503, start()
    record(first, 10, error="KeyError")
    first.flush()
    record(first, 300)
    first.close()
    assert len(webhook.refused) == 1
    webhook.status = 200
    clock.advance(seconds=15)
    start().flush()
    assert states(webhook) == [("page", "firing"), ("page", "recovered")]
    assert "503" in caplog.text and "s3cret" not in caplog.text


def test_a_redirect_is_not_a_delivery(webhook, start, record, clock):
    webhook.status, telemetry = 302, start()
    record(telemetry, 10, error="KeyError")
    telemetry.flush()
    webhook.status = 200
    clock.advance(seconds=15)
    telemetry.flush()
    assert states(webhook) == [("page", "firing")]


def test_a_tools_name_is_not_slack_markup(webhook, start, record):
    telemetry = start()
    record(telemetry, 10, tool="<!channel>", error="KeyError")
    telemetry.flush()
    assert "&lt;!channel&gt;" in webhook.received[0]["text"]


def test_a_reader_that_is_refused_ten_times_pages_and_loses_nothing(webhook, path, model_server):
    model_server.script(then=fails(400))
    with nowthen.open(path, reader="llm", llm=model_server.endpoint) as store:
        for number in range(10):
            assert store.brain().remember(f"Locker {number} is mine.").warnings
        assert store.telemetry.health().status == "degraded"
    assert states(webhook) == [("page", "firing")]
    model_server.script(then=finds())
    with nowthen.open(path, reader="llm", llm=model_server.endpoint) as store:
        assert store.reread().read == 10
