"""SQLite: one file, in WAL mode, with FTS5 for the words."""

import os
import sqlite3
import time
from collections.abc import Sequence
from pathlib import Path, PurePath
from typing import Any

from numpy.typing import NDArray
from sqlalchemy import Connection, NullPool, QueuePool, create_engine
from sqlalchemy.exc import DBAPIError

from nowthen.claims import Vector
from nowthen.errors import StoreError
from nowthen.storage.backend import PATIENCE

ENTRY_BITS = 32  # A row of the word index is numbered by its brain, then its entry.

_ADVICE = {
    "SQLITE_NOTADB": "is not a nowthen store. It was left as it is; choose another path.",
    "SQLITE_CORRUPT": "is damaged. Restore it from a backup; `nowthen check` gives details.",
    "SQLITE_READONLY": "is read-only. Nothing was changed; check its and its folder's permissions.",
    "SQLITE_CANTOPEN": "cannot be opened. Check the path, and the file's and folder's permissions.",
    "SQLITE_FULL": "cannot grow: the disk is full. Nothing was changed; free some space.",
    "SQLITE_IOERR": "could not be read or written. Nothing was changed; the disk may be full.",
    "SQLITE_BUSY": f"was locked by another program for {PATIENCE} seconds. Nothing was changed.",
}


class Sqlite:
    scores_vectors = False  # Some builds of Python cannot load extensions.

    def __init__(self, path: Path) -> None:
        self.path, self.description = path.absolute(), str(path)
        try:
            _create(path)
        except OSError as error:
            raise StoreError(f"Cannot create the store {path}: {error.strerror}.") from error
        real = path.resolve()
        self._log = real.with_name(f"{real.name}-wal")
        self._read_only = not (os.access(real, os.W_OK) and os.access(real.parent, os.W_OK))
        pool: dict[str, Any] = {"poolclass": QueuePool, "max_overflow": -1}
        if self._read_only:  # An immutable connection would never see its owner's later writes.
            pool = {"poolclass": NullPool}
        self.engine = create_engine(
            "sqlite://", creator=self._connect, hide_parameters=True, **pool
        )

    def _connect(self) -> sqlite3.Connection:
        # Even a reader creates the log. With none there, nobody is writing, and it can do without.
        alone = self._read_only and not self._log.exists()
        uri = _uri(self.path) + ("?immutable=1" if alone else "?mode=rw")
        # With no isolation level the driver starts no transactions, so DDL can be rolled back.
        connection = sqlite3.connect(
            uri, PATIENCE, isolation_level=None, check_same_thread=False, uri=True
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

    def lock_store(self, connection: Connection) -> None:
        """Every write holds the whole file."""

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

    def create_types(self, connection: Connection) -> None:
        """SQLite has all that the tables need."""

    def create_search(self, connection: Connection) -> None:
        connection.exec_driver_sql(
            "CREATE VIRTUAL TABLE words "
            "USING fts5(terms, tokenize=ascii, detail=none, columnsize=0)"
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
        # Commits with the deletion, so that a scrub is still owed if this process dies.
        connection.exec_driver_sql(f"PRAGMA user_version = {_deletions(connection) + 1}")

    def postings(self, connection: Connection, brain: int, term: str, start: int) -> list[int]:
        first = brain << ENTRY_BITS
        joined = connection.exec_driver_sql(
            "SELECT group_concat(rowid - ?) FROM words WHERE words MATCH ? AND rowid >= ?",
            (first, f'"{brain}x{term}"', first + start),
        ).scalar()
        return list(map(int, joined.split(","))) if joined else []

    def dot_products(self, connection: Connection, brain: int, vector: Vector) -> NDArray[Any]:
        raise NotImplementedError

    def owes_scrub(self, connection: Connection) -> bool:
        return _deletions(connection) > 0

    def scrub(self, patience: float) -> None:
        with self.engine.connect() as connection:
            try:
                owed = _deletions(connection)
                # secure_delete misses the stale copies that moving a row between pages leaves.
                connection.exec_driver_sql("VACUUM")
                if not _emptied_log(connection, patience):
                    raise self._unscrubbed("another program kept reading it")
                self.begin(connection, write=True)
                if _deletions(connection) == owed:
                    connection.exec_driver_sql("PRAGMA user_version = 0")
                connection.commit()
            except DBAPIError as error:
                raise self._unscrubbed(str(error.orig)) from error

    def _unscrubbed(self, why: str) -> StoreError:
        return StoreError(
            f"It is deleted, but old copies may remain in the files of {self.description}: {why}. "
            "They are cleared the next time that the store is opened."
        )

    def explain(self, error: DBAPIError) -> str:
        advice = _ADVICE.get(_code(error), f"could not be used: {error.orig}.")
        return f"{self.description} {advice}"


def _uri(path: PurePath) -> str:
    """SQLite allows no host in a URI, so the server of a Windows share goes into the path."""
    uri = path.as_uri()
    return uri if uri.startswith("file:///") else uri.replace("file://", "file:////", 1)


def _create(path: Path) -> None:
    """An empty file that only its owner can read, unless there is one."""
    if path.is_dir():
        raise StoreError(f"{path} is a folder. Give a file, such as {path / 'memory.db'}.")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        os.close(os.open(path, os.O_CREAT | os.O_EXCL, 0o600))
    except OSError:
        if not path.is_file():
            raise


def _deletions(connection: Connection) -> int:
    """Since the last scrub."""
    return int(connection.exec_driver_sql("PRAGMA user_version").scalar_one())


def _emptied_log(connection: Connection, patience: float) -> bool:
    """In short tries: one holds up every writer, and fails at once if another is under way."""
    deadline = time.monotonic() + patience
    connection.exec_driver_sql("PRAGMA busy_timeout = 200")
    try:
        while connection.exec_driver_sql("PRAGMA wal_checkpoint(TRUNCATE)").scalar():
            if time.monotonic() > deadline:
                return False
            time.sleep(0.2)
    finally:
        connection.exec_driver_sql(f"PRAGMA busy_timeout = {PATIENCE * 1000}")
    return True


def _code(error: DBAPIError) -> str:
    return "_".join(getattr(error.orig, "sqlite_errorname", "").split("_")[:2])
