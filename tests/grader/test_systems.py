import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from importlib.util import find_spec

import pytest

from nowthen import InputError, NowthenError
from nowthen.grader import Message, Question, grade
from nowthen.grader.systems.mem0 import PACKAGES
from tests.grader import fakes
from tests.grader.fakes import STORY
from tests.model_server import calls, fails

BEES = {
    "id": "bees",
    "steps": [
        {"note": "My cat is called Brisket.", "at": "2026-03-01", "source": "chat 1"},
        {"note": "I live in Leeds.", "at": "2026-03-02", "source": "chat 2"},
        {
            "ask": "What is my cat called?",
            "at": "2026-04-01",
            "top": ["Brisket"],
            "source": "chat 1",
        },
    ],
}
needs_mem0 = pytest.mark.skipif(
    not all(map(find_spec, PACKAGES)), reason=f"grading mem0 needs {', '.join(PACKAGES)}"
)


@pytest.mark.parametrize(
    "system", ["nowthen", "vector", "langgraph", pytest.param("mem0", marks=needs_mem0)]
)
def test_a_built_in_system_finds_a_plain_fact_in_isolated_stores(suite, system):
    report = grade(suite(BEES, {**BEES, "id": "again"}), system)
    assert report.score == 1, report.failures


@needs_mem0
def test_mem0_runs_without_an_llm_or_telemetry_and_says_so(suite, command):
    assert "without an LLM" in command(suite(BEES), "--system", "mem0")
    from mem0.memory import telemetry

    assert not telemetry.MEM0_TELEMETRY


def test_nowthen_reranks_when_asked(suite):
    turns = [{"say": step["note"], "source": step["source"]} for step in BEES["steps"][:2]]
    questions = [{"ask": "Where do I live?", "evidence": ["chat 2"]}]
    path = suite({"id": "chat", "turns": turns, "questions": questions})
    assert grade(path, options={"rerank": "on"}).score == 1


def test_nowthens_graph_is_graded(suite):
    case = {"id": "leeds", "text": "I live in Leeds.", "entities": {"Leeds": "place"}}
    report = grade(suite({**case, "relations": [["I", "lives_in", "Leeds"]]}))
    assert report.failures == []


def test_the_agent_is_graded_with_no_llm(suite):
    web = {"id": "web", "text": "What's the weather in Nairobi right now?", "query_has": "Nairobi"}
    report = grade(suite(BEES, {**web, "tools": ["web_search"]}), answer=True)
    assert report.failures == []


@pytest.mark.parametrize(("reply", "stage"), [("Brisket.", None), ("Rex.", "answer")])
def test_the_agent_is_graded_with_an_llm(suite, model_server, monkeypatch, reply, stage):
    monkeypatch.setenv("NOWTHEN_LLM_URL", model_server.endpoint.base_url)
    model_server.script(calls("search_memory", {"query": "What is my cat called?"}), reply)
    report = grade(suite(BEES), options={"model": "small"}, answer=True)
    assert (report.results[0].stage, report.score) == (stage, not stage)
    assert report.record.about["llm"] == model_server.requests[0]["model"] == "small"


def test_an_llm_that_fails_is_an_error_and_not_a_wrong_answer(suite, model_server, monkeypatch):
    monkeypatch.setenv("NOWTHEN_LLM_URL", model_server.endpoint.base_url)
    model_server.script(fails(429, "free-models-per-day"))
    assert grade(suite(BEES), options={"model": "small"}, answer=True).outcomes == {"error": 1}


@pytest.fixture
def url(monkeypatch):
    monkeypatch.setenv("NOWTHEN_GRADE_TOKEN", "sesame")
    memory = fakes.KeepsHistory()
    routes = {
        "/reset": lambda body: memory.reset(),
        "/write": lambda body: memory.write([Message(**m) for m in body["messages"]]),
        "/wait": lambda body: None,
        "/stored": lambda body: [item.model_dump() for item in memory.stored(body["at"])],
        "/retrieve": lambda body: memory.retrieve(Question(**body)).model_dump(),
        "/graph": lambda body: {"nodes": []},
    }

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            known = self.path in routes and self.headers["Authorization"] == "Bearer sesame"
            content = json.dumps(routes[self.path](body)) if known else ""
            self.send_response(200 if known else 404)
            self.end_headers()
            self.wfile.write(content.encode())

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_system_can_be_spoken_to_as_json(suite, url):
    assert grade(suite(STORY), url).score == 1
    assert grade(suite(STORY), url, answer=True).lacks == ["answer"]
    [failure] = grade(suite({"id": "e", "text": "x", "entities": {}}), url).failures
    assert failure.reason == "graph gave the wrong shape. nodes: There is no such field."


def test_a_url_with_a_password_is_refused(suite, url):
    with pytest.raises(InputError, match="NOWTHEN_GRADE_TOKEN"):
        grade(suite(STORY), url.replace("//", "//me:secret@"))


@pytest.mark.parametrize(
    ("system", "options", "error"),
    [
        ("vectors", {}, "There is no system"),
        ("no.such:thing", {}, "cannot be loaded"),
        ("builtins:dict", {}, "lacks the methods reset"),
        ("file", {"rerank": "on"}, "rerank"),
    ],
)
def test_a_system_that_cannot_start_gives_a_clear_error(suite, system, options, error):
    with pytest.raises(NowthenError, match=error):
        grade(suite(STORY), system, options=options)


def test_the_command_runs_in_a_new_process(cli, suite):
    assert "1 failed" in cli("grade", suite(STORY), "--system", "none").stdout
    assert "There is no suite" in cli("grade", "nothing", code=2).stderr
