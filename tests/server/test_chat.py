import json

import pytest

from tests.model_server import calls, fails

CHAT = "/v1/brains/default/chat"


def events(response):
    assert response.headers["content-type"].startswith("text/event-stream")
    pairs = (event.split("\n") for event in response.text.strip().split("\n\n"))
    return [(n.removeprefix("event: "), json.loads(d.removeprefix("data: "))) for n, d in pairs]


@pytest.fixture
def llm(model_server, monkeypatch):
    for name, value in model_server.settings.items():
        monkeypatch.setenv(name, value)
    return model_server


def test_with_no_llm_a_turn_shows_its_tool_calls_and_what_changed(http):
    told = http.post(CHAT, json={"text": "Please remember that I am allergic to sesame."}).json()
    assert [call["name"] for call in told["tool_calls"]] == ["save_memory"]
    assert "sesame" in told["changes"][0]["memory"]["text"]
    asking = {"text": "What am I allergic to?", "conversation": told["conversation"]}
    asked = http.post(CHAT, json=asking).json()
    assert ("sesame" in asked["reply"], asked["conversation"]) == (True, told["conversation"])


def test_a_stream_gives_tool_calls_then_text_then_the_turn(http, brain, llm):
    brain.remember("I drive a Camry")
    llm.script(calls("search_memory", {"query": "What do I drive?"}), "You drive\n\na Camry.")
    first, *pieces, last = events(
        http.post(CHAT, json={"text": "What do I drive?", "stream": True})
    )
    assert (first[0], first[1]["name"], last[0]) == ("tool_call", "search_memory", "turn")
    assert len(pieces) > 1
    assert "".join(piece["text"] for _, piece in pieces) == last[1]["reply"]


def test_a_model_that_fails_is_an_error_in_a_stream_too(http, llm):
    llm.script(then=fails(401))
    assert http.post(CHAT, json={"text": "Hello"}).status_code == 503
    [(name, data)] = events(http.post(CHAT, json={"text": "Hello", "stream": True}))
    assert (name, data["error"]["code"]) == ("error", "unavailable")
