import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.model_server import calls

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def run(tmp_path):
    def example(name, stdin="", **env):
        done = subprocess.run(
            [sys.executable, EXAMPLES / name],
            input=stdin,
            cwd=tmp_path,
            env={**os.environ, **env},
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stderr
        return done.stdout.splitlines()

    return example


def test_a_graph_keeps_the_current_value_and_the_one_before(run):
    assert run("langgraph_store.py") == ["now:  I drive a Tesla", "then: I drive a Camry"]


def test_async_users_share_a_store_and_nothing_else(run):
    assert run("async_use.py") == ["alice: I live in Leeds.", "bob: never told"]


def test_a_tool_loop_hands_the_model_what_was_said(run, model_server):
    model_server.script("Noted.", calls("recall", {"question": "Where do I live?"}), "In Leeds.")
    settings = {"OPENAI_BASE_URL": model_server.url, "OPENAI_API_KEY": "k", "OPENAI_MODEL": "fake"}
    said = run("openai_tool_loop.py", "I live in Leeds.\nWhere do I live?\n", **settings)
    result = model_server.requests[-1]["messages"][-1]
    assert said == ["Noted.", "In Leeds."]
    assert result["role"] == "tool"
    assert "I live in Leeds." in result["content"]
