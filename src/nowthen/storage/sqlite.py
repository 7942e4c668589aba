"""SQLite: one file, in WAL mode, with FTS5 for the words."""

import os
import sqlite3
import time
from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from sqlalchemy import Connection, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from nowthen.errors import StoreError

PATIENCE = 120  # Seconds to wait for another writer.
ENTRY_BITS = 32  # A row of the word index is numbered by its brain, then its entry.

_ADVICE = {
    "SQLITE_NOTADB": "is not a nowthen store. It was left as it is; choose another path.",
    "SQLITE_CORRUPT": "is damaged. Restore it from a backup; `nowthen check` gives details.",
    "SQLITE_READONLY": "is read-only. Nothing was changed; check the file's and folder's permissions.",
    "SQLITE_CANTOPEN": "cannot be opened. Check the path, and the file's and folder's permissions.",
    "SQLITE_FULL": "cannot grow: the disk is full. Nothing was changed; free some space.",
    "SQLITE_IOERR": "could not be read or written. Nothing was changed; the disk may be full.",
    "SQLITE_BUSY": f"was locked by another program for {PATIENCE} seconds. Nothing was changed.",
}


class Sqlite:
    def __init__(self, path: Path) -> None:
        self.path, self.description = path.absolute(), str(path)
        if path.is_dir():
            raise StoreError(f"{path} is a folder. Give a file, such as {path / 'memory.db'}.")
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
        except OSError as error:
            if not path.is_file():
                raise StoreError(f"Cannot create the store {path}: {error.strerror}.") from error
        self.engine = create_engine(
            "sqlite://",
            creator=self._connect,
            poolclass=QueuePool,
            max_overflow=-1,
            hide_parameters=True,
        )

    def _connect(self) -> sqlite3.Connection:
        # With no isolation level the driver starts no transactions, so DDL can be rolled back.
        connection = sqlite3.connect(
            self.path, PATIENCE, isolation_level=None, check_same_thread=False
        )
        try:
            for pragma in ("foreign_keys = ON", "secure_delete = ON", "synchronous = FULL"):
                connection.execute(f"PRAGMA {pragma}")
        except sqlite3.Error:
            connection.close()
            raise
        return connection

    def begin(self, connection: Connection, *, write: bool) -> None:
        # IMMEDIATE takes the write lock now; upgrading a read lock later fails without waiting.
        connection.exec_driver_sql("BEGIN IMMEDIATE" if write else "BEGIN")

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        return nullcontext()

    def prepare(self) -> None:
        """Changing the journal mode ignores the busy timeout, so this waits by itself."""
        deadline = time.monotonic() + PATIENCE
        with self.engine.connect() as connection:
            while True:
                try:
                    connection.exec_driver_sql("PRAGMA journal_mode = WAL")
                except DBAPIError as error:
                    if _code(error) != "SQLITE_BUSY" or time.monotonic() > deadline:
                        raise
                    time.sleep(0.01)
                else:
                    return

    def create_search(self, connection: Connection) -> None:
        connection.exec_driver_sql(
            "CREATE VIRTUAL TABLE words USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)"
        )

    def add_terms(self, connection: Connection, brain: int, terms: dict[int, list[str]]) -> None:
        # Each brain has its own copy of a term, so that a look-up reads no other brain's list.
        rows = [
            (brain << ENTRY_BITS | entry, " ".join(f"{brain}x{term}" for term in words))
            for entry, words in terms.items()
        ]
        if rows:
            connection.exec_driver_sql("INSERT INTO words (rowid, terms) VALUES (?, ?)", rows)

    def remove_terms(
        self, connection: Connection, brain: int, entries: Sequence[int] | None
    ) -> None:
        first = brain << ENTRY_BITS
        whole_brain = [(first, first + (1 << ENTRY_BITS) - 1)]
        ranges = whole_brain if entries is None else [(first | n, first | n) for n in entries]
        if ranges:
            connection.exec_driver_sql("DELETE FROM words WHERE rowid BETWEEN ? AND ?", ranges)
            # FTS5 keeps deleted terms until its segments are merged.
            connection.exec_driver_sql("INSERT INTO words (words) VALUES ('optimize')")

    def postings(self, connection: Connection, brain: int, term: str, start: int) -> list[int]:
        first = brain << ENTRY_BITS
        joined = connection.exec_driver_sql(
            "SELECT group_concat(rowid - ?) FROM words WHERE words MATCH ? AND rowid >= ?",
            (first, f'"{brain}x{term}"', first + start),
        ).scalar()
        return list(map(int, joined.split(","))) if joined else []

    def scrub(self) -> None:
        with self.engine.connect() as connection:
            if connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
                raise StoreError(
                    f"It is deleted, but another program kept {self.description} busy, so old copies "
                    "may remain in its -wal file until that program closes the store."
                )

    def explain(self, error: DBAPIError) -> str:
        advice = _ADVICE.get(_code(error), f"could not be used: {error.orig}.")
        return f"{self.description} {advice}"


def _code(error: DBAPIError) -> str:
    return "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
