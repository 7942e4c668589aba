import pytest

import nowthen

OLD = "2020-01-01"


@pytest.fixture
def aged(brain):
    brain.remember("I ate at Quillfeather", key="lunch", kind="episodic", at=OLD)
    brain.remember("I keep bees", key="bees", kind="fact", at=OLD)
    brain.observe("Hello Zanzibar", role="assistant", at=OLD)
    brain.goals.complete(brain.goals.add("Read Ulysses", at=OLD).id, at="2020-02-01")
    # These stay.
    brain.pin(brain.remember("I am left-handed", key="hand", at=OLD).changes[0].memory.id)
    brain.goals.update(brain.goals.add("Learn Welsh", at=OLD).id, note="lesson 3", at=OLD)
    brain.remember("My lease ends on 1 May 2090", key="lease", at=OLD)
    for day in OLD, None:
        brain.remember("I play the oboe", key="oboe", kind="fact", at=day)
    return brain


def everything(brain):
    return [memory.text for memory in brain.memories(status="all")]


def test_retention_is_off_by_default(aged):
    before = everything(aged)
    assert aged.expire().cutoff is None and everything(aged) == before


def test_a_dry_run_shows_what_the_real_one_destroys(aged, path, monkeypatch):
    before, planned = everything(aged), aged.expire(365, dry_run=True)
    assert everything(aged) == before
    assert (len(planned.memories), planned.turns) == (4, 1)
    monkeypatch.setenv("NOWTHEN_RETENTION_DAYS", "365")
    assert [m.id for m in aged.expire().memories] == [m.id for m in planned.memories]
    assert everything(aged) == before[4:]
    stored = b"".join(file.read_bytes().lower() for file in path.parent.glob("memory.db*"))
    assert not any(word in stored for word in (b"quillf", b"zanzibar", b"ulyss"))


def test_one_kind_can_expire_alone(aged):
    expiry = aged.expire(365, kind="episodic")
    assert ([memory.text for memory in expiry.memories], expiry.turns) == (
        ["I ate at Quillfeather"],
        0,
    )
    assert "Hello Zanzibar" in [source.text for source in aged.sources()]


@pytest.mark.parametrize("days", [0, -1, True, "30", 10**9])
def test_a_senseless_age_is_refused(brain, days):
    with pytest.raises(nowthen.InputError, match="Nothing was destroyed"):
        brain.expire(days)
