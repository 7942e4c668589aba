import csv
import hashlib
import io
import json
import stat
from pathlib import Path

import numpy as np
import pytest

import nowthen
from nowthen import InputError, NotFoundError, transfer
from nowthen.importers import import_files
from nowthen.storage import schema
from nowthen.storage.transfer import TABLES
from nowthen.transfer.format import RECORDS


@pytest.fixture
def exported(lived_in, tmp_path):
    transfer.export(lived_in, tmp_path / "export.jsonl")
    return tmp_path / "export.jsonl"


def text_of(store, **options):
    file = io.StringIO(newline="")
    transfer.export(store, file, **options)
    return file.getvalue()


def resealed(lines):
    seal = hashlib.sha256("".join(lines).encode()).hexdigest()
    return [*lines, json.dumps({"type": "end", "sha256": seal})]


class Letters:
    name = "letters"

    def embed(self, texts):
        counts = np.array([[text.count(c) + 0.1 for c in "abcdefghijklmnopqrst"] for text in texts])
        return counts / np.linalg.norm(counts, axis=1, keepdims=True)


def test_an_export_restores_the_same_state(lived_in, exported, other, state):
    import_files(other, exported)

    assert state(other) == state(lived_in)
    assert text_of(other) == exported.read_text("utf-8")
    assert {json.loads(line)["type"] for line in text_of(other).splitlines()} == {*RECORDS, "end"}
    assert transfer.check(other).problems == []
    assert stat.S_IMODE(exported.stat().st_mode) == 0o600


def test_a_restored_brain_goes_on_where_it_left_off(exported, other):
    import_files(other, exported)
    ana = other.brain("ana")

    assert not ana.observe("I keep bees.", idempotency_key="bees").changes
    ana.remember("blue", key="theme", scope="app", at="2026-03-02T12:00")

    with pytest.raises(NotFoundError):  # The forgotten value still ends those before it.
        ana.get(key="theme", scope="app")
    assert transfer.check(other).problems == []


def test_a_store_moves_to_postgresql_and_back(lived_in, exported, postgres_url, other, state):
    with nowthen.open(postgres_url) as postgres:
        import_files(postgres, exported)
        assert state(postgres) == state(lived_in)
        assert transfer.check(postgres, repair=True) == transfer.check(lived_in)
        with pytest.raises(InputError, match="pg_dump"):
            transfer.backup(postgres, exported.with_suffix(".db"))
        transfer.export(postgres, exported)

    import_files(other, exported)
    assert text_of(other) == text_of(lived_in)


def test_an_export_restores_under_another_embedder(lived_in, exported, tmp_path, state):
    with nowthen.open(tmp_path / "letters.db", embedder=Letters()) as letters:
        import_files(letters, exported)

        assert state(letters) == state(lived_in)
        records = map(json.loads, text_of(letters).splitlines())
        assert {len(r["vector"]) for r in records if r["type"] == "entry"} == {28}  # 20 in base64.


def test_a_file_of_version_1_always_restores(store):
    import_files(store, Path(__file__).parent / "version-1.jsonl")

    ana = store.brain("ana")
    leeds = next(memory for memory in ana.memories() if memory.pinned)
    assert [(m.text, m.status) for m in ana.history(leeds.id)] == [
        ("I live in Leds.", "retracted"),
        ("I live in Leeds.", "current"),
    ]
    assert ana.recall("Where do I live?").hits[0].memory_id == leeds.id
    assert transfer.check(store).problems == []


def test_every_column_of_a_brain_is_in_the_format(store):
    derived = {"brain", "revision", "asks", "length", "type"}
    assert {t for t in schema.metadata.tables.values() if "brain" in t.primary_key.columns} == set(
        TABLES.values()
    )
    for kind, table in TABLES.items():
        assert set(table.c.keys()) - derived <= RECORDS[kind].model_fields.keys()


def test_a_damaged_or_cut_off_export_restores_nothing(exported, other):
    lines = exported.read_text("utf-8").splitlines(keepends=True)
    source = next(line for line in lines if '"type": "source"' in line)
    damage = {
        "cut off before its last line": lines[:-1],
        "cut off at line": [*lines[:-2], lines[-2][:30]],
        "checksum": [line.replace("Camry", "Tesla") for line in lines],
        "goes on after its end": lines + lines,
        "Upgrade nowthen": [lines[0].replace('"version": 1', '"version": 2'), *lines[1:]],
        "said_at": resealed(
            [line.replace('"said_at": "2', '"said_at": "x') for line in lines[:-1]]
        ),
        "entries without their source": resealed([line for line in lines[:-1] if line != source]),
        "twice": resealed([*lines[:2], source, *lines[2:-1]]),
    }
    for cause, damaged in damage.items():
        exported.write_text("".join(damaged), "utf-8")
        with pytest.raises(InputError, match=f"(?s){cause}.*Nothing was imported"):
            import_files(other, exported)
        assert other.brains() == []


def test_an_export_survives_windows_line_ends_and_encodings(lived_in, exported, other):
    exported.write_bytes(exported.read_text("utf-8").replace("\n", "\r\n").encode("utf-16"))
    import_files(other, exported)
    assert text_of(other) == text_of(lived_in)


def test_a_second_restore_adds_nothing_even_after_everything_was_forgotten(exported, other):
    first = import_files(other, exported)
    [camry] = other.brain("ben").memories()
    other.brain("ben").forget(camry.id)

    assert import_files(other, exported).skipped == {"imported before": first.imported}
    assert not list(other.brain("ben").memories(status="all"))


def test_no_brain_is_restored_if_one_would_be_overwritten(exported, other):
    other.brain("ben").remember("I drive a Tesla.")

    with pytest.raises(InputError, match="'ben' is in use"):
        import_files(other, exported)
    assert other.brains() == ["ben"]


def test_brain_picks_one_of_several_and_renames_a_single_one(lived_in, exported, other):
    with pytest.raises(InputError, match="none is 'cy'"):
        import_files(other, exported, brain="cy")
    assert import_files(other, exported, brain="ben").brains == ["ben"]

    transfer.export(lived_in, exported, brain="ben")
    import_files(other, exported, brain="cy")

    assert other.brains() == ["ben", "cy"]
    assert list(other.brain("cy").memories()) == list(lived_in.brain("ben").memories())


def test_every_one_of_1250_memories_is_exported_in_each_format(store, brain, other, tmp_path):
    brain.remember_many({"text": "on", "key": f"flag-{number}"} for number in range(1250))

    assert len(list(csv.DictReader(io.StringIO(text_of(store, format="csv"))))) == 1250
    assert text_of(store, format="markdown").count("\n- on ") == 1250
    assert transfer.export(store, tmp_path / "all.jsonl").memories == 1250
    import_files(other, tmp_path / "all.jsonl")
    assert len(list(other.brain().memories())) == 1250


def test_no_csv_cell_can_become_a_formula_and_the_text_imports_unchanged(store, other, tmp_path):
    texts = ["=1+1", "+1", "-1", "@SUM(A1)", "a;=1", "a\n=1", "a\t+1", "'=1", "＝1"]
    for text in texts:
        store.brain("=brain").remember(text, key=text, source=f" {text}", speaker=text)
    transfer.export(store, tmp_path / "out.csv")

    for delimiter in ",;\t":
        with (tmp_path / "out.csv").open(encoding="utf-8-sig", newline="") as file:
            cells = [cell for row in csv.reader(file, delimiter=delimiter) for cell in row]
        assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@＝"))]
    import_files(other, tmp_path / "out.csv")
    assert [(m.key, m.text) for m in other.brain().memories()] == [(text, text) for text in texts]


def test_stored_text_stays_text_in_markdown(store, brain):
    brain.remember("<img src=x>\n# [a](b)\x1b[2J", key="k")
    assert "- \\<img src=x\\> \\# \\[a\\](b)\\\\x1b\\[2J *(" in text_of(store, format="markdown")


def test_an_export_never_overwrites_a_store(store, brain, path):
    brain.remember("I keep bees.")
    for target in (path, f"{path}-wal"):
        with pytest.raises(InputError, match="is a database"):
            transfer.export(store, target)


def test_the_commands_move_a_store_through_standard_output(lived_in, cli, other, tmp_path, state):
    (tmp_path / "piped").write_text(cli("export").stdout, "utf-8")
    cli("import", tmp_path / "piped", "--store", tmp_path / "other.db")

    assert state(other) == state(lived_in)
    assert "no store at" in cli("export", "--store", tmp_path / "typo.db", code=2).stderr
