import pytest

import nowthen
from nowthen.reading import judging


def texts(items):
    return [item.text for item in items]


@pytest.fixture
def moved(brain):
    brain.observe("I live in Leeds.", at="2026-01-01")
    [change] = brain.observe("I moved to York.", at="2026-02-01").changes
    return change


@pytest.fixture
def doubted(brain, monkeypatch):
    """Two memories in conflict, from a reader that is never sure enough to retire one."""
    monkeypatch.setattr(judging, "ENDS", 1.1)
    brain.observe("I live in Leeds.", at="2026-01-01")
    brain.observe("I moved to York.", at="2026-02-01")
    return list(brain.memories())


def test_an_edit_retracts_the_old_wording_and_keeps_its_place_in_time(brain, moved):
    brain.pin(moved.memory.id)

    edited = brain.edit(moved.memory.id, "I moved to Yarm.")

    assert (edited.valid_from, edited.pinned) == (moved.memory.valid_from, True)
    assert texts(brain.memories()) == ["I moved to Yarm."]
    assert {m.text: m.status for m in brain.history(edited.id)} == {
        "I live in Leeds.": "replaced",
        "I moved to York.": "retracted",
        "I moved to Yarm.": "current",
    }


def test_editing_a_past_memory_leaves_it_past(brain, moved):
    assert brain.edit(moved.previous.id, "I live in Leek.").status == "replaced"
    assert texts(brain.memories(as_of="2026-01-15")) == ["I live in Leek."]


def test_editing_a_keyed_memory_changes_the_keys_value(brain):
    [change] = brain.remember("tabs", key="indent").changes
    brain.edit(change.memory.id, "spaces")

    assert brain.get(key="indent").text == "spaces"
    assert texts(brain.memories()) == ["spaces"]


@pytest.mark.parametrize("side", ["memory", "previous"])
def test_a_replacement_can_be_undone_from_either_side(brain, moved, side):
    brain.undo(getattr(moved, side).id)

    assert texts(brain.memories()) == ["I live in Leeds.", "I moved to York."]
    with pytest.raises(nowthen.InputError, match="no link"):
        brain.undo(moved.memory.id)


def test_a_merge_can_be_undone(brain):
    brain.observe("I keep bees.")
    [change] = brain.observe("I keep bees.").changes
    brain.undo(change.memory.id)

    assert [len(memory.sources) for memory in brain.memories()] == [1, 1]


def test_doubt_keeps_both_and_recall_gives_the_newer_first(brain, doubted):
    leeds, york = doubted
    found = brain.recall("Where do I live?")

    assert (leeds.conflicts_with, york.conflicts_with) == ([york.id], [leeds.id])
    assert (found.status, texts(found.hits)) == ("conflict", [york.text, leeds.text])
    assert "2026-01-01" in found.prompt and "2026-02-01" in found.prompt


@pytest.mark.parametrize(
    ("keep", "statuses"),
    [(0, ["current", "retracted"]), (1, ["replaced", "current"]), (None, ["current", "current"])],
)
def test_a_conflict_can_be_settled_each_way(brain, doubted, keep, statuses):
    brain.settle(doubted[0].id, keep="both" if keep is None else doubted[keep].id)

    settled = [brain.get(memory.id) for memory in doubted]
    assert [(m.status, m.conflicts_with) for m in settled] == [(status, []) for status in statuses]
    assert brain.recall("Where do I live?").status == "found"


def test_what_a_forgotten_memory_replaced_stays_past(brain, moved):
    assert brain.forget(moved.memory.id) == 1

    assert [(m.text, m.status) for m in brain.memories(status="all")] == [
        ("I live in Leeds.", "replaced")
    ]
    assert brain.recall("Where do I live?").status == "unknown"
