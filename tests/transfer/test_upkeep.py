import sqlite3
import stat
from contextlib import closing

import pytest

import nowthen
from nowthen import InputError, transfer


def tamper(path, statement):
    with closing(sqlite3.connect(path)) as connection, connection:
        connection.execute(statement)


def test_a_backup_has_what_was_committed_and_nothing_half_made(lived_in, path, tmp_path, state):
    copy = tmp_path / "copy.db"
    with closing(sqlite3.connect(path)) as writer:
        writer.execute("DELETE FROM memories")
        transfer.backup(lived_in, copy)

    assert stat.S_IMODE(copy.stat().st_mode) == 0o600
    assert not list(tmp_path.glob(".nowthen-*"))
    with nowthen.open(copy) as restored:
        assert state(restored) == state(lived_in)
    with pytest.raises(InputError, match="overwrites nothing"):
        transfer.backup(lived_in, copy)


@pytest.mark.parametrize(
    ("statement", "problem"),
    [
        ("DELETE FROM words", "words that are wrongly indexed"),
        ("DELETE FROM words_data WHERE id > 10", "the file"),
        ("UPDATE entries SET vector = x''", "entries without a vector"),
        ("UPDATE memories SET valid_to = NULL", "memories that differ from their claims"),
        ("DELETE FROM memories WHERE NOT pinned", "memories that differ from their claims"),
    ],
)
def test_a_broken_index_is_found_and_rebuilt(lived_in, path, state, statement, problem):
    before = state(lived_in)
    tamper(path, statement)

    with nowthen.open(path) as damaged:
        found = transfer.check(damaged)
        mended = transfer.check(damaged, repair=True)

        assert problem in found.problems[0]
        assert (mended.problems, mended.repaired) == ([], found.problems)
        assert state(damaged) == before


def test_a_loss_that_cannot_be_rebuilt_is_still_a_problem_after_repair(lived_in, path, cli):
    assert "sound" in cli("check").stdout
    tamper(path, "DELETE FROM sources WHERE text = 'I keep bees.'")

    said = cli("check", "--repair", code=1).stdout

    assert "ana: entries without their source: 1" in said and "Restore a backup" in said
