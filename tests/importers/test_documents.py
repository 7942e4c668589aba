import os
import subprocess

import pytest

from nowthen import InputError
from nowthen.importers import documents, import_files

BODY = "# Atlas\n\n- Uses pnpm.\n"
DIARY = (
    "# Atlas\n\nA map server.\n\n## 2026-03-01\n- Uses npm.\n\n"
    "## Notes - 22 March 2026\n- Has tiles.\n"
)


def commit(path):
    who = ("-c", "user.name=Ana", "-c", "user.email=ana@example.org", "-c", "commit.gpgsign=false")
    when = {**os.environ, "GIT_AUTHOR_DATE": "2025-01-05T12:00:00Z"}
    for command in (("init", "-q"), ("add", "."), (*who, "commit", "-qm", "Add it")):
        subprocess.run(["git", *command], cwd=path.parent, env=when, check=True)


@pytest.mark.parametrize(
    ("text", "at", "day"),
    [
        (f"---\ndate: 2026-02-01\n---\n{BODY}", "2026-05-01", "2026-05-01"),
        (BODY.replace("Atlas", "Atlas, 3 March 2026"), "2026-05-01", "2026-05-01"),
        (f"---\ntitle: A: b\nDate: '1 Feb 2026'\n---\n{BODY}", None, "2026-02-01"),
        (BODY.replace("Atlas", "Atlas (2026-03-03)"), None, "2026-03-03"),
        (BODY, None, "2025-01-05"),
    ],
)
def test_a_documents_date_is_at_else_its_own_else_its_last_commit(
    store, saved, said, text, at, day
):
    path = saved("README.md", text)
    commit(path)

    import_files(store, path, at=at)

    assert said() == [(day, BODY.strip())]


def test_a_document_with_no_date_is_undated_and_its_heading_is_the_subject(imported, brain):
    imported("README.md", BODY)

    [memory] = brain.memories()
    assert (memory.text, memory.sources[0].label) == ("Atlas: Uses pnpm.", "README.md")
    assert not memory.sources[0].dated


def test_sections_with_their_own_dates_are_their_own_sources(imported, said):
    imported("diary.md", DIARY, at="2026-05-01")

    assert said() == [
        ("2026-05-01", "# Atlas\n\nA map server."),
        ("2026-03-01", "# Atlas\n- Uses npm."),
        ("2026-03-22", "# Atlas\n## Notes\n- Has tiles."),
    ]


def test_a_diary_that_has_grown_adds_only_its_new_day(imported, said):
    first = "## 2026-03-01\nI keep bees.\n"
    imported("diary.md", first)
    imported("diary.md", f"{first}\n## 2026-03-02\nI live in Leeds.\n")

    assert said() == [("2026-03-01", "I keep bees."), ("2026-03-02", "I live in Leeds.")]


@pytest.mark.parametrize("opening", ["[![CI](ci.svg)](ci)", "[[2026-03-01]]", '["Atlas"](a.md)'])
def test_markdown_that_opens_with_a_bracket_is_not_taken_for_json(imported, opening):
    assert imported("README.md", f"{opening}\n{BODY}", dry_run=True).imported == 1


def test_a_comment_in_a_code_fence_is_no_heading(imported, said):
    text = "# Atlas\nRun:\n```sh\n# 2026-03-01\nmake\n```"
    imported("AGENTS.md", text)
    assert said() == [(None, text)]


def test_a_long_document_is_cut_between_blocks_and_keeps_its_headings(imported, said, monkeypatch):
    monkeypatch.setattr(documents, "LONGEST_SOURCE", 20)
    imported("README.md", "# Atlas\nUses pnpm daily.\n\nHas a tile cache.\n")
    assert [text for _, text in said()] == [
        "# Atlas\nUses pnpm daily.",
        "# Atlas\n\nHas a tile cache.",
    ]


def test_a_front_matter_date_that_is_ambiguous_is_not_guessed(imported):
    with pytest.raises(InputError, match=r"front matter, '03/04/2026'.*--day-first"):
        imported("note.md", f"---\ndate: 03/04/2026\n---\n{BODY}")
