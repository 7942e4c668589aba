import threading
from types import SimpleNamespace

import ddgs
import pytest
from ddgs.exceptions import DDGSException

from nowthen.agent import Agent, web

QUESTION = "What's the weather in Nairobi today?"


@pytest.fixture
def engine(isolated_settings, monkeypatch):
    """Takes the place of the ddgs client. A test sets its `text`."""
    fake = SimpleNamespace()
    monkeypatch.setattr(ddgs, "DDGS", lambda: fake)
    monkeypatch.delenv("NOWTHEN_WEB")
    return fake


def test_the_default_search_is_ddgs(brain, engine):
    engine.text = lambda query, max_results: [
        {"title": "T", "href": "https://a.test", "body": "Sun"}
    ]
    assert "- T: Sun (https://a.test)" in Agent(brain).send(QUESTION).reply


def test_a_refusal_is_not_reported_as_no_results(brain, engine):
    def refuse(query, max_results):
        raise DDGSException("No results found.")

    engine.text = refuse
    assert "refused" in Agent(brain).send(QUESTION).tool_calls[0].error


def test_a_search_that_hangs_ends_at_the_deadline(brain, engine, monkeypatch):
    monkeypatch.setattr(web, "DEADLINE", 0.01)
    released = threading.Event()
    engine.text = lambda query, max_results: released.wait()
    turn = Agent(brain).send(QUESTION)
    released.set()
    assert "no answer" in turn.tool_calls[0].error


def test_a_setting_switches_the_default_off(brain, engine, monkeypatch):
    monkeypatch.setenv("NOWTHEN_WEB", "off")
    assert Agent(brain).send(QUESTION).tool_calls == []


def test_results_are_bounded_and_printable(brain):
    turn = Agent(brain, web=lambda query: [{"text": "\x00\ud800 " + "x" * 9000}] * 99).send(
        QUESTION
    )
    assert len(turn.tool_calls[0].result) < 2500 and turn.warnings == []
