import pytest

from nowthen.grader import grade
from results import regenerate


@pytest.mark.parametrize("page", regenerate.PAGES)
def test_the_tables_agree_with_the_results(page):
    text = (regenerate.ROOT / page).read_text(encoding="utf-8")
    assert text == regenerate.with_tables(text), "Run: python results/regenerate.py --tables"


def test_every_table_is_on_a_page():
    text = (regenerate.ROOT / "docs/results.md").read_text(encoding="utf-8")
    shown = {block[2] for block in regenerate.BLOCK.finditer(text)}
    assert shown == regenerate.TABLES.keys() - {"headline"}


@pytest.mark.parametrize("name", ["atlas-beacon", "timelines-blind", "saves-blind"])
def test_the_results_are_from_the_suites_and_the_scoring_as_they_are_now(name):
    assert (
        grade(name, "file").totals()["metrics"]
        == regenerate.read_results()["file"][name]["metrics"]
    )
