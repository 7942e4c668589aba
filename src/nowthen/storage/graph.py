"""The graph's own rows: the names in each claim, and the user's merges and splits."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict

from sqlalchemy import Table, Text, and_, select

from nowthen.claims import Named, Triple
from nowthen.storage.ledger import AnyRow, Ledger, among, ours
from nowthen.storage.schema import (
    brain_column,
    claims,
    links,
    memories,
    mentions,
    metadata,
    relations,
    required,
    sources,
)

# Hashes, so that no name outlives its memories. A name that was split off is its own target.
aliases = Table(
    "aliases", metadata, brain_column(), required("name", Text, key=True), required("target", Text)
)


_ONE, _OTHER = memories.alias(), memories.alias()
_DOUBTS = (
    select(_ONE.c.id, _OTHER.c.id)
    .select_from(links)
    .join(_ONE, and_(_ONE.c.brain == links.c.brain, _ONE.c.value == links.c.earlier_value))
    .join(_OTHER, and_(_OTHER.c.brain == links.c.brain, _OTHER.c.value == links.c.later_value))
    .where(ours(links), links.c.kind == "conflict")
    .where(_ONE.c.valid_to.is_(None), _OTHER.c.valid_to.is_(None))
)
_LABELS = select(sources.c.number, sources.c.id, sources.c.label).where(
    ours(sources), among(sources.c.number)
)


def in_doubt(ledger: Ledger) -> set[str]:
    """The memories in an open conflict."""
    return {memory_id for pair in ledger.rows(_DOUBTS) for memory_id in pair}


def labels(ledger: Ledger, numbers: Collection[int]) -> dict[int, AnyRow]:
    """The id and label of each of these sources."""
    return {row.number: row for row in ledger.each(_LABELS, numbers)}


def retag(ledger: Ledger, claim: int, named: Sequence[Named], related: Sequence[Triple]) -> None:
    for table, rows in ((mentions, named), (relations, related)):
        ledger.delete(table, "claim", [claim])
        ledger.insert(table, ({"claim": claim, **asdict(row)} for row in rows))
    ledger.update(claims, "number", [claim], revision=ledger.revision)


def rulings(ledger: Ledger) -> dict[str, str]:
    return {row.name: row.target for row in ledger.rows(select(aliases).where(ours(aliases)))}


def rule(ledger: Ledger, targets: Mapping[str, str]) -> None:
    ledger.delete(aliases, "name", targets)
    ledger.insert(aliases, ({"name": name, "target": target} for name, target in targets.items()))
