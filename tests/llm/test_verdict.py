import json

import pytest

import nowthen
from nowthen.llm import verdict
from tests.model_server import fails


@pytest.fixture
def judging(location, model_server, brain):
    brain.remember("I live in Leeds.")
    with nowthen.open(location, verdict="llm", llm=model_server.endpoint) as store:
        yield store.brain("default")


def test_the_llm_can_find_that_a_hit_does_not_answer(model_server, judging):
    model_server.script({"answering": []})
    recall = judging.recall("Where do I live?")
    assert (recall.status, recall.hits[0].text) == ("unknown", "I live in Leeds.")
    assert "never told" in recall.prompt


def test_the_llm_can_find_that_a_related_memory_answers(model_server, judging, brain):
    model_server.script({"answering": [1]})
    assert brain.recall("Why do I live in Leeds?").status == "unknown"
    recall = judging.recall("Why do I live in Leeds?")
    assert (recall.status, recall.hits[0].text) == ("found", "I live in Leeds.")
    shown = json.loads(model_server.requests[0]["messages"][-1]["content"])["memories"]
    assert [memory["text"] for memory in shown] == ["I live in Leeds."]


@pytest.mark.parametrize("answer", [fails(401), "Leeds", {"answering": [7]}])
def test_the_local_verdict_stands_when_the_llm_fails(model_server, judging, answer):
    model_server.script(answer)
    recall = judging.recall("Where do I live?")
    assert recall.status == "found"
    assert "the LLM failed" in recall.trace.notes[-1]


def test_unsure_asks_only_about_a_doubtful_verdict(model_server, location, brain, monkeypatch):
    brain.remember("I live in Leeds.")
    score = brain.recall("Where do I live?").hits[0].score
    model_server.script({"answering": []})
    with nowthen.open(location, verdict="unsure", llm=model_server.endpoint) as store:
        monkeypatch.setattr(verdict, "UNSURE", (0, score - 0.01))
        assert store.brain().recall("Where do I live?").status == "found"
        monkeypatch.setattr(verdict, "UNSURE", (0, score + 0.01))
        assert store.brain().recall("Where do I live?").status == "unknown"
