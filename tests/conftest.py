import os
import subprocess
import sys

import pytest
from hypothesis import settings

import nowthen

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
KEPT_SETTINGS = ("NOWTHEN_MODELS", "NOWTHEN_CACHE")


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    """No test reads the developer's settings or touches their store."""
    for name in list(os.environ):
        if name.startswith("NOWTHEN_") and name not in KEPT_SETTINGS and "_TEST_" not in name:
            monkeypatch.delenv(name)
    monkeypatch.setenv("NOWTHEN_STORE", str(tmp_path / "memory.db"))
    monkeypatch.setenv("NOWTHEN_TIMEZONE", "UTC")


@pytest.fixture
def path(tmp_path):
    """The SQLite file that `store` and `cli` use."""
    return tmp_path / "memory.db"


@pytest.fixture
def store(path):
    with nowthen.open(path) as opened:
        yield opened


@pytest.fixture
def brain(store):
    return store.brain("default")


@pytest.fixture
def cli():
    """Runs the command in a new process, and checks its exit code."""

    def run(*arguments, code=0, stdin=None, env=None):
        done = subprocess.run(
            [sys.executable, "-m", "nowthen", *map(str, arguments)],
            input=stdin or "",
            env={**os.environ, **(env or {})},
            capture_output=True,
            encoding="utf-8",
        )
        assert done.returncode == code, done.stdout + done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run
