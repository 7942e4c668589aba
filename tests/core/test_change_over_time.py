from datetime import UTC, date, datetime

import pytest

import nowthen


def texts(items):
    return [item.text for item in items]


@pytest.fixture
def cars(brain):
    brain.observe("I drive a Camry", at="2026-03-01")
    brain.observe("I switched to a Tesla", at="2026-03-22", source="chat 41")
    return brain


def test_a_change_replaces_the_old_memory_and_says_so(brain):
    brain.observe("I drive a Camry", at="2026-03-01")
    [change] = brain.observe("I switched to a Tesla", at="2026-03-22").changes

    assert (change.action, change.previous.text) == ("replaced", "I drive a Camry")
    assert texts(brain.memories()) == ["I switched to a Tesla"]
    camry, tesla = brain.history(change.memory.id)
    assert (camry.status, camry.valid_to) == ("replaced", tesla.valid_from)


def test_recall_gives_the_current_value_with_its_source_and_date(cars):
    found = cars.recall("What do I drive?")

    assert (found.status, texts(found.hits)) == ("found", ["I switched to a Tesla"])
    assert found.hits[0].source == "chat 41"
    assert "2026-03-22" in found.prompt and "chat 41" in found.prompt
    assert "Camry" not in found.prompt


@pytest.mark.parametrize(
    "question",
    [
        "What did I drive in early March?",
        "What did I drive on 10 March 2026?",
        "What car did I drive before?",
        "What did I use to drive?",
        "What did I drive before the Tesla?",
    ],
)
def test_a_question_about_the_past_gives_the_past_value_marked_as_such(cars, question):
    found = cars.recall(question, at="2026-06-01")

    assert (found.hits[0].text, found.hits[0].status) == ("I drive a Camry", "replaced")
    assert "past: true from 2026-03-01 until 2026-03-22" in found.prompt


def test_a_time_before_anything_was_known_is_unknown(cars):
    assert cars.recall("What did I drive in 2019?").status == "unknown"


def test_a_bare_date_ends_the_day_on_a_read(cars):
    assert texts(cars.memories(as_of="2026-03-21")) == ["I drive a Camry"]
    assert texts(cars.memories(as_of=date(2026, 3, 22))) == ["I switched to a Tesla"]
    assert texts(cars.search("car", as_of="2026-03-10")) == ["I drive a Camry"]


def test_search_finds_past_memories_after_current_ones(cars):
    assert {hit.text: hit.status for hit in cars.search("my car")} == {
        "I switched to a Tesla": "current",
        "I drive a Camry": "replaced",
    }


def test_a_reversed_liking_keeps_both_sides(brain):
    brain.observe("I love olives.", at="2026-01-05")
    brain.observe("I can't stand olives now.", at="2026-04-05")

    assert texts(brain.recall("Do I like olives?").hits) == ["I can't stand olives now."]
    assert texts(brain.memories(status="replaced")) == ["I love olives."]


@pytest.mark.parametrize("order", [1, -1])
def test_dates_decide_what_is_current_and_arrival_does_not(brain, order):
    said = [
        ("I'm assigned to Project Heron.", "2026-03-02"),
        ("I've been moved to Project Otter.", "2026-05-09"),
    ]
    for text, day in said[::order]:
        brain.observe(text, at=day)

    assert texts(brain.recall("Which project am I on?").hits) == [said[1][0]]
    assert texts(brain.recall("Which project am I on?", as_of="2026-04-01").hits) == [said[0][0]]


def test_a_change_ends_only_its_own_subjects_fact(brain):
    for text in ("Heron uses Redis.", "Otter uses Redis.", "I speak Polish."):
        brain.remember(text, at="2026-01-01")
    for text in ("Heron replaced Redis with Valkey.", "I speak Welsh too."):
        brain.remember(text, at="2026-02-01")

    assert texts(brain.memories(status="replaced")) == ["Heron uses Redis."]
    assert len(brain.recall("Which languages do I speak?").hits) == 2


def test_a_relative_date_counts_from_when_it_was_said(brain):
    [change] = brain.observe("I adopted a greyhound yesterday.", at="2022-03-10").changes

    assert change.memory.event_from == datetime(2022, 3, 9, tzinfo=UTC)
    assert brain.recall("What did I adopt on 9 March 2022?").status == "found"


def test_a_correction_retracts_and_holds_for_the_past_too(brain):
    brain.observe("My blood type is B.", at="2026-05-01")
    [change] = brain.observe("That was a mistake, it has always been O.", at="2026-05-20").changes

    assert (change.action, change.previous.status) == ("retracted", "retracted")
    found = brain.recall("What was my blood type last week?", at="2026-05-20")
    assert texts(found.hits) == [change.memory.text]


def test_going_back_to_an_earlier_value_is_a_new_memory(brain):
    for town, day in (("Leeds", "2024-01-01"), ("Leeds", "2026-01-01"), ("York", "2025-01-01")):
        brain.observe(f"I live in {town}.", at=day)

    [current] = brain.memories()
    assert [m.valid_from.year for m in brain.history(current.id)] == [2024, 2025, 2026]


def test_a_change_announced_ahead_waits_for_its_day(brain):
    brain.remember("Pylon is hosted on Heroku.", at="2026-01-01")
    brain.remember("From 1 June, Pylon will be hosted on Render.", at="2026-04-10")

    def answer(day):
        return texts(brain.recall("Where is Pylon hosted?", at=day).hits)

    assert answer("2026-05-31") == ["Pylon is hosted on Heroku."]
    assert answer("2026-06-01") == ["From 1 June, Pylon will be hosted on Render."]
    assert len(list(brain.memories(status="upcoming", as_of="2026-05-01"))) == 1


def test_a_recent_change_wins_though_it_is_dated_before_the_last_mention(brain):
    brain.observe("I live in Leeds.")
    brain.observe("I moved to York last week.")

    assert texts(brain.memories()) == ["I moved to York last week."]


def test_an_undated_document_never_displaces_a_dated_claim(brain):
    brain.remember("Pylon runs on port 9000.", at="2025-01-01")
    brain.remember("Pylon runs on port 8000.", undated=True)

    assert texts(brain.memories()) == ["Pylon runs on port 9000."]


def test_times_without_a_zone_are_in_the_stores_zone(tmp_path):
    with nowthen.open(tmp_path / "tokyo.db", timezone="Asia/Tokyo") as store:
        [change] = store.brain("a").remember("I keep bees.", at="2026-03-01").changes

    assert change.memory.valid_from == datetime(2026, 2, 28, 15, tzinfo=UTC)
    assert change.memory.valid_from.isoformat() == "2026-03-01T00:00:00+09:00"


def test_a_third_value_ends_the_second_as_well_as_rivalling_the_first(brain):
    for year, text in enumerate(
        ("I live in Leeds.", "I moved to York.", "I live in Hull now."), 2024
    ):
        brain.observe(text, at=f"{year}-01-01")

    assert texts(brain.memories()) == ["I live in Hull now."]
