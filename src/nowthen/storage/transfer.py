"""Reads and writes a brain's rows in bulk, finds those that are wrong, and copies a store."""

import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

from sqlalchemy import ColumnElement, Table, and_, exists, func, literal, select, tuple_, union
from sqlalchemy.exc import DataError, IntegrityError

from nowthen.errors import InputError, StoreError
from nowthen.storage.database import Database
from nowthen.storage.graph import aliases
from nowthen.storage.ledger import Ledger, ours
from nowthen.storage.schema import (
    claims,
    entries,
    links,
    memories,
    mentions,
    receipts,
    relations,
    sources,
)
from nowthen.storage.sqlite import Sqlite
from nowthen.words import terms

PAGE = 256
Fields = dict[str, Any]
_NO_BYTES = func.coalesce(func.length(entries.c.vector), 0) == 0

# Every table of a brain, under the name that an export gives its rows.
TABLES = {
    "source": sources,
    "claim": claims,
    "entry": entries,
    "memory": memories,
    "link": links,
    "mention": mentions,
    "relation": relations,
    "alias": aliases,
    "receipt": receipts,
}


def pages(ledger: Ledger, kind: str) -> Iterator[list[Fields]]:
    """In the order of their keys. An entry comes with the `text` that it is found by."""
    table = TABLES[kind]
    key = [column for column in table.primary_key if column.name != "brain"]
    query = first = select(table).where(ours(table)).order_by(*key).limit(PAGE)
    while page := [row._asdict() for row in ledger.rows(query)]:
        query = first.where(tuple_(*key) > tuple_(*(literal(page[-1][c.name]) for c in key)))
        yield _with_texts(ledger, page) if table is entries else page


def _with_texts(ledger: Ledger, page: list[Fields]) -> list[Fields]:
    claimed = {
        r.number: r.text for r in ledger.select(claims, "number", (e["number"] for e in page))
    }
    said = {r.number: r.text for r in ledger.select(sources, "number", {e["source"] for e in page})}
    for entry in page:
        span = said.get(entry["source"], "")[entry["start"] : entry["stop"]]
        entry["text"] = claimed.get(entry["number"]) or span
    return page


def add(ledger: Ledger, kind: str, page: Sequence[Fields]) -> None:
    table = TABLES[kind]
    if table is receipts:  # A brain that has kept nothing may still have these.
        ledger.delete(receipts, "digest", (row["digest"] for row in page))
    derived: list[Fields] = [{"revision": ledger.revision}] * len(page)
    if table is entries:
        indexed = {row["number"]: terms(row["text"]) for row in page}
        derived = [{"asks": "?" in r["text"], "length": len(indexed[r["number"]])} for r in page]
    rows = (more | row for more, row in zip(derived, page, strict=True))
    try:
        ledger.insert(table, ({k: v for k, v in row.items() if k in table.c} for row in rows))
    except (IntegrityError, DataError) as error:
        raise InputError(f"It is damaged: a {kind} is there twice, or cannot be stored.") from error
    if table is entries:
        ledger.backend.add_terms(ledger.connection, ledger.brain, indexed)


def matches(ledger: Ledger, kind: str, page: Sequence[Fields], column: str) -> list[bool]:
    """For each row whose number the brain has, whether the two agree in a column."""
    given = {row["number"]: row[column] for row in page}
    held = ledger.select(TABLES[kind], "number", given)
    return [row._mapping[column] == given[row.number] for row in held]


def _has(table: Table, holder: Table, **equal: str) -> ColumnElement[bool]:
    same = (holder.c[theirs] == table.c[own] for theirs, own in equal.items())
    return exists().where(holder.c.brain == table.c.brain, *same)


def _count(ledger: Ledger, table: Table, *conditions: ColumnElement[bool]) -> int:
    query = select(func.count()).select_from(table).where(ours(table), *conditions)
    return int(ledger.rows(query)[0][0])


def size(ledger: Ledger, kind: str) -> int:
    return _count(ledger, TABLES[kind])


def broken_rows(ledger: Ledger) -> list[str]:
    """What is wrong with the rows that nothing can be rebuilt without."""
    spans = _has(entries, sources, number="source")
    faults: Mapping[str, tuple[Table, ColumnElement[bool]]] = {
        "sources numbered beyond the count": (sources, sources.c.number >= ledger.next_source),
        "entries numbered beyond the count": (entries, entries.c.number >= ledger.next_entry),
        "claims numbered beyond the count": (claims, claims.c.number >= ledger.next_entry),
        "entries without their source": (entries, ~spans),
        "claims without their entry": (
            claims,
            and_(~claims.c.forgotten, ~_has(claims, entries, number="number", source="source")),
        ),
        "links without their claims": (
            links,
            ~and_(_has(links, claims, number="earlier"), _has(links, claims, number="later")),
        ),
        "mentions without their claim": (mentions, ~_has(mentions, claims, number="claim")),
        "relations without their claim": (relations, ~_has(relations, claims, number="claim")),
    }
    counts = {what: _count(ledger, *fault) for what, fault in faults.items()}
    return [f"{what}: {count:,}" for what, count in counts.items() if count]


def headless_memories(ledger: Ledger) -> list[str]:
    count = _count(ledger, memories, ~_has(memories, claims, number="lead", memory="id"))
    return [f"memories without their claim: {count:,}"] if count else []


def without_vectors(ledger: Ledger) -> list[Fields]:
    """The first page of such entries."""
    empty = entries.c.vector.is_(None) if ledger.backend.scores_vectors else _NO_BYTES
    rows = ledger.rows(select(entries).where(ours(entries), empty).limit(PAGE))
    return _with_texts(ledger, [row._asdict() for row in rows])


def value_pages(ledger: Ledger) -> Iterator[list[int]]:
    query = union(*(select(table.c.value).where(ours(table)) for table in (claims, memories)))
    values = sorted(row[0] for row in ledger.rows(query))
    return (values[start : start + PAGE] for start in range(0, len(values), PAGE))


def rebuild_words(ledger: Ledger) -> None:
    ledger.backend.remove_terms(ledger.connection, ledger.brain, None)
    for page in pages(ledger, "entry"):
        indexed = {entry["number"]: terms(entry["text"]) for entry in page}
        ledger.backend.add_terms(ledger.connection, ledger.brain, indexed)
    ledger.epoch += 1


def file_of(database: Database) -> Path | None:
    return database.backend.path if isinstance(database.backend, Sqlite) else None


def file_damage(database: Database) -> list[str]:
    """What SQLite finds wrong with its own pages and indexes. A server looks after its files."""
    if file_of(database) is None:
        return []
    with database.transaction() as connection:
        found = list(connection.exec_driver_sql("PRAGMA integrity_check(10)").scalars())
        orphans = connection.exec_driver_sql("PRAGMA foreign_key_check").first()
    return [line for line in found if line != "ok"] + (["rows of no brain"] if orphans else [])


def is_corruption(error: StoreError) -> bool:
    original = getattr(error.__cause__, "orig", None)
    return str(getattr(original, "sqlite_errorname", "")).startswith("SQLITE_CORRUPT")


def rebuild_file_indexes(database: Database) -> None:
    if file_of(database):
        with database.transaction(write=True) as connection:
            connection.exec_driver_sql("REINDEX")
            connection.exec_driver_sql("INSERT INTO words (words) VALUES ('rebuild')")


def copy_file(database: Database, target: Path) -> None:
    """Copies one snapshot, while others go on writing."""
    try:
        with database.transaction() as connection, closing(sqlite3.connect(target)) as copy:
            original: Any = connection.connection.driver_connection
            original.backup(copy)
    except sqlite3.Error as error:
        raise StoreError(f"No backup was made: {error}. The store was not changed.") from error
