"""One project changes its test command, and the other does not."""

import pytest

FIRST = "The tests in {a} are run with {old}. {b} also uses {old} for its suite."
SECOND = (
    "We have moved {a} to {tool}. As of September 10, run its tests with {new}. That takes the "
    "place of the earlier {old} instruction for {a}. The test command for {b} is unchanged."
)
NAMES = [
    {"a": "Atlas", "b": "Beacon", "tool": "pnpm", "old": "npm test", "new": "pnpm test"},
    {"a": "Fjord", "b": "Larch", "tool": "Gradle", "old": "mvn verify", "new": "gradle check"},
]


@pytest.mark.parametrize("names", NAMES, ids=lambda names: names["a"])
@pytest.mark.parametrize("date_in_text", [False, True])
def test_each_question_gets_the_right_note(brain, names, date_in_text):
    def note(text, day, label):
        text = text.format(**names)
        if date_in_text:
            brain.remember(f"Maintainer note, September {day}, 2026: {text}", source=label)
        else:
            brain.remember(text, at=f"2026-09-{day:02}", source=label)

    def ask(question):
        return brain.recall(question.format(**names), at="2026-09-12")

    note(FIRST, 1, "first")
    note(SECOND, 10, "second")

    now = ask("How do I run {a}'s tests?")
    assert now.status == "found" and names["new"] in now.hits[0].text
    assert all(f" {names['old']}" not in hit.text for hit in now.hits)
    then = ask("How were {a}'s tests run on 1 September?").hits[0]
    assert (then.source, then.status) == ("first", "replaced")
    other = ask("How do I run {b}'s tests?")
    assert (other.status, [hit.source for hit in other.hits]) == ("found", ["first"])
    assert ask("Why did {a} move to {tool}?").status == "unknown"
    assert ask("For what reason did {a} move to {tool}?").status == "unknown"
    assert ask("Which note sets {a}'s current test command?").hits[0].source == "second"

    note("Run the {a} tests with {old}.", 1, "old README")
    assert [hit.text for hit in ask("How do I run {a}'s tests?").hits] == [h.text for h in now.hits]
