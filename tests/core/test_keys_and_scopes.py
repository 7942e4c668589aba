from datetime import date, timedelta
from itertools import count, groupby

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import nowthen

names = (f"brain {number}" for number in count())


def test_a_keyed_text_is_never_split_and_the_latest_in_effect_is_current(brain):
    brain.remember("Use tabs. Wrap at 80.", key="style", at="2026-02-01")
    late = brain.remember("Use spaces.", key="style", at="2026-01-01")

    assert brain.get(key="style").text == "Use tabs. Wrap at 80."
    assert late.changes[0].memory.status == "replaced"


def test_a_key_is_not_touched_by_other_writes(brain):
    brain.remember("I live in Leeds.", key="home", at="2026-01-01")
    brain.remember("I moved to York.", at="2026-02-01")

    assert brain.get(key="home").status == "current"


@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(st.integers(0, 30), st.sampled_from("ABC"), min_size=1, max_size=6), st.data()
)
def test_the_order_in_which_keyed_values_arrive_changes_nothing(store, said, data):
    brain = store.brain(next(names))
    for day, value in data.draw(st.permutations(sorted(said.items()))):
        brain.remember(f"Plan {value}", key="plan", at=date(2026, 1, 1) + timedelta(days=day))

    stretches = [list(run) for _, run in groupby(sorted(said.items()), key=lambda item: item[1])]
    history = brain.history(brain.get(key="plan").id)
    assert [(m.text, m.valid_from.day, len(m.sources)) for m in history] == [
        (f"Plan {run[0][1]}", run[0][0] + 1, len(run)) for run in stretches
    ]
    assert [m.valid_to for m in history] == [*(m.valid_from for m in history[1:]), None]


@pytest.mark.parametrize("key", [None, "port"])
def test_the_narrower_scope_wins_and_retires_nothing_outside_it(brain, key):
    brain.remember("The dev server runs on port 3000.", key=key, at="2026-02-01")
    brain.remember("The dev server runs on port 4100.", key=key, at="2026-01-01", scope="task:1")

    def answers(scope):
        return [
            hit.text[-5:-1]
            for hit in brain.recall("Which port is the dev server on?", scope=scope).hits
        ]

    assert (answers(None), answers("task:1"), answers("task:2")) == (["3000"], ["4100"], ["3000"])
    assert len(list(brain.memories())) == 2


def test_a_scope_falls_back_to_the_global_key(brain):
    brain.remember("vim", key="editor")
    brain.remember("tabs", key="indent")
    brain.remember("spaces", key="indent", scope="task:1")

    assert brain.get(key="editor", scope="task:1").text == "vim"
    assert [memory.text for memory in brain.memories(scope="task:1")] == ["vim", "spaces"]
    with pytest.raises(nowthen.NotFoundError, match="'shell'"):
        brain.get(key="shell")


def test_all_means_all(store, brain):
    brain.remember_many({"text": f"Box {n}", "key": f"box {n}"} for n in range(1250))

    assert sum(1 for _ in brain.memories()) == sum(1 for _ in brain.sources()) == 1250
    brain.erase()
    assert (list(brain.memories(status="all")), store.brains()) == ([], [])
