import asyncio
import inspect
import json
import subprocess
import sys

import pytest
from sqlalchemy import select

import nowthen
from nowthen.storage.signals import signals
from nowthen.store import shared
from nowthen.telemetry import recorder


def events(store):
    store.telemetry.flush()
    with shared(store).database.transaction() as connection:
        return list(map(json.loads, connection.scalars(select(signals.c.event).order_by("id"))))


def test_a_tracked_tool_writes_one_json_event_a_call_and_is_otherwise_unchanged(store):
    @store.telemetry.track
    def shout(word: str) -> str:
        """Says it louder."""
        return word.upper()

    assert shout("hello") == "HELLO"
    assert (shout.__doc__, list(inspect.signature(shout).parameters)) == (
        "Says it louder.",
        ["word"],
    )
    [event] = events(store)
    assert event.pop("duration_ms") >= 0 and event.pop("at")
    assert event == {
        "tool": "shout",
        "surface": "user",
        "outcome": "ok",
        "error_type": None,
        "error_message": None,
        "context_size": 5,
    }


def test_an_async_tools_error_is_recorded_and_still_raised(store):
    @store.telemetry.track
    async def fetch():
        raise TimeoutError("no answer in 5 seconds")

    with pytest.raises(TimeoutError):
        asyncio.run(fetch())
    [event] = events(store)
    assert (event["outcome"], event["error_type"]) == ("error", "TimeoutError")
    assert event["error_message"] == "no answer in 5 seconds"


@pytest.mark.parametrize(
    ("message", "given"),
    [
        ("nothing on quillfeather migraines", "Dr Quillfeather for migraines"),
        ("nothing on quillfea", {"query": ["Quillfeather"]}),
        ("cannot parse 'quillfeather migraines'", None),
        ("the patient of Dr Quillfeather is unknown", None),
        ("failed at https://example.com/?q=quillfeather", None),
        ('rejected {"prompt": "quillfeather"}', None),
        ("failed\nquillfeather", None),
        ("bad key quillfeather0123456789", None),
        ("cannot read 豆包", "我的猫叫豆包"),
    ],
)
def test_an_errors_message_does_not_carry_the_users_text(store, message, given):
    with pytest.raises(ValueError), store.telemetry.call("lookup", inputs=given):
        raise ValueError(message)
    kept = events(store)[0]["error_message"]
    assert kept.startswith(message.split()[0])
    assert not any(word in kept.lower() for word in ("quillfea", "migraines", "豆包"))


def test_a_full_queue_drops_events_and_counts_them(start, record, monkeypatch):
    monkeypatch.setattr(recorder, "QUEUE", 5)
    telemetry = start()
    record(telemetry, 8)
    telemetry.flush()
    report = start().health()
    assert (report.tools[0].calls, report.dropped) == (5, 3)


def test_a_call_does_not_wait_for_a_locked_store(store):
    with shared(store).database.transaction(write=True):
        assert store.telemetry.track(len)("abc") == 3
    assert len(events(store)) == 1


def test_a_failed_write_reaches_no_caller_and_counts_as_dropped(store, start, record, caplog):
    telemetry, database = start(), shared(store).database
    with database.transaction(write=True) as connection:
        signals.drop(connection)
    record(telemetry, 2)
    telemetry.flush()
    with database.transaction(write=True) as connection:
        signals.create(connection)
    assert "could not write" in caplog.text
    assert telemetry.health().dropped == 2


def test_events_are_written_at_exit_without_closing_the_store(path):
    program = "import nowthen, sys; nowthen.open(sys.argv[1]).telemetry.track(len)('abc')"
    subprocess.run([sys.executable, "-c", program, path], check=True)
    with nowthen.open(path) as store:
        assert [event["tool"] for event in events(store)] == ["len"]


@pytest.mark.only("sqlite", "postgres")
def test_events_past_the_retention_period_are_removed(store, start, record, clock, monkeypatch):
    monkeypatch.setenv("NOWTHEN_TELEMETRY_DAYS", "2")
    telemetry = start()
    record(telemetry, tool="old")
    clock.advance(days=2, seconds=1)
    record(telemetry, tool="new")
    telemetry.close()
    assert [event["tool"] for event in events(store)] == ["new"]


def test_a_listener_gets_each_event_and_its_failure_loses_none(start, record):
    telemetry, heard = start(), []
    telemetry.subscribe(lambda event: 1 / 0)
    telemetry.subscribe(heard.append)
    record(telemetry, 2)
    assert telemetry.health().tools[0].calls == len(heard) == 2


def test_it_can_be_switched_off(start, record, monkeypatch):
    monkeypatch.setenv("NOWTHEN_TELEMETRY", "off")
    telemetry = start()
    record(telemetry)
    assert telemetry.health().tools == []


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("NOWTHEN_ALERT_ERROR_RATE", "5"),
        ("NOWTHEN_ALERT_MIN_CALLS", "many"),
        ("NOWTHEN_TELEMETRY_DAYS", "nan"),
        ("NOWTHEN_ALERT_WEBHOOK", "slack"),
    ],
)
def test_a_bad_setting_is_named(path, monkeypatch, name, value):
    monkeypatch.setenv(name, value)
    with pytest.raises(nowthen.InputError, match=name):
        nowthen.open(path)


def test_the_decorator_refuses_what_it_cannot_time(store):
    for wrong in ("a name", lambda: (yield)):
        with pytest.raises(nowthen.InputError, match="`call`"):
            store.telemetry.track(wrong)
