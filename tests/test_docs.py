import re
from pathlib import Path

import pytest

from nowthen.cli import COMMANDS

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def read(page):
    return page.read_text(encoding="utf-8")


def examples(page):
    """A block that is marked `python no-run` needs something that tests do not have."""
    return re.findall(r"^```python\n(.*?)^```", read(page), re.DOTALL | re.MULTILINE)


@pytest.mark.parametrize("page", list(filter(examples, PAGES)), ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in examples(page):
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", read(page))

    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_page_command_and_setting_is_documented():
    manual = "".join(map(read, PAGES))
    source = "".join(map(read, (ROOT / "src").rglob("*.py")))
    commands = [name for group in COMMANDS.values() for name in group]

    assert [page.name for page in PAGES[1:] if f"docs/{page.name}" not in read(PAGES[0])] == []
    assert [name for name in commands if f"`{name}`" not in read(ROOT / "docs/cli.md")] == []
    assert {
        name for name in re.findall(r"NOWTHEN_[A-Z_]*[A-Z]", source) if name not in manual
    } == set()
