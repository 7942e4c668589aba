import json

import pytest

from nowthen.cli import run
from tests.model_server import model_server  # noqa: F401


@pytest.fixture
def suite(tmp_path):
    """Writes cases to a file, and gives its path."""

    def write(*cases, name="suite.jsonl"):
        path = tmp_path / name
        lines = "\n".join(map(json.dumps, cases)) if name.endswith("l") else json.dumps(cases)
        path.write_text(lines, encoding="utf-8")
        return path

    return write


@pytest.fixture
def command(capsys):
    """Runs `nowthen grade` in this process, checks its exit code, and gives what it printed."""

    def call(*arguments, code=0):
        assert run(["grade", *map(str, arguments)]) == code
        printed = capsys.readouterr().out
        return json.loads(printed) if "--json" in arguments else printed

    return call
