import random
import re
import sqlite3
import stat
import subprocess
import sys
from contextlib import closing

import pytest
from sqlalchemy import inspect

import nowthen
from nowthen.agent import Agent
from nowthen.errors import InputError, NotFoundError, StoreError
from nowthen.storage.sqlite import Sqlite
from nowthen.store import shared

DOCTOR = "I see Dr Quillfeather for migraines"
# The word index holds stems, and leaves out the start that one shares with the one before it.
NAME = "llfeath"
SCAN = "import sys, pathlib; [sys.stdout.buffer.write(pathlib.Path(p).read_bytes()) for p in sys.argv[1:]]"  # noqa: E501


def files_of(path):
    """Read by another process, since closing a file drops this one's locks on it."""
    files = map(str, path.parent.glob(f"{path.name}*"))
    scan = subprocess.run([sys.executable, "-S", "-c", SCAN, *files], capture_output=True)
    assert scan.returncode == 0
    return scan.stdout.decode("latin-1").lower()


@pytest.fixture
def held(store, database, tmp_path):
    """All that can be read: every byte of SQLite's files, or every row in PostgreSQL."""

    def rows():
        with shared(store).database.transaction() as connection:
            tables = inspect(connection).get_table_names()
            return str([connection.exec_driver_sql(f"TABLE {t}").all() for t in tables]).lower()

    return rows if database == "postgres" else lambda: files_of(tmp_path / "memory.db")


def memory_of(write, word=""):
    return next(change.memory for change in write.changes if word in change.memory.text)


def said(brain):
    return [source.text for source in brain.sources()]


def test_a_forgotten_name_is_nowhere_after_search_profile_graph_and_telemetry(store, brain, held):
    brain.remember("I keep bees")
    doctor = memory_of(brain.remember(DOCTOR, source="Quillfeather", metadata={"Quillfeather": 1}))
    assert brain.search("Quillfeather")[0].memory_id == doctor.id
    brain.profile(), brain.entities(), brain.recall("Who is Dr Quillfeather?")
    with pytest.raises(ValueError), store.telemetry.call("look_up", inputs=DOCTOR):
        raise ValueError(f"Cannot look up {DOCTOR}")
    store.telemetry.flush()
    assert NAME in held()

    assert brain.forget(doctor.id) == 1

    assert NAME not in held() and "migrain" not in held()
    assert [hit.text for hit in brain.search("Quillfeather")] == ["I keep bees"]


def test_the_other_memories_of_a_source_survive_without_the_name(brain, held):
    note = brain.remember(f"I play the oboe. {DOCTOR}. I keep bees.")

    brain.forget(memory_of(note, "migraines").id)

    assert NAME not in held()
    assert [m.sources[0].quote for m in brain.memories()] == ["I play the oboe.", "I keep bees."]
    assert said(brain) == ["I play the oboe. [forgotten] I keep bees."]
    assert brain.search("bees")[0].text == "I keep bees."


def test_a_heading_keeps_its_name_only_while_a_memory_is_about_it(brain, held):
    note = "# Quillfeather\n\n- Clinic opens at nine\n- Parking is free\n\n# Bees\n\n- Two hives"
    written = brain.remember(note)

    brain.forget(memory_of(written, "Clinic").id)
    assert "Quillfeather" in memory_of(written, "Parking").text and NAME in held()
    brain.forget(memory_of(written, "Parking").id)

    assert NAME not in held()
    assert [memory.text for memory in brain.memories()] == ["Bees: Two hives"]


def test_replies_lose_the_sentences_that_repeat_it_in_any_conversation(brain, held):
    doctor = memory_of(brain.observe(DOCTOR, conversation="one", save=True))
    brain.observe(
        "You see Dr Quillfeather for migraines. Anything else?",
        role="assistant",
        conversation="one",
    )
    brain.observe("Tides follow the moon. Ask Quillfeather.", role="assistant", conversation="two")

    brain.forget(doctor.id)

    assert NAME not in held()
    assert said(brain) == ["[forgotten] Anything else?", "Tides follow the moon. [forgotten]"]
    assert brain.search("ocean and lunar gravity")[0].text.startswith("Tides")


def test_a_persons_other_turns_lose_only_the_name_and_only_in_that_conversation(brain):
    doctor = memory_of(brain.observe(DOCTOR, conversation="one", save=True))
    brain.observe("Is Quillfeather open today?", conversation="one", save=False)
    brain.observe("How do you spell Quillfeather?", conversation="two", save=False)
    brain.observe(DOCTOR, conversation="two", save=False)

    brain.forget(doctor.id)

    assert said(brain) == ["Is [forgotten] open today?", "How do you spell Quillfeather?"]


def test_a_reply_that_shares_only_a_number_is_left_alone(brain):
    cats = memory_of(brain.remember("I have 3 cats"))
    brain.observe("Bake it for 3 hours.", role="assistant")

    brain.forget(cats.id)

    assert said(brain) == ["Bake it for 3 hours."]


def test_a_chat_with_the_agent_keeps_no_copy(store, brain, held):
    agent = Agent(brain, web=False)
    agent.send(f"Remember that {DOCTOR}.")
    agent.send("Who do I see for migraines?")
    Agent(brain, web=False).send("Who do I see for migraines?")
    store.telemetry.flush()
    [doctor] = brain.memories()

    brain.forget(doctor.id)

    assert NAME not in held()


def test_forgetting_a_conversation_spares_what_was_also_said_elsewhere(brain, held):
    brain.remember("I keep bees")
    for text in (DOCTOR, "I keep bees"):
        brain.observe(text, conversation="one", save=True)
    brain.observe("Noted, Quillfeather it is.", role="assistant", conversation="one")

    assert brain.forget(conversation="one") == 1

    assert NAME not in held()
    assert [(m.text, len(m.sources)) for m in brain.memories()] == [("I keep bees", 1)]


def test_a_key_goes_with_its_last_value(brain, held):
    brain.forget(memory_of(brain.remember("Tuesdays", key="quillfeather.day")).id)

    assert NAME not in held()


def test_a_second_import_does_not_bring_it_back(brain):
    brain.forget(memory_of(brain.remember(DOCTOR, idempotency_key="line 1")).id)

    brain.remember(DOCTOR, idempotency_key="line 1")

    assert said(brain) == []


def test_forgetting_hides_no_other_turn(brain):
    brain.observe("The ferry leaves from the north pier", at="2026-01-01", save=False)
    brain.forget(memory_of(brain.remember(DOCTOR, at="2026-01-02")).id)

    assert len(brain.search("ferry", as_of="2026-02-01")) == 1


def test_erasing_one_brain_leaves_the_others_and_the_empty_name_is_refused(store, held):
    store.brain("quillfeather's patient").remember(DOCTOR)
    store.brain("bob").remember("I keep bees")

    store.brain("quillfeather's patient").erase()
    store.brain("nobody").erase()
    with pytest.raises(InputError):
        store.brain("").erase()

    assert NAME not in held()
    assert store.brains() == ["bob"]
    assert store.brain("bob").search("bees")[0].text == "I keep bees"


def test_another_open_store_stops_finding_it_at_once(brain, location):
    doctor = memory_of(brain.remember(DOCTOR))
    with nowthen.open(location) as other:
        assert other.brain("default").search("Quillfeather")
        brain.forget(doctor.id)
        assert other.brain("default").search("Quillfeather") == []
        brain.erase()
        brain.remember("I keep bees")
        assert [hit.text for hit in other.brain("default").search("bees")] == ["I keep bees"]


def test_no_stale_copy_survives_where_rows_have_moved_between_pages(store, path):
    chance = random.Random(1)
    for _ in range(6):
        for name in ("kept", "erased"):
            keys = (f"{chance.random()}{name}{'x' * chance.randrange(200)}" for _ in range(50))
            store.brain(name).remember_many({"text": "on", "key": key} for key in keys)

    store.brain("erased").erase()

    assert set(re.findall("erased|kept", files_of(path))) == {"kept"}


def test_a_scrub_that_a_reader_holds_up_says_so_and_is_made_up_later(brain, path, monkeypatch):
    doctor = memory_of(brain.remember(DOCTOR))
    monkeypatch.setattr("nowthen.storage.database.PATIENCE", 0)
    with closing(sqlite3.connect(path, isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM sources").fetchall()
        with pytest.raises(StoreError, match="It is deleted, but old copies may remain"):
            brain.forget(doctor.id)
    with pytest.raises(NotFoundError):
        brain.get(doctor.id)

    nowthen.open(path).close()

    assert NAME not in files_of(path)


def test_a_crash_between_deleting_and_scrubbing_is_made_up_on_opening(brain, path, monkeypatch):
    doctor = memory_of(brain.remember(DOCTOR))
    with monkeypatch.context() as patch:
        patch.setattr(Sqlite, "scrub", lambda self, patience: None)
        brain.forget(doctor.id)
    assert NAME in files_of(path)

    nowthen.open(path).close()

    assert NAME not in files_of(path)


def test_only_the_owner_can_read_a_new_stores_files(brain, path):
    brain.remember(DOCTOR)

    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in path.parent.iterdir()}

    assert modes == dict.fromkeys(["memory.db", "memory.db-wal", "memory.db-shm"], 0o600)
