import json
import tracemalloc

import pytest

import nowthen
from nowthen import InputError
from nowthen.importers import import_files
from tests.importers.samples import MCP, as_lines, chatgpt, claude, claude_code, mem0, write_zip
from tests.model_server import fails

KINDS = {
    "chatgpt.json": [chatgpt("bees", "I keep bees.")],
    "claude.json": [claude("bees", "I keep bees.")],
    "session.jsonl": as_lines([claude_code("1", "I keep bees.")]),
    "mem0.json": [mem0("Keeps bees")],
    "memory.json": as_lines(MCP[:1]),
    "notes.md": "I keep bees.\n",
    "notes.csv": "text\nI keep bees.\n",
}


@pytest.mark.parametrize("name", KINDS)
def test_what_was_forgotten_stays_so_when_its_file_is_moved_and_imported_again(
    imported, brain, name
):
    imported(name, KINDS[name])
    [memory] = brain.memories()
    brain.forget(memory.id)

    again = imported(f"moved/copy of {name}", KINDS[name])

    assert (again.imported, again.skipped) == (0, {"imported before": 1})
    assert not list(brain.memories(status="all")) and not list(brain.sources())


def test_an_llm_outage_midway_costs_few_calls_and_the_second_run_finishes_the_job(
    saved, path, model_server
):
    turns = [f"Locker {number} is empty." for number in range(200)]
    export = saved("conversations.json", [chatgpt(f"c{n}", text) for n, text in enumerate(turns)])
    model_server.script(*[{"claims": []}] * 50, then=fails(429))

    with nowthen.open(path, reader="llm", llm=model_server.endpoint) as store:
        first = import_files(store, export)
        assert 50 < len(model_server.requests) < 60
        assert first.imported == 200 and "nowthen reread" in first.warnings[0]

        model_server.script(then={"claims": []})
        model_server.requests.clear()
        second = import_files(store, export)

        assert (second.imported, len(model_server.requests)) == (0, 150)
        assert [source.text for source in store.brain().sources()] == turns


def test_an_interrupted_import_resumes_without_duplicates(store, saved, said):
    replies = [f"Reply {number}." for number in range(300)]
    path = saved("chat.jsonl", as_lines({"role": "assistant", "text": text} for text in replies))

    def interrupt(report, _):
        if report.imported:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        import_files(store, path, at="2026-03-01", progress=interrupt)
    landed = len(said())

    assert 0 < landed < 300
    assert import_files(store, path, at="2026-03-01").imported == 300 - landed
    assert [text for _, text in said()] == replies


def test_a_dry_run_counts_and_does_not_even_create_the_store(cli, saved, path):
    done = cli("import", saved("chatgpt.json", KINDS["chatgpt.json"]), "--dry-run")
    assert "would import 1 item in 1 conversation from 1 file" in done.stdout
    assert not path.exists()


def test_progress_only_rises_and_ends_at_the_whole(store, saved):
    shares = []
    paths = [saved(name, content) for name, content in KINDS.items()]
    import_files(store, paths, dry_run=True, progress=lambda _, share: shares.append(share))
    assert [round(share, 9) for share in shares] == sorted(round(share, 9) for share in shares)
    assert shares[-1] == pytest.approx(1)


def test_a_folder_gives_its_notes_and_counts_the_rest(store, saved, brain):
    folder = saved("README.md", "I keep bees.").parent
    saved("docs/home.txt", "I live in Leeds.")
    for name in ("package.json", "app.py", ".env.txt", "node_modules/x/README.md", ".git/a.txt"):
        saved(name, {"secret": "value"})
    (folder / "link.md").symlink_to(folder / ".env.txt")

    report = import_files(store, folder)

    assert [source.label for source in brain.sources()] == ["README.md", "docs/home.txt"]
    assert sum(report.skipped.values()) == 6


def test_a_zipped_export_gives_every_part_and_no_attachment(store, tmp_path, said):
    members = {
        "conversations-000.json": json.dumps([chatgpt("bees", "I keep bees.")]),
        "conversations-001.json": json.dumps([chatgpt("home", "I live in Leeds.")]),
        "user.json": '{"email": "ana@example.org"}',
        "file-1/novel.txt": "I am a whale.",
    }

    report = import_files(store, write_zip(tmp_path / "download", members))

    assert [text for _, text in said()] == ["I keep bees.", "I live in Leeds."]
    assert report.skipped == {"account files and attachments": 2}


def test_a_zip_bomb_and_a_cut_off_zip_are_refused(store, tmp_path, said):
    bomb = write_zip(tmp_path / "bomb.zip", {"a.md": "I keep bees.", "b.json": " " * 20_000_000})
    with pytest.raises(InputError, match="ZIP bomb"):
        import_files(store, bomb)

    bomb.write_bytes(bomb.read_bytes()[:500])
    with pytest.raises(InputError, match="archive is damaged"):
        import_files(store, bomb)
    assert said() == []


@pytest.mark.parametrize(
    ("given", "message"),
    [("typo.md", r"typo\.md does not exist"), ("", "is empty"), ("x" * 5000, "Nothing was")],
    ids=["missing", "empty", "too long"],
)
def test_a_mistyped_path_stops_the_import_before_it_starts(store, saved, said, given, message):
    with pytest.raises(InputError, match=message):
        import_files(store, [saved("notes.md", "I keep bees."), given])
    assert said() == []


def test_a_refused_file_does_not_stop_the_others(store, saved, said):
    with pytest.raises(InputError, match=r"photo\.png: It is not a text file"):
        import_files(store, [saved("photo.png", bytes(range(256))), saved("a.md", "I keep bees.")])
    assert said() == [(None, "I keep bees.")]


def test_ten_times_the_export_needs_no_more_memory(store, saved):
    def peak(count):
        talks = [chatgpt(f"c{number}", "I keep bees. " * 800) for number in range(count)]
        path = saved("conversations.json", talks)
        tracemalloc.start()
        assert import_files(store, path, dry_run=True).imported == count
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    assert peak(100) * 1.2 > peak(1000)
