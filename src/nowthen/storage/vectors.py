"""Which models made a store's vectors, and the way through all of them, a page at a time."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import Connection, Table, and_, bindparam, func, select, tuple_, update

from nowthen.claims import Vector
from nowthen.storage.ledger import AnyRow, Ledger, ours
from nowthen.storage.schema import brains, claims, entries, settings, sources

# The settings that name the makers of `entries.vector` and of `claims.slot`.
SEARCH, SLOTS = "embedder", "slots"
Place = tuple[int, int]  # A brain's id, and the number of an entry in it.
START: Place = (-1, -1)

_MAKERS = select(settings).where((settings.c.name == SEARCH) | (settings.c.name == SLOTS))


def _walk(table: Table, text: Any) -> Any:
    return (
        select(table.c.brain, brains.c.name, table.c.number, text.label("text"))
        .join_from(table, brains, brains.c.id == table.c.brain)
        .where(tuple_(table.c.brain, table.c.number) > tuple_(bindparam("id"), bindparam("number")))
        .order_by(table.c.brain, table.c.number)
    )


def _beside_entry(table: Table, column: str) -> Any:
    return and_(table.c.brain == entries.c.brain, table.c.number == entries.c[column])


_SPAN = func.substr(sources.c.text, entries.c.start + 1, entries.c.stop - entries.c.start)
_TEXTS = {
    SEARCH: _walk(entries, func.coalesce(func.nullif(claims.c.text, ""), _SPAN))
    .join(sources, _beside_entry(sources, "source"))
    .outerjoin(claims, _beside_entry(claims, "number")),
    SLOTS: _walk(claims, claims.c.text).where(~claims.c.forgotten),
}
_REPLACE = {
    kind: update(table)
    .where(ours(table), table.c.number == bindparam("entry"))
    .values({column: bindparam("made", type_=table.c[column].type)})
    for kind, table, column in ((SEARCH, entries, "vector"), (SLOTS, claims, "slot"))
}


def makers(connection: Connection) -> dict[str, str]:
    return {row.name: row.value for row in connection.execute(_MAKERS)}


def page(connection: Connection, kind: str, after: Place, size: int) -> list[AnyRow]:
    """The next texts, all from one brain."""
    query = _TEXTS[kind].limit(size)
    rows = connection.execute(query, {"id": after[0], "number": after[1]}).all()
    return [row for row in rows if row.brain == rows[0].brain]


def replace(ledger: Ledger, kind: str, numbers: Sequence[int], made: Vector) -> None:
    values = [
        {"this_brain": ledger.brain, "entry": number, "made": vector.tobytes()}
        for number, vector in zip(numbers, made, strict=True)
    ]
    ledger.connection.execute(_REPLACE[kind], values)
    ledger.epoch += 1
