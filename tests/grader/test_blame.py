import pytest

from nowthen.grader import Answer, Entity, Graph, ToolCall, grade
from tests.grader import fakes
from tests.grader.fakes import STORY

UPDATERS = [fakes.Overwrites, fakes.DeletesAndInserts, fakes.KeepsHistory]


@pytest.mark.parametrize("system", [*UPDATERS, fakes.WritesLater])
def test_a_sound_system_passes_every_stage(suite, system):
    assert grade(suite(STORY), system, answer=True).score == 1


@pytest.mark.parametrize(
    ("system", "stage"),
    [
        (fakes.IgnoresUpdates, "write"),
        (fakes.RetrievesTheOldest, "retrieval"),
        (fakes.DropsText, "prompt"),
        (fakes.DropsDates, "prompt"),
        (fakes.DropsSources, "prompt"),
        (fakes.Replies, "answer"),
    ],
)
def test_a_broken_system_is_blamed_for_its_own_stage(suite, system, stage):
    [failure] = grade(suite(STORY), system, answer=True).failures
    assert (failure.id, failure.stage, failure.credit) == ("atlas", stage, 0)


@pytest.mark.parametrize("system", UPDATERS)
def test_an_update_is_a_save_however_the_system_makes_it(suite, system):
    case = {"id": "car", "memories": ["Car: Camry"], "text": "Car: Tesla", "save": True}
    report = grade(suite({**case, "has": ["Tesla"], "update": True}), system)
    assert (report.measure, report.score, report.metrics["updates"].value) == ("save F1", 1, 1)


def test_keeping_both_values_is_no_update(suite):
    case = {"id": "car", "memories": ["Car: Camry"], "text": "Car: Tesla", "save": True}
    assert (
        "2 memories are current"
        in grade(suite({**case, "update": True}), "file").failures[0].reason
    )


@pytest.mark.parametrize("system", UPDATERS)
def test_a_wrongly_retired_fact_is_seen_even_if_it_was_deleted(suite, system):
    steps = [{"say": "Cat: Fig"}, {"say": "Cat: Plum"}, {"ask": "Cat:?", "all": ["Fig", "Plum"]}]
    report = grade(suite({"id": "cats", "steps": steps}), system)
    assert report.metrics["wrongly retired"].value == 0.5
    assert report.failures[0].reason == '"Fig" was wrongly retired.'


@pytest.mark.parametrize(
    ("reply", "passes"),
    [
        ("Run pnpm test.", True),
        ("Run PNPM\u202ftest. It was npm test until September.", True),
        ("Run pnpm test instead of npm test.", True),
        ("Run pnpm test, not npm test.", True),
        ("Run npm test, not pnpm test.", False),
        ("Run npm test.", False),
        ("Run pnpm test or npm test.", False),
        ("Use pnpm test. You can also use npm test.", False),
        ("Run pnpm test or npm test before you push.", False),
        ("Atlas was moved to pnpm test, and npm test works too.", False),
    ],
)
def test_an_answer_may_name_the_old_command_only_as_past(suite, reply, passes):
    assert grade(suite(STORY), fakes.Replies, options={"reply": reply}, answer=True).score == passes


def test_a_right_answer_that_nothing_retrieved_supports_is_a_guess(suite):
    report = grade(suite(STORY), fakes.Guesses, options={"reply": "pnpm test"}, answer=True)
    assert (report.score, report.metrics["guesses"].value) == (0, 1)
    assert report.failures[0].stage == "retrieval"
    assert "guess" in report.failures[0].reason


def test_abstention_is_counted_in_both_directions(suite):
    case = {**STORY, "steps": [*STORY["steps"], {"ask": "Dog: name?", "unknown": True}]}
    for system, rate in (("none", 1), ("file", 0)):
        metrics = grade(suite(case), system).metrics
        assert metrics["unknown when told"].value == rate
        assert metrics["unknown when never told"].value == rate


def test_an_invented_answer_to_what_was_never_told_is_the_answers_fault(suite):
    case = {"id": "dog", "steps": [{"say": "Cat: Fig"}, {"ask": "Dog: name?", "unknown": True}]}
    assert grade(suite(case), fakes.KeepsHistory, answer=True).score == 1
    invented = grade(suite(case), fakes.Replies, options={"reply": "Rex."}, answer=True)
    assert invented.failures[0].stage == "answer"


def test_a_stale_fact_that_is_only_hidden_earns_half(suite):
    class NeverRetires(fakes.KeepsHistory):
        def put(self, new):
            self.items = [*self.items, new]

        def find(self, question):
            return self.items[-1:]

    [failure] = grade(suite(STORY), NeverRetires).failures
    assert (failure.credit, failure.stage) == (0.5, "write")


def test_over_calls_and_misses_are_counted_apart(suite):
    class Calls(fakes.KeepsHistory):
        def answer(self, question):
            return Answer(tool_calls=[ToolCall(name=name) for name in question.text.split()])

    report = grade(
        suite(
            {"id": "set", "text": "b a a", "tools": ["a", "b"], "ordered": False},
            {"id": "chain", "text": "b a", "tools": ["a", "b"]},
            {"id": "over", "text": "a", "tools": []},
            {"id": "both", "text": "a", "tools": ["b"]},
        ),
        Calls,
    )
    assert [failure.id for failure in report.failures] == ["chain", "over", "both"]
    assert (report.metrics["over-calls"].value, report.metrics["missed calls"].value) == (0.5, 0.25)


def test_entities_count_by_name_and_type_with_aliases_and_implied_relations_allowed(suite):
    class Merges(fakes.KeepsHistory):
        def graph(self):
            ilka = Entity(name="Ilka", type="person", aliases=["my sister"])
            relations = [("I", "knows", "Ilka"), ("Ilka", "visited", "Graz")]
            return Graph(entities=[ilka, Entity(name="Graz", type="project")], relations=relations)

    case = {
        "id": "ilka",
        "text": "My sister Ilka lives in Graz.",
        "entities": {"My sister": "person", "Ilka": "person", "Graz": "place"},
        "relations": [["My sister", "is", "Ilka"], ["Ilka", "lives_in", "Graz"]],
    }
    report = grade(suite(case), Merges)
    assert (report.score, report.metrics["relation F1"].value) == (pytest.approx(2 / 3), 0.5)
