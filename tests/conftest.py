import os
import secrets
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

import nowthen

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
KEPT_SETTINGS = ("NOWTHEN_MODELS", "NOWTHEN_CACHE")
# In these folders, a test that uses `location`, `store` or `brain` runs once on each database.
ON_BOTH_DATABASES = [Path(__file__).parent / name for name in ("core", "storage")]


def pytest_configure(config):
    config.addinivalue_line("markers", "only(database): run on 'sqlite' or 'postgres' alone")


def pytest_generate_tests(metafunc):
    if "database" not in metafunc.fixturenames:
        return
    if only := metafunc.definition.get_closest_marker("only"):
        metafunc.parametrize("database", only.args)
    elif any(map(metafunc.definition.path.is_relative_to, ON_BOTH_DATABASES)):
        # A test that asks for the file itself is about SQLite.
        about_file = "path" in metafunc.fixturenames
        metafunc.parametrize("database", ["sqlite"] if about_file else ["sqlite", "postgres"])


@pytest.fixture(autouse=True)
def isolated_settings(tmp_path, monkeypatch):
    """No test reads the developer's settings or touches their store."""
    for name in list(os.environ):
        if name.startswith("NOWTHEN_") and name not in KEPT_SETTINGS and "_TEST_" not in name:
            monkeypatch.delenv(name)
    monkeypatch.setenv("NOWTHEN_STORE", str(tmp_path / "memory.db"))
    monkeypatch.setenv("NOWTHEN_TIMEZONE", "UTC")
    monkeypatch.setenv("NOWTHEN_WEB", "off")


@pytest.fixture
def path(tmp_path):
    """The SQLite file that `store` and `cli` use."""
    return tmp_path / "memory.db"


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of a database in which tests may make schemas."""
    if url := os.environ.get("NOWTHEN_TEST_POSTGRES"):
        return url
    reason = "no PostgreSQL: set NOWTHEN_TEST_POSTGRES=$(.ci/postgres start)"
    if os.environ.get("NOWTHEN_TEST_REQUIRE_ALL"):
        pytest.fail(reason, pytrace=False)
    pytest.skip(reason)


@pytest.fixture
def postgres_url(postgres_server):
    """A store on PostgreSQL that does not exist yet."""
    import psycopg

    schema = f"test_{secrets.token_hex(6)}"
    yield f"{postgres_server}{'&' if '?' in postgres_server else '?'}schema={schema}"
    with psycopg.connect(postgres_server, autocommit=True) as connection:
        connection.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE")


@pytest.fixture
def database():
    return "sqlite"


@pytest.fixture
def location(database, request, tmp_path, monkeypatch, isolated_settings):
    """Where `store` is, and `cli` looks."""
    if database == "sqlite":
        return str(tmp_path / "memory.db")
    url = request.getfixturevalue("postgres_url")
    monkeypatch.setenv("NOWTHEN_STORE", url)
    return url


@pytest.fixture
def store(location):
    with nowthen.open(location) as opened:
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
