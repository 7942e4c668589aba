from datetime import date

import pytest

import nowthen


def texts(goals):
    return [goal.text for goal in goals]


def test_a_goal_keeps_its_id_dates_and_history(brain):
    goal = brain.goals.add("Run a marathon", due="2026-10-01", at="2026-01-05")
    brain.goals.update(goal.id, note="ran 10 km", at="2026-03-01")
    brain.goals.update("the marathon", "Run a half marathon", due="June", at="2026-04-01")
    done = brain.goals.complete(goal.id, at="2026-06-20").goal
    assert (done.id, done.state, done.set_at.month, done.updated_at.month) == (
        goal.id,
        "completed",
        1,
        6,
    )
    assert [(s.text, s.state, s.due, s.note) for s in done.history] == [
        ("Run a marathon", "open", date(2026, 10, 1), None),
        ("Run a marathon", "open", date(2026, 10, 1), "ran 10 km"),
        ("Run a half marathon", "open", date(2026, 6, 30), "ran 10 km"),
        ("Run a half marathon", "completed", date(2026, 6, 30), None),
    ]
    assert brain.goals.list() == [] and brain.goals.list(state="completed") == [done]
    assert len(brain.history(goal.id)) == 4


@pytest.mark.parametrize(
    ("due", "day"),
    [("Friday", "2026-03-06"), ("2026-10", "2026-10-31"), ("2026-W40-4", "2026-10-01")],
)
def test_a_due_date_is_read_whole_and_looks_ahead(brain, due, day):
    assert str(brain.goals.add("Learn Welsh", due=due, at="2026-03-05").due) == day


def test_the_graph_holds_a_goal_and_nothing_of_its_date_or_note(brain):
    brain.goals.add("Run a marathon", due="2030-03-25")
    brain.goals.update("marathon", note="Up to 14 km with Ilka")
    assert [(r.predicate, r.object) for r in brain.relations()] == [("aims_to", "Run a marathon")]
    assert all(entity.name in "User Run a marathon" for entity in brain.entities())


def test_notes_and_chat_set_goals_too(brain):
    brain.remember("Learn Welsh", kind="goal")
    brain.observe("My goal is to run a marathon by June.", at="2026-01-05")
    assert [goal.due for goal in brain.goals.list()] == [None, date(2026, 6, 30)]


def test_setting_a_goal_twice_gives_one(brain):
    first = brain.goals.add("My goal is to learn Welsh.")
    again = brain.goals.add("learn welsh", due="2030-01-01")
    assert again.id == first.id and brain.goals.list() == [again]
    assert again.due == date(2030, 1, 1)


def test_an_ordinary_save_never_replaces_a_goal(brain):
    goal = brain.goals.add("Save 5,000 euros")
    brain.remember("I no longer save any euros.")
    brain.remember("Save 9,000 dollars", kind="goal")
    assert goal in brain.goals.list()


def test_saying_a_goal_again_does_not_undo_its_progress(brain):
    brain.remember("My goal is to run a marathon", kind="goal")
    goal = brain.goals.update("marathon", note="ran 10 km").goal
    brain.remember("My goal is to run a marathon", kind="goal")
    assert brain.goals.find(goal.id)[0].note == "ran 10 km"


@pytest.mark.parametrize(("close", "label"), [("complete", "Completed"), ("abandon", "Abandoned")])
def test_a_closed_goal_never_reads_as_open(brain, close, label):
    brain.remember("My goal is to run a marathon", kind="goal")
    closed = getattr(brain.goals, close)("marathon").goal
    assert [m.text for m in brain.memories()] == [f"{label} goal: run a marathon"]
    hits = brain.recall("What is my goal?").hits + brain.search("marathon goal")
    assert hits and all(hit.status == "replaced" or label in hit.text for hit in hits)
    assert brain.briefing("marathon").hits == brain.profile().lines == []
    assert "aims_to" not in [relation.predicate for relation in brain.relations()]
    edited = brain.edit(closed.history[-1].memory_id, "run an ultramarathon")
    assert edited.text == f"{label} goal: run an ultramarathon"


def test_a_closed_goal_changes_no_more_but_can_be_set_anew(brain):
    goal = brain.goals.add("Learn Welsh")
    done = brain.goals.complete(goal.id).goal
    assert brain.goals.complete(goal.id).goal == done
    with pytest.raises(nowthen.InputError, match="is completed"):
        brain.goals.abandon(goal.id)
    assert brain.goals.add("Learn Welsh").state == "open"
    assert texts(brain.goals.list()) == ["Learn Welsh"]


def test_saying_an_ended_goal_again_sets_a_new_one(brain):
    brain.remember("My goal is to run a marathon", kind="goal", at="2026-01-05")
    done = brain.goals.complete("marathon", at="2026-06-20").goal
    brain.remember("My goal is to run a marathon", kind="goal", at="2026-09-01")
    [new] = brain.goals.list()
    assert brain.goals.list(state="completed") == [done]
    assert new.id != done.id and len(new.history) == 1


GARDEN, COURSE, WELSH = "Redesign the garden", "Finish the online statistics course", "Learn Welsh"


def test_loose_words_find_the_goals_that_they_fit(brain):
    for text in GARDEN, COURSE, WELSH:
        brain.goals.add(text)
    expected = {
        "The garden one is finished, not the course": [GARDEN],
        "the garden is done but I'm still working on the course": [GARDEN],
        "Work is mad, I'm not doing the course anymore": [COURSE],
        "drop one, but not the course": [GARDEN, WELSH],
        "the garden and the course": [GARDEN, COURSE],
        "mark my goal as done": [GARDEN, COURSE, WELSH],
        "the language one": [WELSH],
        "the course isn't finished, the piano one is": [],
        "learn french is done": [],
        "Passed my driving test!": [],
        "m0123456789ab": [],
        "???": [],
    }
    assert {words: texts(brain.goals.find(words)) for words in expected} == expected


def test_a_reference_that_fits_several_changes_nothing(brain):
    goals = [brain.goals.add("Learn Welsh"), brain.goals.add("Learn Python")]
    change = brain.goals.complete("my learning goal")
    assert (change.goal, change.candidates, brain.goals.list()) == (None, goals, goals)
    brain.goals.abandon("python")
    assert brain.goals.complete("mark my goal as done").goal.text == "Learn Welsh"


def test_a_change_on_the_day_that_a_goal_was_set_comes_after_it(brain):
    goal = brain.goals.add("Learn Welsh", at="2026-03-01T15:00")
    with pytest.raises(nowthen.InputError, match="cannot change on 2026-02-01"):
        brain.goals.complete(goal.id, at="2026-02-01")
    assert brain.goals.complete(goal.id, at="2026-03-01").goal.state == "completed"


@pytest.mark.parametrize("by", ["id", "conversation"])
def test_forgetting_a_goal_takes_every_step(brain, path, by):
    goal = brain.goals.add("Visit Quillfeather", conversation="c1")
    brain.goals.update(goal.id, note="booked", conversation="c2")
    brain.goals.complete(goal.id)
    assert brain.forget(**{by: goal.id if by == "id" else "c1"}) == 3
    assert brain.goals.list(state="all") == []
    assert not any(b"quillf" in f.read_bytes().lower() for f in path.parent.glob("memory.db*"))


def test_a_credential_in_a_note_is_redacted(brain):
    goal = brain.goals.add("Ship the app")
    change = brain.goals.update(goal.id, note="deployed with API_KEY=abc123def456")
    assert "abc123" not in repr((change, list(brain.sources())))


def test_bad_requests_change_nothing(brain):
    goal = brain.goals.add("Learn Welsh")
    with pytest.raises(nowthen.NotFoundError):
        brain.goals.complete("the marathon")
    for call in (
        lambda: brain.goals.add(" "),
        lambda: brain.goals.add("Swim", due="banana"),
        lambda: brain.goals.update(goal.id),
        lambda: brain.goals.list(state="done"),
        lambda: brain.goals.complete(None),
    ):
        with pytest.raises(nowthen.InputError):
            call()
    assert brain.goals.list(state="all") == [goal]
