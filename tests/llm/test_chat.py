import json
import threading

import pytest
from pydantic import BaseModel

from nowthen import InputError, ModelError
from nowthen.llm import Endpoint, transport
from nowthen.llm.chat import ChatModel
from tests.model_server import ModelServer, Raw, calls, fails, says

HELLO = [{"role": "user", "content": "Hello, in JSON"}]


class Town(BaseModel):
    name: str
    county: str | None = None


@pytest.fixture
def chat(model_server):
    return ChatModel(model_server.endpoint)


@pytest.fixture(params=["whole", "streamed"])
def ask(request, chat):
    if request.param == "whole":
        return lambda: chat.complete(HELLO)
    return lambda: list(chat.stream(HELLO))[-1]


@pytest.fixture
def pauses(monkeypatch):
    waited = []
    monkeypatch.setattr(transport.time, "sleep", waited.append)
    return waited


@pytest.mark.parametrize(
    "answer",
    [
        says("<think>Hm.</think>\n\nHi."),
        says("Hm.</think>Hi."),
        says("Hi.<think>Hm."),
        says("Hi.", reasoning="Hm.", reasoning_content="Hm."),
    ],
)
def test_thinking_is_never_part_of_a_reply(model_server, ask, answer):
    model_server.script(answer)
    assert ask().text == "Hi."


def test_a_stream_shows_text_as_it_comes_and_no_thinking(model_server, chat):
    model_server.script("<think>Let me see.</think> One is <b>less</b> than two, 1 <")
    *pieces, reply = chat.stream(HELLO)
    assert len(pieces) > 3
    assert "".join(pieces) == reply.text == "One is <b>less</b> than two, 1 <"


def test_tool_calls_arrive_whole_and_broken_arguments_stay_out_of_the_history(model_server, ask):
    model_server.script(calls("search", {"query": "tides"}, "save", '{"text": "I li'))
    reply = ask()
    good, broken = reply.tool_calls
    assert (good.name, good.arguments, good.problem) == ("search", {"query": "tides"}, None)
    assert broken.problem
    sent_back = [json.loads(c["function"]["arguments"]) for c in reply.message()["tool_calls"]]
    assert sent_back == [{"query": "tides"}, {}]


def test_arguments_may_be_an_object_and_a_call_may_lack_its_id(model_server, chat):
    model_server.script(says(None, tool_calls=[{"function": {"name": "f", "arguments": {"a": 1}}}]))
    [call] = chat.complete(HELLO).tool_calls
    assert call.arguments == {"a": 1}
    assert call.id


@pytest.mark.parametrize(
    "answer",
    [
        "",
        "<think>Hm",
        Raw({"error": {"code": 402, "message": "Pay"}}),
        Raw({"choices": []}),
        Raw({"choices": "none"}),
        Raw("<html>Welcome</html>"),
        Raw([{"choices": [{"delta": {"content": "Hal"}}]}]),
        Raw([{"choices": [{"delta": {"content": "Hal"}}]}, {"error": {"message": "Gone"}}]),
    ],
)
def test_an_empty_or_broken_answer_is_a_failure(model_server, ask, answer):
    model_server.script(answer)
    with pytest.raises(ModelError, match=r"fake at 127\.0\.0\.1"):
        ask()


def test_a_busy_or_loading_server_is_tried_again_when_it_says(model_server, ask, pauses):
    in_a_200 = Raw({"error": {"code": 503, "message": "Loading model"}})
    model_server.script(fails(429, retry_after="7"), in_a_200, "Hi.")
    assert ask().text == "Hi."
    assert pauses == [7, transport.PAUSES[1]]


@pytest.mark.parametrize(
    ("answer", "requests"),
    [
        *((fails(status), 1) for status in (400, 401, 402, 403, 404)),
        (fails(429, "Rate limit exceeded: free-models-per-day"), 1),
        (fails(429, retry_after="Fri, 01 Jan 2100 00:00:00 GMT"), 1),
        (fails(500), 3),
    ],
)
def test_tries_are_few_and_none_is_wasted(model_server, ask, answer, requests):
    model_server.script(then=answer)
    with pytest.raises(ModelError, match=f"answered {answer.status}"):
        ask()
    assert len(model_server.requests) == requests


def test_a_silent_server_times_out(model_server):
    release = threading.Event()
    model_server.script(lambda _: release.wait() and "Late.")
    with pytest.raises(ModelError, match="did not answer in"):
        ChatModel(Endpoint(model_server.url, "fake", timeout=0.05)).complete(HELLO)
    release.set()


def test_a_stopped_server_is_named():
    with ModelServer() as stopped:
        chat = ChatModel(stopped.endpoint)
    with pytest.raises(ModelError, match="could not be reached"):
        chat.complete(HELLO)


def test_json_falls_back_to_what_the_server_takes_and_stays_there(model_server, chat):
    refusal = fails(400, "response_format is not supported")
    model_server.script(refusal, refusal, then={"name": "Leeds"})
    assert chat.structured(HELLO, Town) == chat.structured(HELLO, Town) == Town(name="Leeds")
    formats = [request.get("response_format", {}) for request in model_server.requests]
    assert [asked.get("type") for asked in formats] == ["json_schema", "json_object", None, None]
    schema = formats[0]["json_schema"]["schema"]
    assert (schema["additionalProperties"], schema["required"]) == (False, ["name", "county"])


def test_the_key_goes_to_its_own_endpoint_and_nowhere_else(model_server, chat, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, "meant-for-openai")
    model_server.script("Hi.", fails(401, "Bad key test-key"))
    ChatModel(Endpoint(model_server.url, "fake")).complete(HELLO)
    with pytest.raises(ModelError) as refused:
        chat.complete(HELLO)
    assert "meant-for-openai" not in str(model_server.headers[0])
    assert model_server.headers[1]["Authorization"] == "Bearer test-key"
    assert "test-key" not in f"{refused.value} {model_server.endpoint!r}"


@pytest.mark.parametrize(
    "settings",
    [
        {"URL": "http://localhost:1/v1"},
        {"MODEL": "m"},
        {"URL": "localhost:1", "MODEL": "m"},
        {"URL": "http://localhost:port/v1", "MODEL": "m"},
        {"URL": "http://localhost:1/v1", "MODEL": "m", "TIMEOUT": "soon"},
    ],
)
def test_half_or_wrong_settings_are_refused(monkeypatch, settings):
    assert Endpoint.from_settings() is None
    for name, value in settings.items():
        monkeypatch.setenv(f"NOWTHEN_LLM_{name}", value)
    with pytest.raises(InputError):
        Endpoint.from_settings()
