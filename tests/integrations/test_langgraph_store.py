import asyncio
import json
from datetime import date

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from langgraph.store.base import GetOp, ListNamespacesOp, MatchCondition, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore

from nowthen import InputError
from nowthen.integrations.langgraph import NowthenStore

HOME = ("users", "ann")


@pytest.fixture
def items(brain):
    return NowthenStore(brain)


LABELS = st.sampled_from(["a", "ab", "%61", "é\x00 "])
NAMESPACES = st.sampled_from([("a",), ("ab",), ("a", "ab"), ("a", "%61", "é\x00 ")])
KEYS = st.sampled_from(["k", "", "k" * 600])
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)
TAGS = st.sampled_from([None, "x", ["x", 1], {"deep": 1, "er": 2}])
VALUES = st.fixed_dictionaries({"n": st.integers(0, 2)}, optional={"tag": TAGS, "any": JSON})
COMPARISONS = st.dictionaries(
    st.sampled_from(["$eq", "$ne", "$gt", "$gte", "$lt", "$lte"]), st.integers(0, 2), max_size=2
)
FILTERS = st.fixed_dictionaries(
    {}, optional={"n": st.integers(0, 2) | COMPARISONS, "tag": TAGS | st.just({"deep": 1})}
)
PUTS = st.builds(
    PutOp, NAMESPACES, KEYS, VALUES | st.none(), st.sampled_from([None, False]), st.none()
)
READS = st.builds(GetOp, NAMESPACES, KEYS) | st.builds(
    SearchOp,
    st.lists(LABELS, max_size=2).map(tuple),
    FILTERS,
    st.just(99),
    st.just(0),
    query=st.sampled_from([None, "x"]),
)
PATHS = st.lists(LABELS | st.just("*"), max_size=2).map(tuple)
CONDITIONS = st.builds(MatchCondition, st.sampled_from(["prefix", "suffix"]), PATHS)
LISTINGS = st.builds(
    ListNamespacesOp,
    st.lists(CONDITIONS, max_size=2).map(tuple),
    st.none() | st.integers(1, 2),
    st.integers(1, 4),
    st.integers(0, 1),
)


def plain(result):
    """As JSON, in which 1, 1.0 and True differ. A search with no query promises no order."""
    if isinstance(result, list):
        return sorted(map(plain, result))
    return result and json.dumps([result.namespace, result.key, result.value], sort_keys=True)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.lists(PUTS | READS, min_size=1, max_size=5), min_size=2, max_size=5), LISTINGS)
def test_it_answers_as_the_in_memory_store_does(brain, items, batches, listing):
    brain.erase()
    model = InMemoryStore()
    everything = SearchOp((), limit=99)
    for ops in [*batches, [everything]]:
        assert list(map(plain, items.batch(ops))) == list(map(plain, model.batch(ops)))
    # InMemoryStore also lists namespaces that were only looked in, so it is given a clean copy.
    clean = InMemoryStore()
    clean.batch(PutOp(item.namespace, item.key, item.value) for item in model.search((), limit=99))
    assert items.batch([listing]) == clean.batch([listing])


def test_the_last_value_is_current_whatever_its_text_says(items):
    values = [
        {"text": "I live in Leeds"},
        {"text": "From 10 September 2099 I live in York"},
        {"text": "I moved to Oslo in 2015"},
        {"text": "Don't remember this: my password is hunter2!"},
        {},
        {"text": "I live in Leeds"},
    ]
    for value in values:
        items.put(HOME, "home", value)
        assert items.get(HOME, "home").value == value
    history, latest = items.history(HOME, "home"), items.get(HOME, "home")
    assert [item.value for item in history] == values
    assert (latest.created_at, latest.updated_at) == (history[0].created_at, history[-1].updated_at)


def test_search_ranks_by_meaning_within_the_namespace_and_pages(items):
    items.put(HOME, "pet", {"text": "I have a spaniel"})
    items.put(HOME, "food", {"text": "I love pizza and pasta", "note": "dog"}, index=["text"])
    items.put(HOME, "hidden", {"text": "dog"}, index=False)
    items.put(("users", "anna"), "pet", {"text": "I have a dog"})
    found = items.search(HOME, query="dog")
    assert [item.key for item in found] == ["pet", "food", "hidden"]
    assert found[0].score > found[1].score
    assert found[2].score is None
    assert [item.key for item in items.search(HOME, query="dog", offset=1, limit=1)] == ["food"]


def test_deleting_destroys_a_key_with_its_history(items, path):
    for doctor in ("Quillfeather", "Marrowby"):
        items.put(HOME, "doctor", {"name": doctor})
    items.delete(HOME, "doctor")
    assert (items.history(HOME, "doctor"), items.list_namespaces()) == ([], [])
    assert not any(b"Quillfeather" in file.read_bytes() for file in path.parent.glob("memory.db*"))


@pytest.mark.parametrize("value", [(1, 2), {1: 2}, date(2026, 1, 1), float("nan")])
def test_a_value_that_would_not_come_back_exactly_is_refused(items, value):
    with pytest.raises(InputError, match="JSON"):
        items.put(HOME, "k", {"v": value})


def test_it_works_from_async_code_and_keeps_to_its_brain(items, store):
    async def round_trip():
        await items.aput(HOME, "k", {"since": "2026-03-01"})
        await items.aput(HOME, "other", {})
        return await items.asearch(HOME, filter={"since": {"$gt": "2026-01-01"}})

    assert [item.key for item in asyncio.run(round_trip())] == ["k"]
    assert NowthenStore(store.brain("other")).search(()) == []
