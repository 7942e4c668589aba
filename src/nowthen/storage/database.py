"""Opens a store, brings it to the current format, and hands out transactions."""

import os
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from weakref import WeakSet

from sqlalchemy import Connection, Engine, insert, inspect, select, update
from sqlalchemy.exc import DBAPIError
from sqlalchemy.exc import TimeoutError as PoolTimeoutError

from nowthen.errors import StoreError
from nowthen.storage.backend import PATIENCE, Backend
from nowthen.storage.ledger import Ledger
from nowthen.storage.schema import FORMAT, brains, settings
from nowthen.storage.sqlite import Sqlite

_migrating = threading.Lock()  # Alembic keeps its context in a global.
_engines: WeakSet[Engine] = WeakSet()


def _close_idle_connections() -> None:
    """A connection that two processes inherit corrupts a SQLite file, and garbles a socket."""
    for engine in list(_engines):
        engine.dispose()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_close_idle_connections)


def _backend(location: str) -> Backend:
    if location.startswith(("postgresql://", "postgres://", "postgresql+psycopg://")):
        from nowthen.storage.postgres import Postgres

        return Postgres(location)
    if "://" in location or location == ":memory:":
        raise StoreError("A store is a file's path or a postgresql:// URL.")
    return Sqlite(Path(location).expanduser())


class Database:
    def __init__(self, location: str) -> None:
        self.backend = _backend(location)
        self._closed = False
        _engines.add(self.backend.engine)
        try:
            with self.transaction() as connection:
                found, owed = self._format(connection), self.backend.owes_scrub(connection)
            if found < FORMAT:
                self._migrate()
            elif owed:
                with suppress(StoreError):  # It stays owed, and the store is fit for use.
                    self.backend.scrub(patience=0)
        except BaseException:
            self.close()
            raise

    def _format(self, connection: Connection) -> int:
        """0 for an empty database."""
        where, tables = self.backend.description, inspect(connection).get_table_names()
        if not tables:
            return 0
        found = None
        if {"settings", "brains", "claims"} <= set(tables):
            # Another program's table of this name may have any columns.
            rows = connection.exec_driver_sql("SELECT * FROM settings LIMIT 100").mappings()
            found = {row.get("name"): row.get("value") for row in rows}.get("format")
        if not (isinstance(found, str) and found.isdecimal()):
            raise StoreError(
                f"{where} is not a nowthen store. It was left as it is; choose another."
            )
        if int(found) > FORMAT:
            raise StoreError(
                f"{where} has format {found}, from a newer nowthen; this one reads up to format "
                f"{FORMAT}. It was left as it is. Upgrade nowthen to open it."
            )
        return int(found)

    def _migrate(self) -> None:
        from nowthen.storage.migrations import upgrade

        with self._explained():
            self.backend.prepare()
        with _migrating, self.transaction(write=True) as connection:
            found = self._format(connection)  # Another process may have got here first.
            if not found:
                self.backend.create_types(connection)
            if found < FORMAT:
                upgrade(connection, self.backend)
                set_setting(connection, "format", str(FORMAT))

    @contextmanager
    def _explained(self) -> Iterator[None]:
        if self._closed:
            raise StoreError(f"{self.backend.description} has been closed. Open it again.")
        try:
            yield
        except DBAPIError as error:
            raise StoreError(self.backend.explain(error)) from error
        except PoolTimeoutError as error:
            raise StoreError(
                f"Every connection to {self.backend.description} was in use for {PATIENCE} "
                "seconds. Nothing was changed; raise `pool` in the URL."
            ) from error

    @contextmanager
    def _begun(self, *, write: bool) -> Iterator[Connection]:
        with self._explained(), self.backend.engine.connect() as connection:
            self.backend.begin(connection, write=write)
            yield connection
            if write:
                connection.commit()

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Connection]:
        """For the tables that belong to no brain. Writes to those take turns."""
        with self._begun(write=write) as connection:
            if write:
                self.backend.lock_store(connection)
            yield connection

    @contextmanager
    def reading(self, brain: str) -> Iterator[Ledger]:
        """One snapshot of a brain. A brain that was never written reads as empty."""
        with self.transaction() as connection:
            yield Ledger(connection, self.backend, brain, write=False)

    @contextmanager
    def writing(self, brain: str) -> Iterator[Ledger]:
        """Holds the brain's write lock, so nothing slow belongs inside, least of all a model."""
        with self._begun(write=True) as connection:
            ledger = Ledger(connection, self.backend, brain, write=True)
            yield ledger
            ledger.finish()

    def brain_names(self) -> list[str]:
        with self.transaction() as connection:
            return sorted(connection.scalars(select(brains.c.name)))

    def settings(self) -> dict[str, str]:
        with self.transaction() as connection:
            return {row.name: row.value for row in connection.execute(select(settings))}

    def scrub(self) -> None:
        with self._explained():
            self.backend.scrub(PATIENCE)

    def close(self) -> None:
        self._closed = True
        self.backend.engine.dispose()


def set_setting(connection: Connection, name: str, value: str) -> None:
    known = update(settings).where(settings.c.name == name).values(value=value)
    if not connection.execute(known).rowcount:
        connection.execute(insert(settings).values(name=name, value=value))
