import os
import secrets
import socket
import subprocess
import tempfile
import threading
import traceback
from pathlib import Path

import numpy as np
import psycopg
import pytest

import nowthen
from nowthen.brain import workings
from nowthen.errors import StoreError
from nowthen.storage import scoring
from nowthen.store import shared

pytestmark = pytest.mark.only("postgres")
SCRIPT = Path(__file__).parents[2] / ".ci" / "postgres"
NOTES = ["I keep bees", "Ich wohne in Münster", "我的猫叫豆包", "I write C++ and C#", "100% \\ 'x'"]


@pytest.fixture(autouse=True)
def on_postgres(database):
    """The mark applies only to tests that depend on `database`."""


@pytest.fixture
def own_server(postgres_server):
    """Controls a server that no other test uses, so that this one may crash it."""
    if not os.environ.get("NOWTHEN_TEST_REQUIRE_ALL") and "//nowthen:" not in postgres_server:
        pytest.skip("this starts its own PostgreSQL, and .ci/postgres is not in use")
    settings = {**os.environ, "NOWTHEN_TEST_POSTGRES_HOME": tempfile.mkdtemp()}

    def control(action):
        return subprocess.check_output([SCRIPT, action], env=settings, text=True).strip()

    yield control
    control("stop")


def run(url, *statements):
    with psycopg.connect(url, autocommit=True) as connection:
        for statement in statements:
            cursor = connection.execute(statement)
        return cursor.fetchall() if cursor.description else None


def printed(location):
    with pytest.raises(StoreError) as caught:
        nowthen.open(location)
    return "".join(traceback.format_exception(caught.value))


def test_search_gives_the_same_scores_as_sqlite(brain, tmp_path):
    queries = ["bees", "munster", "豆包", "C++ (v2)", 'what\'s "NOT" done? & | ! :* \\', "*"]

    def scores(of):
        of.remember_many({"text": text, "at": "2026-01-01"} for text in NOTES)
        return [[(hit.text, hit.score) for hit in of.search(query)] for query in queries * 3]

    with nowthen.open(tmp_path / "memory.db") as local:
        assert scores(brain) == scores(local.brain())


def test_pgvector_scores_a_brain_until_it_is_worth_fetching_and_always_if_large(brain, monkeypatch):
    brain.remember_many({"text": text, "key": text} for text in NOTES)
    brain.forget(brain.get(key=NOTES[1]).id)
    [vector] = workings(brain).shared.embed(["insects"])
    vectors = scoring.Vectors()

    def score():
        with workings(brain).viewing() as view:
            return vectors.similarity(view.ledger, vector), vectors.bytes > 0

    found = [score() for _ in range(scoring.SCANS_BEFORE_FETCHING + 1)]
    monkeypatch.setattr(scoring, "MOST_BYTES", 1000)
    found.append(score())

    assert [fetched for _, fetched in found][-3:] == [False, True, False]
    assert all(np.array_equal(scores, found[0][0]) for scores, _ in found)
    assert found[0][0].argmax() == 0


def test_a_write_locks_its_own_brain_only(store):
    alice, bob = store.brain("alice"), store.brain("bob")
    alice.remember("Helix", key="editor")
    waiting = threading.Thread(target=alice.remember, args=["Zed"], kwargs={"key": "editor"})

    with workings(alice).writing():
        bob.remember("Vim", key="editor")
        waiting.start()
        waiting.join(0.5)
        assert alice.get(key="editor").text == "Helix"
    waiting.join()

    assert alice.get(key="editor").text == "Zed"


def test_a_lock_that_is_never_released_gives_a_clear_error(store, brain, monkeypatch):
    brain.remember("Helix", key="editor")

    with workings(brain).writing():
        monkeypatch.setattr("nowthen.storage.postgres.PATIENCE", 0.2)
        with pytest.raises(StoreError, match=r"locked by another program.*Nothing was changed"):
            brain.remember("Zed", key="editor")


def test_a_schema_that_holds_other_tables_is_left_as_it_is(postgres_server, postgres_url):
    schema = postgres_url.rpartition("=")[2]
    run(postgres_server, f"CREATE SCHEMA {schema}", f"CREATE TABLE {schema}.orders (id integer)")

    assert "is not a nowthen store" in printed(postgres_url)


def test_a_text_with_more_terms_than_a_tsvector_holds_is_indexed(brain):
    words = [secrets.token_hex(20) for _ in range(30_000)]

    with workings(brain).writing() as ledger:
        ledger.backend.add_terms(ledger.connection, ledger.brain, {0: words})
        assert ledger.postings(words[0]) == ledger.postings(words[-1]) == [0]


def test_no_message_shows_the_password(store, postgres_server):
    password = psycopg.conninfo.conninfo_to_dict(postgres_server).get("password", "hunter2")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        nowhere = f"127.0.0.1:{unused.getsockname()[1]}/db"
        down = printed(f"postgresql://ann:{password}@{nowhere}")
        in_query = printed(f"postgres://ann@{nowhere}?password={password}")
        garbled = [printed(f"postgresql://ann:{password}{c}z{password}@{nowhere}") for c in "@/%"]
        misspelt = printed(f"postgresql://ann:{password}@{nowhere}?shcema=x")
        odd = printed(f"postgresql://ann:{password}@{nowhere}?schema=a;b")

    assert f"postgresql://ann@{nowhere} cannot be reached" in down
    assert all("URL cannot be read" in message for message in [*garbled, misspelt])
    assert "`schema` must be lower-case letters" in odd
    assert password not in "".join([repr(store), down, in_query, *garbled, misspelt, odd])


def test_a_crash_of_the_server_gives_clear_errors_and_loses_nothing(own_server):
    with nowthen.open(own_server("start")) as store:
        brain = store.brain()
        brain.remember("Helix", key="editor")
        with (
            pytest.raises(StoreError, match="saved whole or not at all"),
            workings(brain).writing() as ledger,
        ):
            ledger.erase()
            own_server("crash")
        with pytest.raises(StoreError, match=r"cannot be reached.*Nothing was changed"):
            brain.remember("Zed", key="editor")
        own_server("start")
        brain.remember("Vim", key="editor")

        own_server("crash"), own_server("start")  # Its pool is now full of dead connections.

        assert [memory.text for memory in brain.memories(status="all")] == ["Helix", "Vim"]


def test_a_plain_role_can_share_a_database_and_its_owner_can_clear_the_files(own_server):
    admin = own_server("start")
    plain = f"postgresql://app:secret@{admin.partition('@')[2]}"
    run(
        admin,
        "CREATE ROLE app LOGIN PASSWORD 'secret'",
        "CREATE SCHEMA nowthen AUTHORIZATION app",
        *(f"CREATE TABLE public.{t} (theirs text)" for t in ("settings", "alembic_version")),
    )
    assert "have a superuser run CREATE EXTENSION vector" in printed(plain)
    assert "password authentication failed" in printed(plain.replace("secret", "wrong"))
    run(admin, "CREATE EXTENSION vector")
    assert "permission denied" in printed(f"{plain}?schema=other")

    def in_table_files():
        files = "pg_ls_dir(folder) AS file, LATERAL (SELECT folder || '/' || file AS path) AS p"
        return run(
            admin,
            "CHECKPOINT",
            "SELECT bool_or(position('llfeath' IN pg_read_binary_file(path)) > 0) FROM (SELECT "
            f"'base/' || oid AS folder FROM pg_database WHERE datname = 'postgres') AS d, {files}",
        )[0][0]

    with nowthen.open(plain) as store:
        written = store.brain().remember("I see Dr Quillfeather for migraines. I keep bees.")
        run(admin, "ANALYZE")
        store.brain().forget(written.changes[0].memory.id)
        assert in_table_files()
        run(admin, "ANALYZE", "VACUUM FULL")
        assert not in_table_files()
        assert store.brain().search("bees")[0].text == "I keep bees."
    assert run(admin, "TABLE public.settings UNION TABLE public.alembic_version") == []


def test_a_read_only_server_serves_reads_and_refuses_writes(brain, location):
    brain.remember("I keep bees")

    with nowthen.open(f"{location}&options=-c%20default_transaction_read_only%3Don") as standby:
        assert standby.brain("default").search("bees")
        with pytest.raises(StoreError, match="is read-only"):
            standby.brain("default").remember("I play the oboe")


def test_more_threads_than_connections_take_turns(location):
    with nowthen.open(f"{location}&pool=2") as store:
        threads = [
            threading.Thread(target=store.brain(f"{n}").remember, args=["I keep bees"])
            for n in range(8)
        ]
        [thread.start() for thread in threads], [thread.join() for thread in threads]

        assert len(store.brains()) == 8
        assert shared(store).database.backend.engine.pool.checkedin() <= 2
