"""A fake OpenAI-compatible server on loopback, for any test that needs a remote model.

    from tests.model_server import calls, fails, model_server, says  # noqa: F401

    def test_...(model_server):
        model_server.script(calls("web_search", {"query": "tides"}), "High tide is at six.")
        ChatModel(model_server.endpoint).complete(...)
        assert model_server.requests[0]["messages"] ...

An answer is a string, a dict (sent as JSON text), what `says`, `calls`, `fails` or `Raw` give,
or a function from the request's body to one of those. It is streamed if the request asks.
"""

import json
import threading
from collections import deque
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from nowthen.llm import Endpoint


@dataclass
class Raw:
    """Exactly this response. A list as `body` is sent as the events of a stream."""

    body: object
    status: int = 200
    headers: dict = field(default_factory=dict)


@dataclass
class Said:
    message: dict
    finish_reason: str


def says(content, *, finish_reason="stop", **fields):
    return Said({"role": "assistant", "content": content, **fields}, finish_reason)


def calls(*names_and_arguments):
    """`calls(name, arguments, name, arguments, ...)`. A string is sent as it is."""
    pairs = zip(names_and_arguments[::2], names_and_arguments[1::2], strict=True)
    tool_calls = [
        {
            "id": f"call_{number}",
            "type": "function",
            "function": {"name": name, "arguments": a if isinstance(a, str) else json.dumps(a)},
        }
        for number, (name, a) in enumerate(pairs)
    ]
    return says(None, finish_reason="tool_calls", tool_calls=tool_calls)


def fails(status, message="it went wrong", *, retry_after="0.001"):
    headers = {"Retry-After": retry_after} if retry_after else {}
    return Raw({"error": {"message": message, "code": status}}, status, headers)


def _pieces(text):
    return [text[start : start + 4] for start in range(0, len(text), 4)]


def _events(said):
    deltas = [{"content": piece} for piece in _pieces(said.message["content"] or "")]
    for index, call in enumerate(said.message.get("tool_calls", ())):
        opening = {"index": index, "id": call["id"], "function": {"name": call["function"]["name"]}}
        deltas.append({"tool_calls": [opening]})
        for piece in _pieces(call["function"]["arguments"]):
            deltas.append({"tool_calls": [{"index": index, "function": {"arguments": piece}}]})
    choices = [{"delta": delta} for delta in deltas]
    choices.append({"delta": {}, "finish_reason": said.finish_reason})
    return [{"choices": [{"index": 0, **choice}]} for choice in choices]


def _response(answer, request):
    if callable(answer):
        answer = answer(request)
    if isinstance(answer, Raw):
        return answer
    if not isinstance(answer, Said):
        answer = says(answer if isinstance(answer, str) else json.dumps(answer))
    if request.get("stream"):
        return Raw(_events(answer))
    choice = {"index": 0, "message": answer.message, "finish_reason": answer.finish_reason}
    return Raw({"object": "chat.completion", "model": request["model"], "choices": [choice]})


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        response = _response(self.server.next_answer(request, self.headers), request)
        if isinstance(response.body, list):
            events = [*map(json.dumps, response.body), "[DONE]"]
            kind, text = "text/event-stream", "".join(f"data: {event}\n\n" for event in events)
        elif isinstance(response.body, str):
            kind, text = "text/html", response.body
        else:
            kind, text = "application/json", json.dumps(response.body)
        self.send_response(response.status)
        for name, value in {"Content-Type": kind, **response.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *_):
        pass


class ModelServer(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.endpoint = Endpoint(self.url, "fake", "test-key")
        self.settings = {"NOWTHEN_LLM_URL": self.url, "NOWTHEN_LLM_MODEL": "fake"}
        self.requests, self.headers = [], []
        self._lock = threading.Lock()
        self.script()

    def script(self, *answers, then=None):
        """Gives `answers` in order, and `then` to every later request."""
        self._answers = deque(answers)
        self._then = fails(418, "the script ran out") if then is None else then

    def next_answer(self, request, headers):
        with self._lock:
            self.requests.append(request)
            self.headers.append(headers)
            return self._answers.popleft() if self._answers else self._then


@pytest.fixture
def model_server():
    with ModelServer() as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
