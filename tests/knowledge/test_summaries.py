import pytest

import nowthen
from tests.model_server import fails


def texts(items):
    return [item.text for item in items]


def test_a_briefing_is_three_memories_whose_parts_add_up(brain):
    for number in range(5):
        brain.remember(f"Locker {number} holds a tent", key=f"locker {number}")
    briefing = brain.briefing()
    assert len(briefing.hits) == 3
    for hit in briefing.hits:
        assert hit.parts.keys() == {"match", "importance", "confidence", "recency"}
        assert hit.score == pytest.approx(sum(hit.parts.values()))
        assert hit.text in briefing.prompt


def test_the_topic_outweighs_recency(brain):
    brain.remember("Heron uses Redis", key="cache", kind="fact", at="2026-01-01")
    brain.remember("I drive a Camry", key="car", kind="fact", at="2026-06-01")
    assert texts(brain.briefing(limit=1, at="2026-06-02").hits) == ["I drive a Camry"]
    assert texts(brain.briefing("redis?", limit=1, at="2026-06-02").hits) == ["Heron uses Redis"]


def test_summaries_hold_only_what_is_current_in_their_scope(brain):
    brain.remember("I drive a Camry", key="car", at="2026-01-01", kind="fact")
    brain.remember("I drive a Tesla", key="car", at="2026-02-01", kind="fact")
    brain.remember("I drive a Rivian", key="car", at="2026-09-01", kind="fact")
    brain.remember("I drive a van", key="car", at="2026-01-01", kind="fact", scope="task:1")
    for scope, car in (None, "I drive a Tesla"), ("task:1", "I drive a van"):
        assert texts(brain.briefing("Camry", at="2026-03-01", scope=scope).hits) == [car]
        assert texts(brain.profile(at="2026-03-01", scope=scope).lines) == [car]


def test_an_old_lunch_fades_but_a_name_and_a_pin_do_not(brain):
    lunch = "I had a burrito for lunch."
    brain.remember(lunch, key="lunch", kind="episodic", at="2015-01-01")
    brain.remember("My name is Alice.", key="name", at="2015-01-01")
    gig = brain.remember("I saw Björk play.", key="gig", kind="episodic", at="2015-01-01")
    brain.pin(gig.changes[0].memory.id)
    kept = {"My name is Alice.", "I saw Björk play."}
    assert set(texts(brain.briefing("lunch").hits)) == kept
    assert {brain.get(line.memory_id).text for line in brain.profile().lines} == kept
    assert lunch in brain.profile(at="2015-01-02").text
    assert lunch in texts(brain.recall("What did I have for lunch?").hits)


def test_a_profile_is_grouped_short_and_cited(brain):
    tea = brain.remember("I like tea", key="tea", kind="preference", source="chat 4")
    brain.goals.add("Learn Welsh")
    brain.remember_many({"text": f"Gig {n}", "key": f"{n}", "kind": "episodic"} for n in range(9))
    profile = brain.profile()
    assert profile.text.startswith(
        "Preferences\n- I like tea [1]\n\nGoals\n- Goal: Learn Welsh [2]"
    )
    assert [line.group for line in profile.lines[2:]] == ["Events"] * 3
    assert profile.lines[0].sources[0].id == profile.sources[0].id == tea.source_id


@pytest.fixture
def advised(brain, path, model_server):
    brain.remember("I like green tea", key="tea", kind="preference")
    brain.goals.add("Learn Welsh")
    with nowthen.open(path, llm=model_server.endpoint) as store:
        yield store.brain()


def test_prose_keeps_only_what_its_citations_bear_out(advised, model_server):
    sentences = [
        ("The user likes green tea. [2]", [1]),
        ("The user likes green tea from Kyoto.", [1]),
        ("The user does not like green tea.", [1]),
        ("The user keeps bees.", [2]),
        ("The user is learning Welsh.", [7]),
        ("The user is learning Welsh.", []),
    ]
    model_server.script({"sentences": [{"text": t, "cites": c} for t, c in sentences]})
    profile = advised.profile(prose=True)
    assert profile.prose and "5" in profile.warnings[0]
    assert profile.text == "The user likes green tea. [1]\n\nGoals\n- Goal: Learn Welsh [2]"


def test_when_the_llm_fails_the_profile_is_a_list_and_says_so(advised, model_server):
    model_server.script(then=fails(400))
    profile = advised.profile(prose=True)
    assert not profile.prose and profile.warnings and profile.text == advised.profile().text


def test_prose_without_an_llm_says_what_to_set(brain):
    with pytest.raises(nowthen.InputError, match="LLM"):
        brain.profile(prose=True)
