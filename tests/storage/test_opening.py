import os
import pwd
import sqlite3
import tempfile
from contextlib import closing
from pathlib import Path, PureWindowsPath

import pytest

import nowthen
from nowthen.errors import StoreError
from nowthen.storage.database import set_setting
from nowthen.storage.sqlite import _uri
from nowthen.store import shared
from tests.storage.processes import Child


def refused(path, message):
    before = path.read_bytes()
    with pytest.raises(StoreError, match=message), nowthen.open(path) as store:
        list(store.brain().memories())
    return path.read_bytes() == before


def test_a_file_that_is_no_database_is_left_as_it_is(path):
    path.write_text("Dear diary,\n" * 100)

    assert refused(path, "not a nowthen store")


@pytest.mark.parametrize("tables", [["notes"], ["settings", "brains", "claims"]])
def test_another_programs_database_is_left_as_it_is(path, tables):
    with closing(sqlite3.connect(path)) as connection:
        for table in tables:
            connection.execute(f"CREATE TABLE {table} (body)")

    assert refused(path, "not a nowthen store")


@pytest.mark.parametrize("damage", ["cut short", "overwritten"])
def test_a_damaged_store_says_so(path, damage):
    with nowthen.open(path) as store:
        store.brain().remember("I keep bees")
    whole = path.read_bytes()
    path.write_bytes(whole[:8192] + (b"" if damage == "cut short" else b"x" * len(whole[8192:])))

    assert refused(path, "is damaged")


def test_a_path_that_cannot_even_be_looked_at_is_explained(tmp_path):
    with pytest.raises(StoreError, match="Cannot create the store"):
        nowthen.open(tmp_path / ("x" * 300))


def test_a_newer_format_is_refused(store, location):
    with shared(store).database.transaction(write=True) as connection:
        set_setting(connection, "format", "99")

    with pytest.raises(StoreError, match=r"format 99, from a newer nowthen.*Upgrade"):
        nowthen.open(location)


@pytest.mark.parametrize("folder_mode", [0o777, 0o555], ids=["file", "file and folder"])
def test_a_read_only_store_can_be_read_and_refuses_writes(warm, folder_mode):
    def use(report, path):
        if os.geteuid() == 0:  # Permissions do not bind root.
            os.setuid(pwd.getpwnam("nobody").pw_uid)
        with nowthen.open(path) as store:
            report([hit.text for hit in store.brain().search("bees")])
            with pytest.raises(StoreError, match=r"is read-only\. Nothing was changed"):
                store.brain().remember("I play the oboe")

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.db")
        with nowthen.open(path) as store:
            store.brain().remember("I keep bees")
        path.chmod(0o444)
        path.parent.chmod(folder_mode)

        assert Child(use, path).reports() == [["I keep bees"]]


@pytest.mark.parametrize(
    ("where", "message"),
    [("", "is a folder"), ("file/memory.db", "Cannot create the store")],
)
def test_a_path_that_cannot_be_a_store_says_why(tmp_path, where, message):
    (tmp_path / "file").touch()

    with pytest.raises(StoreError, match=message):
        nowthen.open(tmp_path / where)


@pytest.mark.parametrize("where", [":memory:", "mysql://root:hunter2@127.0.0.1/db"])
def test_other_kinds_of_database_are_refused(where):
    with pytest.raises(StoreError, match=r"^A store is a file's path or a postgresql:// URL\.$"):
        nowthen.open(where)


def test_a_closed_store_says_so(store, brain):
    store.close()

    with pytest.raises(StoreError, match="has been closed"):
        brain.search("bees")


def test_a_path_on_a_windows_share_gives_a_uri_with_no_host():
    assert _uri(PureWindowsPath(r"\\nas\team\my memory.db")) == "file:////nas/team/my%20memory.db"
    assert _uri(PureWindowsPath(r"C:\memory.db")) == "file:///C:/memory.db"
