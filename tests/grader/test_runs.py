import itertools
import json
from xml.etree import ElementTree

import pytest

from nowthen import InputError
from nowthen.grader import Answer, ToolCall, grade, loading, record, running
from nowthen.grader.statistics import interval, paired_p
from tests.grader import fakes
from tests.grader.fakes import STORY

FAKES = "tests.grader.fakes"
STORIES = [{**STORY, "id": f"atlas-{number}"} for number in range(8)]


def test_runs_tell_flaky_cases_from_those_that_always_fail(suite):
    turns = itertools.cycle([True, False])

    class Flaky(fakes.KeepsHistory):
        def find(self, question):
            return super().find(question) if "Atlas" in question.text and next(turns) else []

    lost = {"id": "lost", "steps": [{"say": "Cat: Fig"}, {"ask": "Cat:?", "top": ["Fig"]}]}
    report = grade(suite(STORY, lost), Flaky, runs=2)
    assert (report.runs, report.score) == ([0.5, 0], 0.25)
    assert {r.id: r.outcome for r in report.results} == {"atlas": "flaky", "lost": "failed"}


def test_a_crash_is_an_error_and_never_passes_for_restraint(suite):
    report = grade(suite({"id": "hello", "text": "hi", "save": False}), fakes.Crashes)
    [failure] = report.failures
    assert (report.score, failure.outcome, failure.stage) == (0, "error", None)
    assert "429" in failure.reason


def test_a_crash_costs_as_much_f1_as_a_wrong_save(suite):
    class CrashesOnHello(fakes.KeepsHistory):
        def write(self, messages):
            assert messages[0].text != "hi"
            super().write(messages)

    path = suite({"id": "a", "text": "hi", "save": False}, {"id": "b", "text": "Cat", "save": True})
    assert grade(path, CrashesOnHello).score == grade(path, "file").score == pytest.approx(2 / 3)


def test_a_call_that_hangs_is_an_error_and_the_next_case_gets_a_new_system(suite):
    report = grade(
        suite({"id": "slow", "text": "Hang", "save": True}, STORY), fakes.Hangs, timeout=1
    )
    assert [result.outcome for result in report.results] == ["error", "passed"]


def test_a_store_that_survives_reset_is_an_error(suite):
    class Leaks(fakes.KeepsHistory):
        items = ()

        def reset(self):
            pass

    assert "not isolated" in grade(suite(*STORIES[:2]), Leaks).failures[0].reason


def test_a_missing_capability_is_reported_and_not_scored(command):
    totals = command("actions", "--system", "file", "--sample", 3, "--json")
    assert (totals["score"], totals["lacks"]) == (None, ["answer"])
    assert totals["outcomes"] == {"unsupported": 3}


def test_a_suite_that_is_too_easy_is_warned_of(suite):
    case = {"id": "dog", "steps": [{"say": "Cat: Fig"}, {"ask": "Dog:?", "unknown": True}]}
    perfect, needless = grade(suite(case), fakes.KeepsHistory).warnings
    assert "100%" in perfect
    assert "`none`" in needless
    assert "dog" in needless


def test_shuffling_finds_a_system_that_goes_by_arrival(suite, command):
    totals = command(suite(STORY), "--system", f"{FAKES}:Overwrites", "--shuffle", "--json")
    assert totals["score"] == 1
    assert totals["order_changes"] == [
        'atlas: Atlas: which command? "Atlas: pnpm test" or "Atlas: npm test"'
    ]


class KeepsOnlyTheLast100(fakes.DeletesAndInserts):
    def wait(self):
        self.items = self.items[-100:]


def test_burying_counts_the_unrelated_memories_that_were_retired(suite, command, monkeypatch):
    kept = command(suite(STORY), "--system", "file", "--bury", "--json")
    assert kept["metrics"]["unrelated retired"]["value"] == 0
    monkeypatch.setattr(fakes, "Small", KeepsOnlyTheLast100, raising=False)
    lost = command(suite(STORY), "--system", f"{FAKES}:Small", "--bury", "--json")
    assert lost["metrics"]["unrelated retired"]["value"] > 0.5


def test_a_rate_limited_run_stops_and_resumes(suite, command, tmp_path, monkeypatch):
    asked, quota = [], [2]

    class Limited(fakes.KeepsHistory):
        def find(self, question):
            asked.append(question)
            if len(asked) > quota[0]:
                raise RuntimeError("429")
            return super().find(question)

    monkeypatch.setattr(fakes, "Limited", Limited, raising=False)
    arguments = suite(*STORIES), "--system", f"{FAKES}:Limited", "--out", tmp_path / "run.json"
    assert command(*arguments, "--json", code=3)["outcomes"] == {"passed": 2, "error": 6}
    assert len(asked) == 7
    with pytest.raises(InputError, match="differs in its settings"):
        command(*arguments, "--resume", "--runs", 2)
    asked.clear()
    quota[0] = 100
    assert command(*arguments, "--resume", "--json")["score"] == 1
    assert len(asked) == 6


def test_an_interrupted_run_keeps_what_it_finished(suite, command, tmp_path):
    def interrupt(done, total):
        if done == 3:
            raise KeyboardInterrupt

    out, cases = tmp_path / "run.json", loading.load(str(suite(*STORIES)))
    with pytest.raises(KeyboardInterrupt):
        running.run("s", cases, fakes.Overwrites, record.Settings(), out=out, progress=interrupt)
    assert command("rescore", out, "--json", code=3)["outcomes"] == {"passed": 3, "error": 5}


@pytest.mark.parametrize("name", ["atlas-beacon", "timelines", "saves", "actions", "entities"])
def test_rescoring_gives_the_same_report(command, tmp_path, name):
    out = tmp_path / "run.json"
    first = command(name, "--system", "file", "--sample", 20, "--out", out, "--json")
    assert command("rescore", out, "--json") == first


def test_a_tool_argument_that_is_not_json_does_not_lose_the_run(suite, tmp_path):
    class Odd(fakes.KeepsHistory):
        def answer(self, question):
            return Answer(tool_calls=[ToolCall(name="web_search", arguments={"query": object()})])

    cases = loading.load(str(suite({"id": "news", "text": "News?", "tools": ["web_search"]})))
    running.run("s", cases, Odd, record.Settings(), out=tmp_path / "run.json")
    [trial] = record.read(tmp_path / "run.json").trials
    assert trial.seen[0].answer.tool_calls[0].name == "web_search"


def test_a_result_in_a_newer_format_is_refused(command, tmp_path):
    (tmp_path / "run.json").write_text(json.dumps({"format": 2}))
    with pytest.raises(InputError, match="Upgrade"):
        command("rescore", tmp_path / "run.json")


def test_compare_goes_case_by_case_with_a_paired_test(suite, command, tmp_path):
    runs = tmp_path / "a.json", tmp_path / "b.json"
    for system, out in zip(("IgnoresUpdates", "Overwrites"), runs, strict=True):
        command(suite(*STORIES), "--system", f"{FAKES}:{system}", "--out", out)
    found = command("compare", *runs, "--json")
    assert (found["first"], found["second"], found["p"]) == (0, 1, 2 / 2**8)
    assert len(found["changed"]) == 8
    assert "atlas-7  0.00 → 1.00" in command("compare", *runs)
    assert command("compare", runs[0], runs[0], "--json")["p"] == 1


def test_the_statistics_agree_with_the_textbook():
    assert interval(0.5, 100) == pytest.approx((0.4038, 0.5962), abs=1e-4)
    assert interval(1, 10) == pytest.approx((0.7225, 1), abs=1e-4)
    wins, losses = [(1, 1)] * 15 + [(0, 1)] * 5, [(0, 1)] * 15 + [(1, 1)] * 5
    assert paired_p(wins, losses) == pytest.approx(0.0414, abs=0.005)  # The exact sign test.


def test_fail_under_sets_the_exit_code(suite, command):
    assert "1 passed" in command(suite(STORY), "--system", f"{FAKES}:Overwrites", "--fail-under", 1)
    assert "1 failed" in command(suite(STORY), "--system", "none", "--fail-under", 0.1, code=1)


def test_reports_show_the_stages_and_keep_text_as_text(suite, command, tmp_path):
    nasty = "<script>alert(1)</script>\x1b[2J"
    case = {"id": nasty, "group": nasty, "steps": [{"say": nasty}, {"ask": nasty, "top": ["Fig"]}]}
    html, xml = tmp_path / "report.html", tmp_path / "junit.xml"
    printed = command(suite(case), "--system", "file", "-v", "--html", html, "--junit", xml)
    page, failure = html.read_text(encoding="utf-8"), ElementTree.parse(xml).find(".//failure")
    assert "\x1b[2J" not in printed
    assert "<script" not in page
    assert failure.get("type") == "write"
    for text in (printed, page, failure.text):
        assert all(stage in text for stage in ("Stored", "Retrieved", "Sent to the model"))


def test_an_output_never_overwrites_the_suite(suite, command):
    with pytest.raises(InputError, match="given twice"):
        command(suite(STORY), "--system", "none", "--out", suite(STORY))
