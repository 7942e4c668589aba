import random
import resource
import time
from itertools import count

import pytest
from sqlalchemy import event, func, select

import nowthen
from nowthen.errors import StoreError
from nowthen.storage import schema
from nowthen.store import shared
from tests.storage.processes import Child

pytestmark = pytest.mark.usefixtures("warm")
KILLS = 50


def write_pairs(report, location, life):
    """Each write changes two keys together, so half of one would show."""
    brain = nowthen.open(location).brain()
    for step in count():
        text = f"life{life}step{step}"
        brain.remember_many({"text": text, "key": key} for key in ("left", "right"))
        report(text)


def assert_sound(store):
    """Each of these writes makes one row in each table, and a value has one end."""
    with shared(store).database.transaction() as connection:
        tables = schema.sources, schema.entries, schema.claims, schema.memories
        sizes = {connection.scalar(select(func.count()).select_from(table)) for table in tables}
        assert sizes == {connection.exec_driver_sql("SELECT count(*) FROM words").scalar()}
        if connection.dialect.name == "sqlite":
            assert connection.exec_driver_sql("PRAGMA integrity_check").scalar() == "ok"


def test_fifty_kills_lose_no_acknowledged_write_and_leave_no_half_of_one(store, location):
    chance, brain, acknowledged = random.Random(8), store.brain(), set()
    for life in range(KILLS):
        writer = Child(write_pairs, location, life)
        acknowledged.add(writer.next())
        time.sleep(chance.uniform(0, 0.04))
        acknowledged.update(writer.kill())

        with nowthen.open(location) as reopened:
            left, right = reopened.brain().memories()
        assert left.text == right.text

    kept = list(brain.memories(status="all"))
    left, right = ({m.text for m in kept if m.key == key} for key in ("left", "right"))
    assert acknowledged <= left == right
    assert_sound(store)


def test_a_kill_before_any_statement_of_a_forget_leaves_all_of_it_or_none(store, location):
    brain = store.brain()
    written = brain.remember("I see Dr Quillfeather for migraines. I keep bees.")
    brain.observe("You see Dr Quillfeather. Noted.", role="assistant")
    before = [source.text for source in brain.sources()]

    def forget(report, fatal):
        opened, writes = nowthen.open(location), count()

        @event.listens_for(shared(opened).database.backend.engine, "before_cursor_execute")
        def stall(connection, cursor, statement, *_):
            if statement.startswith(("UPDATE", "DELETE", "INSERT")) and next(writes) == fatal:
                report("stalled")
                time.sleep(300)

        opened.brain().forget(written.changes[0].memory.id)
        report("done")

    for fatal in count():
        child = Child(forget, fatal)
        child.next(), child.kill()
        if (now := [source.text for source in brain.sources()]) != before:
            break
        assert len(list(brain.memories())) == 2

    assert fatal > 5
    assert now == ["[forgotten] I keep bees.", "[forgotten] Noted."]
    assert [memory.text for memory in brain.memories()] == ["I keep bees."]


def test_a_full_disk_fails_the_write_loses_nothing_and_can_be_cleared(path):
    nowthen.open(path).close()

    def fill(report):
        brain = nowthen.open(path).brain()
        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, most))
        with pytest.raises(StoreError, match=r"Nothing was changed.*disk"):
            for number in range(1000):
                brain.remember(f"note {number}", key=f"key {number}")
                report(f"note {number}")
        assert len(list(brain.memories())) == number
        resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
        brain.remember("room again", key="last")
        report("room again")

    acknowledged = Child(fill).reports()

    with nowthen.open(path) as store:
        assert [memory.text for memory in store.brain().memories()] == acknowledged
        assert len(acknowledged) > 2
        assert_sound(store)


@pytest.mark.only("sqlite")
def test_a_store_that_cannot_grow_says_that_the_disk_is_full(store, brain):
    with shared(store).database.transaction() as connection:
        connection.exec_driver_sql("PRAGMA max_page_count = 1")  # As many as it has, and no more.

    with pytest.raises(StoreError, match=r"the disk is full\. Nothing was changed"):
        brain.remember("long " * 10_000, key="essay")

    assert store.brains() == []
