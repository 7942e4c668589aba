"""The rows that the graph is derived from, and the user's merges and splits.

Times here are microseconds: a large brain gives too many rows to make datetimes for.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import asdict
from typing import Any, NamedTuple

from sqlalchemy import (
    BigInteger,
    ColumnElement,
    Select,
    Table,
    Text,
    and_,
    func,
    literal,
    or_,
    select,
    type_coerce,
)

from nowthen.claims import GLOBAL, SPEAKER, Named, Triple
from nowthen.storage.ledger import MOST_PARAMETERS, AnyRow, Ledger, among, ours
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

NEVER = 2**63 - 1

# Hashes, so that no name outlives its memories. A name that was split off is its own target.
aliases = Table(
    "aliases", metadata, brain_column(), required("name", Text, key=True), required("target", Text)
)


class Said(NamedTuple):
    """A relation in a claim. With no predicate, it is a mention of the subject."""

    subject: str
    predicate: str
    object: str
    confidence: float
    claim: int
    source: int
    speaker: str | None
    said_at: int
    importance: float
    memory: str
    pinned: bool
    retracted: bool
    valid_from: int
    valid_to: int


def _of_claims(table: Table, *columns: ColumnElement[Any]) -> Select[*tuple[Any, ...]]:
    same = and_(claims.c.brain == table.c.brain, claims.c.number == table.c.claim)
    return select(*columns).select_from(table).join(claims, same).where(ours(table))


def _said(table: Table, *triple: ColumnElement[str]) -> Select[*tuple[Any, ...]]:
    return _of_claims(
        table,
        *triple,
        table.c.confidence * claims.c.confidence,
        claims.c.number,
        claims.c.source,
        claims.c.speaker,
        type_coerce(claims.c.said_at, BigInteger),
        claims.c.importance,
        memories.c.id,
        memories.c.pinned,
        memories.c.retracted,
        type_coerce(memories.c.valid_from, BigInteger),
        func.coalesce(type_coerce(memories.c.valid_to, BigInteger), NEVER),
    ).join(memories, and_(memories.c.brain == claims.c.brain, memories.c.id == claims.c.memory))


_MENTIONS = _said(mentions, mentions.c.name, literal(""), literal(""))
_RELATIONS = _said(relations, relations.c.subject, relations.c.predicate, relations.c.object)
_NAMED = mentions.c.name, claims.c.speaker, mentions.c.type
_SPELLINGS = _of_claims(mentions, *_NAMED, func.count()).group_by(*_NAMED)
_SPEAKERS = (
    _of_claims(relations, literal(SPEAKER), claims.c.speaker, literal("person"), func.count())
    .where(relations.c.subject == SPEAKER)
    .group_by(claims.c.speaker)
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


class GraphRows:
    """A scope sees itself and `global`; None sees all. `names` narrows the rows, but may not."""

    def __init__(self, ledger: Ledger, scope: str | None) -> None:
        self._ledger, self._scope = ledger, scope

    def spellings(self) -> list[AnyRow]:
        """Each name as it was written, with its speaker, its type, and how often it was so."""
        return [*self._rows(_SPELLINGS), *self._rows(_SPEAKERS)]

    def namings(self) -> list[Said]:
        return self._said(_RELATIONS.where(relations.c.predicate == "is", ~memories.c.retracted))

    def mentions(self, names: Collection[str] | None) -> list[Said]:
        return self._said(_MENTIONS, names, mentions.c.name)

    def relations(self, names: Collection[str] | None) -> list[Said]:
        return self._said(_RELATIONS, names, relations.c.subject, relations.c.object)

    def of_speakers(self) -> list[Said]:
        return self._said(_RELATIONS.where(relations.c.subject == SPEAKER))

    def in_doubt(self) -> set[str]:
        """The memories in an open conflict."""
        return {memory_id for pair in self._ledger.rows(_DOUBTS) for memory_id in pair}

    def labels(self, numbers: Collection[int]) -> dict[int, AnyRow]:
        return {row.number: row for row in self._ledger.each(_LABELS, numbers)}

    def _said(
        self,
        query: Select[*tuple[Any, ...]],
        names: Collection[str] | None = None,
        *columns: ColumnElement[str],
    ) -> list[Said]:
        if names is not None and len(names) * len(columns) <= MOST_PARAMETERS:
            query = query.where(or_(*(column.in_(names) for column in columns)))
        return list(map(Said._make, self._rows(query)))

    def _rows(self, query: Select[*tuple[Any, ...]]) -> Sequence[AnyRow]:
        if self._scope is not None:
            query = query.where(claims.c.scope.in_({self._scope, GLOBAL}))
        return self._ledger.rows(query)


def retag(ledger: Ledger, claim: int, named: Sequence[Named], related: Sequence[Triple]) -> None:
    for table, rows in ((mentions, named), (relations, related)):
        ledger.delete(table, "claim", [claim])
        ledger.insert(table, ({"claim": claim, **asdict(row)} for row in rows))


def rulings(ledger: Ledger) -> dict[str, str]:
    return {row.name: row.target for row in ledger.rows(select(aliases).where(ours(aliases)))}


def rule(ledger: Ledger, targets: Mapping[str, str]) -> None:
    ledger.delete(aliases, "name", targets)
    ledger.insert(aliases, ({"name": name, "target": target} for name, target in targets.items()))
