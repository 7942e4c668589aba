"""One transaction's view of one brain. Every statement that it runs is limited to that brain."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cache
from typing import Any

from sqlalchemy import (
    ColumnElement,
    Connection,
    Executable,
    FromClause,
    Row,
    Table,
    bindparam,
    delete,
    insert,
    select,
    update,
)
from sqlalchemy.exc import IntegrityError

from nowthen.storage.backend import Backend
from nowthen.storage.schema import brains

NO_BRAIN = -1
MOST_PARAMETERS = 900  # In one IN list; older SQLite builds allow no more than 999.
# Rows held at a time while a whole brain is read. More would keep waking Python's collector.
PAGE = 256
AnyRow = Row[*tuple[Any, ...]]

_COUNTERS = "revision", "epoch", "next_source", "next_entry"
_BRAIN = select(brains).where(brains.c.name == bindparam("name"))
_LOCKED_BRAIN = _BRAIN.with_for_update()
_FINISH = update(brains).where(brains.c.id == bindparam("this_brain"))


def ours(table: FromClause) -> ColumnElement[bool]:
    return table.c.brain == bindparam("this_brain")


def among(column: ColumnElement[Any]) -> ColumnElement[bool]:
    """Matches the values that are passed to `Ledger.each`."""
    return column.in_(bindparam("among", expanding=True))


class OvertakenError(Exception):
    """Rolls back a write that another has made stale. Even an empty commit raises the revision."""


class Ledger:
    """Statements are built once, at import: building one costs more than running it."""

    def __init__(self, connection: Connection, backend: Backend, name: str, *, write: bool) -> None:
        self.connection, self.backend, self.name = connection, backend, name
        row = self._locked(name) if write else connection.execute(_BRAIN, {"name": name}).first()
        self.brain: int = row.id if row else NO_BRAIN
        self.revision: int = (row.revision if row else 0) + write
        self.epoch: int = row.epoch if row else 0
        self.next_source: int = row.next_source if row else 0
        self.next_entry: int = row.next_entry if row else 0

    def _locked(self, name: str) -> AnyRow:
        while not (row := self.connection.execute(_LOCKED_BRAIN, {"name": name}).first()):
            try:
                with self.connection.begin_nested():
                    counters = dict.fromkeys(_COUNTERS, 0)
                    self.connection.execute(insert(brains), {"name": name, **counters})
            except IntegrityError:  # Another process made it first.
                continue
        return row

    def finish(self) -> None:
        self.run(_FINISH, **{name: getattr(self, name) for name in _COUNTERS})

    def still_has(self, earlier: "Ledger") -> bool:
        """Whether nothing that an earlier transaction saw has been removed or rewritten since."""
        return (self.brain, self.epoch) == (earlier.brain, earlier.epoch)

    def run(self, statement: Executable, **values: Any) -> None:
        self.connection.execute(statement, {"this_brain": self.brain, **values})

    def rows(self, statement: Executable, **values: Any) -> Sequence[AnyRow]:
        return self.connection.execute(statement, {"this_brain": self.brain, **values}).all()

    def pages(self, statement: Executable, **values: Any) -> Iterator[Sequence[AnyRow]]:
        result = self.connection.execute(statement, {"this_brain": self.brain, **values})
        return result.partitions(PAGE)

    def each(self, statement: Executable, keys: Iterable[object], **values: Any) -> list[AnyRow]:
        """Runs a statement that has an `among` condition, for any number of keys."""
        wanted, found = list(keys), list[AnyRow]()
        for start in range(0, len(wanted), MOST_PARAMETERS):
            some = {"this_brain": self.brain, "among": wanted[start : start + MOST_PARAMETERS]}
            result = self.connection.execute(statement, some | values)
            found += result.all() if result.returns_rows else []
        return found

    def insert(self, table: Table, rows: Iterable[Mapping[str, Any]]) -> None:
        if values := [{"brain": self.brain, **row} for row in rows]:
            self.connection.execute(_insert(table), values)

    def select(self, table: Table, column: str, keys: Iterable[object]) -> list[AnyRow]:
        return self.each(_matching(select, table, column), keys)

    def update(self, table: Table, column: str, keys: Iterable[object], **values: Any) -> None:
        self.each(_matching(update, table, column), keys, **values)

    def delete(self, table: Table, column: str, keys: Iterable[object]) -> None:
        self.each(_matching(delete, table, column), keys)

    def postings(self, term: str, start: int = 0) -> list[int]:
        if self.brain == NO_BRAIN:
            return []
        return self.backend.postings(self.connection, self.brain, term, start)

    def erase(self) -> None:
        self.backend.remove_terms(self.connection, self.brain, None)
        self.connection.execute(delete(brains).where(brains.c.id == self.brain))


@cache
def _insert(table: Table) -> Executable:
    return insert(table)


@cache
def _matching(verb: Any, table: Table, column: str) -> Executable:
    statement: Executable = verb(table).where(ours(table), among(table.c[column]))
    return statement
