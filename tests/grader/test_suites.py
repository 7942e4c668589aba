import json

import jsonschema
import pytest

from nowthen import InputError
from nowthen.grader import grade, loading
from nowthen.grader.variations import distractors
from tests.grader import fakes
from tests.grader.fakes import STORY


@pytest.mark.parametrize("name", loading.built_in())
def test_each_built_in_suite_fits_the_published_schema(name, command):
    cases = [case.model_dump(mode="json", exclude_defaults=True) for case in loading.load(name)]
    jsonschema.validate(cases, json.loads(command("schema")))


@pytest.mark.parametrize("name", ["atlas-beacon", "timelines", "timelines-blind"])
def test_no_built_in_timeline_passes_without_memory(name):
    assert grade(name, "none").score == 0


def test_there_are_500_different_unrelated_memories():
    assert len(set(distractors())) == 500


def test_init_writes_a_suite_that_runs_and_overwrites_nothing(command, tmp_path):
    command("init", tmp_path / "mine.yaml")
    assert command(tmp_path, "--system", "file", "--json")["outcomes"] == {"passed": 2, "failed": 2}
    with pytest.raises(InputError, match="exists"):
        command("init", tmp_path / "mine.yaml")


def test_yaml_values_stay_as_they_were_written(tmp_path):
    (tmp_path / "s.yaml").write_text("- {id: 1, text: no, save: yes, has: [3.10]}")
    [case] = loading.load(str(tmp_path / "s.yaml"))
    assert (case.text, case.save, case.has) == ("no", True, ["3.10"])


@pytest.mark.parametrize(
    ("fields", "error"),
    [
        ({"steps": [{"ask": "?", "topp": ["x"]}]}, "steps[0].topp: There is no such field"),
        ({"steps": [{"say": "x", "at": "March"}]}, "steps[0].at: 'March' is not a date"),
        ({"steps": [{"ask": "?"}]}, "steps[0]: An ask needs"),
        ({"steps": [{"tell": "x"}]}, "steps[0]: It needs one of the fields say, note, ask"),
        ({"steps": [{"say": "x"}]}, "The steps need at least one ask"),
        ({"text": " ", "save": True}, "text: It is empty"),
        ({"save": True}, "text: Field required"),
        ({"text": "x", "save": True, "memories": [{"note": " "}]}, "memories[0].note: It is empty"),
        ({"text": "x"}, "It needs one of the fields steps, save"),
        ({"conversation": [{"role": "user"}]}, "content: Field required"),
    ],
)
def test_an_error_gives_the_file_the_case_and_the_field(suite, fields, error):
    path = suite(STORY, {"id": "mine", **fields})
    with pytest.raises(InputError) as raised:
        loading.load(str(path))
    assert str(raised.value).startswith(f"{path}, case mine, {error}")


@pytest.mark.parametrize(
    ("name", "content", "error"),
    [
        ("s.jsonl", b"\n{", "line 2"),
        ("s.yaml", b"- id: [", "line 1"),
        ("s.yaml", b"", "no cases"),
        ("s.yaml", b"\xff\xfe", "cannot be read"),
        ("s.json", b"[1]", "case 1"),
        ("s.json", json.dumps([STORY, STORY]).encode(), "2 cases have this id"),
    ],
)
def test_a_file_that_is_no_suite_is_refused(tmp_path, name, content, error):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=error):
        loading.load(str(tmp_path / name))


def test_sage_agents_cases_are_read(suite):
    def case(name, text, **fields):
        said = [{"role": "user", "content": text}]
        setup = [{"content": "Car: Camry", "type": "fact"}]
        return {
            "id": name,
            "category": "c",
            "conversation": said,
            "setup_memories": setup,
            **fields,
        }

    update = {"should_save": True, "memory_content_contains": ["model 3"], "update": True}
    path = suite(
        case("update", "Car: Model\u00a03", expected=update),
        case(
            "recall", "Car: which?", expected={"should_save": True, "response_contains": ["Camry"]}
        ),
        case("set", "hi", expected_tools=["b", "a"]),
        case("chain", "hi", expected_sequence=["b", "a"]),
        name="cases.json",
    )
    outcomes = [result.outcome for result in grade(path, fakes.Overwrites).results]
    assert outcomes == ["passed", "passed", "unsupported", "unsupported"]
    assert [case.ordered for case in loading.load(str(path))[2:]] == [False, True]


@pytest.mark.parametrize("published", [True, False])
def test_locomo_is_read_in_either_layout(suite, command, published):
    turns = [{"speaker": "Ann", "dia_id": f"D1:{n}", "text": f"turn {n}"} for n in (1, 2, 3)]
    chat = {"session_1_date_time": "1:56 pm on 8 May, 2023", "session_1": turns}
    questions = [
        {"question": "a?", "answer": 2022, "evidence": ["D1:1; D1:3", "D9:9"], "category": 1},
        {"question": "b?", "adversarial_answer": "x", "evidence": ["D1:2"], "category": 5},
    ]
    sample = {"sample_id": "conv", "conversation": chat} if published else chat
    path = suite({**sample, "qa": questions}, name="locomo.json")
    totals = command(path, "--system", "file", "--k", 2, "--verdicts", "--json")
    assert (totals["measure"], totals["score"]) == ("evidence recall at 2", 0.5)
    assert totals["failures"][0]["reason"] == "Not in the first 2: D1:1."
    assert totals["metrics"]["unknown when never told"]["cases"] == 1


def test_longmemeval_is_read_with_evidence_by_turn_or_else_by_session(suite, command):
    def item(name, marked):
        return {
            "question_id": name,
            "question_type": "single-session-user",
            "question": "Which cat?",
            "answer": "Fig",
            "question_date": "2023/04/11 (Tue) 09:00",
            "haystack_session_ids": ["s1"],
            "haystack_dates": ["2023/04/10 (Mon) 23:07"],
            "haystack_sessions": [
                [
                    {"role": "user", "content": "My cat is Fig.", "has_answer": marked},
                    {"role": "assistant", "content": "Lovely."},
                ]
            ],
            "answer_session_ids": ["s1"],
        }

    path = suite(item("turn", True), item("session", False), item("x_abs", False), name="lme.json")
    totals = command(path, "--system", "file", "--k", 1, "--json")
    assert totals["outcomes"] == {"passed": 1, "failed": 1}
    assert totals["failures"][0]["id"] == "turn/1"
