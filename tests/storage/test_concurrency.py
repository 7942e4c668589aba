import threading
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import pytest

import nowthen
from nowthen.brain import workings
from nowthen.models.encoder import Encoder
from nowthen.reading.judging import Judge
from nowthen.storage import reads
from nowthen.store import shared
from tests.storage.processes import Child, together

pytestmark = pytest.mark.usefixtures("warm")
WRITERS, READERS, EACH = 8, 2, 6


def in_threads(work, items):
    gate = threading.Barrier(len(items))
    with ThreadPoolExecutor(len(items)) as pool:
        return list(pool.map(lambda item: (gate.wait(), work(item))[1], items))


def test_eight_writing_processes_beside_readers_lose_nothing(store, location):
    brain = store.brain()
    assert brain.search("anything") == []

    def work(report, number):
        theirs = nowthen.open(location).brain()
        if number < WRITERS:
            theirs.remember("I play the oboe")
            for step in range(EACH):
                text = f"writer{number}step{step}"
                theirs.remember_many([{"text": text, "key": text}, {"text": text, "key": "last"}])
                report(text)
        else:
            for _ in range(5 * EACH):
                theirs.search("writer0step0")
                keyed = [memory for memory in theirs.memories(status="all") if memory.key]
                assert len(keyed) == 2 * sum(memory.key == "last" for memory in keyed)

    written = {text for reports in together(WRITERS + READERS, work) for text in reports}

    current = {memory.key: memory for memory in brain.memories()}
    assert len(written) == WRITERS * EACH and len(list(brain.memories())) == len(written) + 2
    assert current.keys() == {*written, "last", None}
    assert len(current[None].sources) == WRITERS
    assert {memory.text for memory in brain.history(current["last"].id)} == written
    assert brain.search("writer7step5")[0].text == "writer7step5"


def test_sixteen_threads_that_save_one_thing_make_one_memory(brain):
    in_threads(brain.remember, ["I play the oboe"] * 16)

    assert [len(memory.sources) for memory in brain.memories()] == [16]


def test_threads_that_race_for_a_key_leave_one_current_value(brain):
    in_threads(lambda text: brain.remember(text, key="editor"), ["Helix", "Zed"])

    assert sorted(m.status for m in brain.memories(status="all")) == ["current", "replaced"]


def test_processes_that_race_with_one_idempotency_key_write_once(store, location):
    def work(report, number):
        report(nowthen.open(location).brain().remember("on", idempotency_key="once").source_id)

    reports = together(4, work)

    [source] = store.brain().sources()
    assert reports == [[source.id]] * 4


def test_a_write_that_must_look_again_makes_no_other_writer_do_so(brain, monkeypatch):
    judge, interruptions = Judge.judge, ["Helix"]

    def interrupted(self, neighbours):
        while interruptions:
            brain.remember(interruptions.pop(), key="editor")
        return judge(self, neighbours)

    monkeypatch.setattr(Judge, "judge", interrupted)
    brain.remember("I keep bees")

    with workings(brain).viewing() as view:
        assert view.ledger.revision == len(list(brain.sources())) == 2


def test_processes_that_forget_at_once_all_succeed(store, location):
    notes = ({"text": f"secret{number}", "key": f"key{number}"} for number in range(4))
    ids = [write.changes[0].memory.id for write in store.brain().remember_many(notes)]

    def work(report, number):
        report(nowthen.open(location).brain().forget(ids[number]))

    assert together(4, work) == [[1]] * 4
    assert list(store.brain().sources()) == []


def test_first_starts_at_once_migrate_once(location):
    def work(report, number):
        nowthen.open(location).brain().remember("here", key=f"process {number}")

    together(6, work)

    with nowthen.open(location) as store:
        assert len(list(store.brain().memories())) == 6


def test_an_import_beside_a_reader_and_the_cli_meets_no_lock_and_can_be_killed(
    brain, location, cli
):
    def import_notes(report):
        theirs = nowthen.open(location).brain("default")
        for batch in count():
            numbers = [(batch * 100 + n) % 500 for n in range(100)]
            theirs.remember_many({"text": f"note {n}", "key": f"note {n}"} for n in numbers)
            report(batch)

    importer = Child(import_notes)
    with ThreadPoolExecutor(1) as pool:
        command = pool.submit(cli, "remember", "I keep bees")
        for _ in range(5):
            importer.next()
            assert brain.search("note 7")
        importer.kill()
        command.result()

    with nowthen.open(location) as reopened:
        assert len(list(reopened.brain("default").memories())) == 501


def test_no_transaction_spans_a_model_call(store, brain, monkeypatch):
    engine, states, open_during = shared(store).database.backend.engine, Encoder.states, []

    def watched(self, *arguments, **options):
        open_during.append(engine.pool.checkedout())
        return states(self, *arguments, **options)

    monkeypatch.setattr(Encoder, "states", watched)
    first = brain.observe("I live in Leeds. I keep bees.", conversation="one", save=True)
    brain.observe("I live in York now", conversation="one", save=True)
    brain.recall("Where do I live?"), brain.search("bees", rerank=True)
    brain.briefing("bees"), brain.profile()
    brain.forget(brain.edit(first.changes[-1].memory.id, "I keep wasps").id)

    assert set(open_during) == {0}


def test_a_read_sees_one_snapshot_and_holds_up_no_write(brain):
    brain.remember("Helix", key="editor")

    with workings(brain).viewing() as view:
        brain.remember("Zed", key="editor")
        seen = [claim.text for claim in reads.under_key(view.ledger, "global", "editor")]

    assert seen == ["Helix"]
    assert brain.get(key="editor").text == "Zed"


def test_a_store_that_was_opened_before_a_fork_works_on_both_sides(brain):
    brain.remember("before", key="before")

    together(2, lambda report, number: brain.remember("child", key=f"child {number}"))
    brain.remember("after", key="after")

    assert len(list(brain.memories())) == 4
