from datetime import date

import pytest

import nowthen


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": " \n"}, "text is empty"),
        ({"text": None}, "must be a string"),
        ({"text": "a\x00b"}, "NUL character at position 1"),
        ({"text": "a\ud800"}, "lone surrogate"),
        ({"text": "x" * 2_000_001}, "the limit is 2,000,000"),
        ({"at": "banana"}, "'banana' is not a date"),
        ({"at": "2026-02-30"}, "is not a date"),
        ({"at": "03/04/2026"}, "the day or the month first"),
        ({"at": 1700000000}, "must be a datetime"),
        ({"at": date.max}, "the year 9999"),
        ({"kind": "rumour"}, "kind must be one of"),
        ({"role": "boss"}, "role must be one of"),
        ({"scope": ""}, "scope is empty"),
        ({"metadata": {"n": float("nan")}}, "plain JSON"),
        ({"metadata": {"n": "\ud800"}}, "plain JSON"),
        ({"metadata": ["a"]}, "must be a mapping"),
    ],
)
def test_a_bad_write_names_the_cause_and_changes_nothing(store, brain, arguments, cause):
    with pytest.raises(nowthen.InputError, match=cause):
        brain.remember(**{"text": "I keep bees.", **arguments})

    assert store.brains() == []


def test_one_bad_message_stops_a_batch_before_any_is_written(brain):
    with pytest.raises(nowthen.InputError, match="Message 2: Unknown field 'content'"):
        brain.observe_many([{"text": "I keep bees."}, {"content": "hello"}])

    assert not list(brain.sources())


def test_as_of_reads_a_month_and_refuses_nonsense(brain):
    brain.remember("I keep bees.", at="2025-02-20")

    assert len(list(brain.memories(as_of="Feb 2025"))) == 1
    assert not list(brain.memories(as_of="2025-01"))
    with pytest.raises(nowthen.InputError, match="as_of: 'banana'"):
        brain.memories(as_of="banana")
    with pytest.raises(nowthen.InputError, match="ends before it starts"):
        brain.search("bees", as_of="from March 2025 to January 2025")
    with pytest.raises(nowthen.InputError, match="ends before it starts"):
        brain.recall("What did I keep between March 2025 and January 2025?")


@pytest.mark.parametrize("method", ["get", "history", "pin", "undo", "forget"])
def test_an_id_from_another_brain_is_unknown(store, brain, method):
    [change] = store.brain("other").remember("I keep bees.").changes

    with pytest.raises(nowthen.NotFoundError, match=change.memory.id):
        getattr(brain, method)(change.memory.id)

    assert store.brains() == ["other"]


def test_an_empty_brain_name_and_a_closed_store_are_refused(store, brain):
    with pytest.raises(nowthen.InputError, match="name is empty"):
        store.brain("")
    store.close()
    with pytest.raises(nowthen.StoreError, match="closed"):
        brain.search("bees")
