"""Whatever a file holds, an import ends with a report or an InputError."""

import json
import os
import random
from contextlib import suppress

import pytest

from nowthen import InputError
from nowthen.importers import import_files
from tests.importers.samples import MCP, as_lines, chatgpt, claude, claude_code, mem0, write_zip

ROUNDS = int(os.environ.get("NOWTHEN_TEST_FUZZ_ROUNDS", 25))
ROW = {"text": "I row.", "at": "3 May 2026 2:30 pm", "key": "k", "metadata": {"a": 1}, "brain": "b"}
RECORDS = {
    "chatgpt.json": [chatgpt("bees", "I keep bees.", "Good.")],
    "claude.json": [claude("bees", "I keep bees.", "Good.")],
    "mem0.json": [mem0("Keeps bees"), mem0("Rows", user="ben")],
    "session.jsonl": [claude_code("1", [{"type": "text", "text": "I row."}])] * 2,
    "memory.jsonl": MCP,
    "rows.jsonl": [ROW, {"id": 1, "messages": [{"role": "user", "content": "I row."}]}],
}
TEXTS = {
    "notes.csv": 'Notes\ntext;date;metadata\n"I row.";25/03/2026 14:30;{}\nI swim.;1 May 26;\n',
    "diary.md": "---\ntitle: 'Atlas'\ndate: 2026-03-01\n---\nA map.\n## 3 May\n```\nmake\n```\n",
}
ODD_VALUES = [
    None,
    True,
    0,
    -1,
    1e400,
    10**30,
    "",
    " ",
    "\ud800",
    "x" * 600,
    [],
    [[]],
    {},
    {"a": {}},
]
ODD_VALUES += ["0001-01-01T00:00+23:59", "8999-12-31T23:59-23:59", "31/31/31", "root", [None]]
ODD_BYTES = [b"", b'"', b"\n", b"\r", b"\x00", b"\xff", b"[", b"{", b"#", b":", b"9999", b"\\"]


def twisted(value, chance):
    if chance.random() < 0.06:
        return chance.choice(ODD_VALUES)
    if isinstance(value, dict):
        return {key: twisted(part, chance) for key, part in value.items() if chance.random() > 0.03}
    return [twisted(part, chance) for part in value] if isinstance(value, list) else value


def corrupted(data, chance):
    for _ in range(chance.randint(1, 3)):
        place = chance.randrange(len(data))
        new = chance.choice([*ODD_BYTES, chance.randbytes(1)])
        data = data[:place] + new + data[place + chance.choice([0, 1, len(new)]) :]
    return data


def spelt(name, records):
    return (as_lines(records) if name.endswith("l") else json.dumps(records)).encode()


@pytest.mark.parametrize("name", [*RECORDS, *TEXTS, "export.zip"])
def test_a_mangled_file_never_crashes_an_import(store, saved, tmp_path, name):
    chance, survived = random.Random(name), 0
    if name in RECORDS:
        clean = spelt(name, RECORDS[name])
    else:
        clean = TEXTS.get(name, "").encode() or write_zip(tmp_path / name, TEXTS).read_bytes()
    for _ in range(ROUNDS):
        data = corrupted(clean, chance)
        if name in RECORDS and chance.random() < 0.7:
            data = spelt(name, [twisted(record, chance) for record in RECORDS[name]])
        with suppress(InputError):
            survived += import_files(store, saved(name, data), at="2026-01-01", dry_run=True).files
    assert survived or name == "export.zip"
    assert store.brains() == []
