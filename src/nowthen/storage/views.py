"""Assembles the records that callers see: memories, hits and sources."""

import json
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Any

from sqlalchemy import and_, case, func, select

from nowthen.records import Hit, Memory, Source, Status
from nowthen.storage import reads
from nowthen.storage.ledger import AnyRow, Ledger, among, ours
from nowthen.storage.schema import claims, entries, memories, sources
from nowthen.timeline import fading, runs
from nowthen.words import visible

CITED = 2000  # Characters of a source that come with a citation.
CONTEXT = 500  # Of those, how many may come before the quote.


def _on(table: Any, column: Any, other: Any) -> Any:
    return and_(table.c.brain == other.table.c.brain, column == other)


_OFFSET = case((entries.c.stop > CITED, entries.c.start - CONTEXT), else_=0)
_FROM = case((_OFFSET > 0, _OFFSET), else_=0)
_LENGTH = case((entries.c.stop - _FROM > CITED, entries.c.stop - _FROM), else_=CITED)
_CITATION = (
    *(column for column in sources.c if column.name != "text"),
    func.substr(sources.c.text, _FROM + 1, _LENGTH).label("text"),
    (entries.c.start - _FROM).label("start"),
    (entries.c.stop - _FROM).label("stop"),
    entries.c.number.label("entry"),
)
_CITED = entries.join(sources, _on(sources, sources.c.number, entries.c.source))
_TURNS = select(*_CITATION).select_from(_CITED).where(ours(entries), among(entries.c.number))
_CITATIONS = (
    select(*_CITATION, claims.c.memory)
    .select_from(claims.join(_CITED, _on(entries, entries.c.number, claims.c.number)))
    .where(ours(claims), among(claims.c.memory))
)
_DESCRIBING = "text subject kind scope key importance said_at event_from event_to".split()
_MEMORIES = (
    select(memories, *(claims.c[name] for name in _DESCRIBING))
    .join(claims, _on(claims, claims.c.number, memories.c.lead))
    .where(ours(memories))
)
_BY_LEAD, _BY_ID = (_MEMORIES.where(among(column)) for column in (memories.c.lead, memories.c.id))


@dataclass(frozen=True, slots=True)
class View:
    """A ledger as seen at a moment, which gives statuses, and from a time zone."""

    ledger: Ledger
    at: datetime
    zone: tzinfo

    def memories(self, leads: Sequence[int]) -> list[Memory]:
        """In the order of their leads. One that has gone is left out."""
        rows = {row.lead: row for row in self.ledger.each(_BY_LEAD, leads)}
        return self._memories([rows[lead] for lead in leads if lead in rows])

    def memories_by_id(self, ids: Iterable[str]) -> dict[str, Memory]:
        return {memory.id: memory for memory in self._memories(self.ledger.each(_BY_ID, set(ids)))}

    def hits(self, scores: dict[int, float], turns: Iterable[int] = ()) -> dict[int, Hit]:
        """A hit for each entry: a plain turn if it is in `turns`, else the memory that it leads."""
        plain = set(turns)
        rows = self.ledger.each(_BY_LEAD, scores.keys() - plain)
        cited = self._citations(rows)
        found = {
            row.lead: Hit(
                text=row.text,
                memory_id=row.id,
                status=self._status(row),
                source=cited[row.id][0].label,
                sources=cited[row.id],
                said_at=row.said_at.astimezone(self.zone),
                valid_from=row.valid_from.astimezone(self.zone),
                valid_to=self._local(row.valid_to),
                score=scores[row.lead],
            )
            for row in rows
        }
        for entry, source in self.turns(plain).items():
            found[entry] = Hit(
                text=source.quote,
                memory_id=None,
                status="current",
                source=source.label,
                sources=[source],
                said_at=source.said_at,
                valid_from=source.said_at,
                valid_to=None,
                score=scores[entry],
            )
        return {entry: found[entry] for entry in scores if entry in found}

    def turns(self, numbers: Iterable[int]) -> dict[int, Source]:
        return {row.entry: self._cited(row) for row in self.ledger.each(_TURNS, numbers)}

    def source(self, row: AnyRow, quote: str | None = None) -> Source:
        text = visible(row.text)
        return Source(
            id=row.id,
            text=text,
            quote=text if quote is None else quote,
            label=row.label,
            role=row.role,
            speaker=row.speaker,
            conversation=row.conversation,
            scope=row.scope,
            said_at=row.said_at.astimezone(self.zone),
            dated=row.dated,
            recorded_at=row.recorded_at.astimezone(self.zone),
            metadata=json.loads(row.metadata),
        )

    def _cited(self, row: AnyRow) -> Source:
        return self.source(row, visible(row.text[row.start : row.stop]))

    def _citations(self, rows: Sequence[AnyRow]) -> dict[str, list[Source]]:
        """Each memory's sources, earliest first."""
        cited: dict[str, dict[str, Source]] = defaultdict(dict)
        found = self.ledger.each(_CITATIONS, (row.id for row in rows))
        for row in sorted(found, key=lambda row: (not row.dated, row.said_at, row.entry)):
            if row.id not in cited[row.memory]:
                cited[row.memory][row.id] = self._cited(row)
        return {memory: list(by_id.values()) for memory, by_id in cited.items()}

    def _memories(self, rows: Sequence[AnyRow]) -> list[Memory]:
        cited, conflicts = self._citations(rows), self._conflicts(rows)
        named = reads.names_in(self.ledger, (row.lead for row in rows))
        return [
            self._memory(row, cited[row.id], sorted(named[row.lead]), conflicts[row.id])
            for row in rows
        ]

    def _memory(
        self, row: AnyRow, cited: list[Source], named: list[str], conflicts: list[str]
    ) -> Memory:
        silent_days = (self.at - row.last_said_at) / timedelta(days=1)
        half_life = fading.HALF_LIFE_DAYS[row.kind]
        return Memory(
            id=row.id,
            text=row.text,
            subject=row.subject,
            kind=row.kind,
            status=self._status(row),
            scope=row.scope,
            key=row.key,
            importance=row.importance,
            confidence=row.confidence,
            valid_from=row.valid_from.astimezone(self.zone),
            valid_to=self._local(row.valid_to),
            event_from=self._local(row.event_from),
            event_to=self._local(row.event_to),
            pinned=row.pinned,
            faded=not row.pinned
            and fading.has_faded(half_life, row.importance, len(cited), silent_days),
            entities=named,
            metadata={name: value for source in cited for name, value in source.metadata.items()},
            sources=cited,
            conflicts_with=conflicts,
        )

    def _conflicts(self, rows: Sequence[AnyRow]) -> dict[str, list[str]]:
        """A conflict is open while neither side has ended."""
        found: dict[str, list[str]] = defaultdict(list)
        links = reads.links_of(self.ledger, {row.value for row in rows})
        doubts = [link for link in links if link.kind == "conflict"]
        standing = {
            stored.run.value: stored.id
            for stored in reads.memories_by(self.ledger, "value", runs.values_in(*doubts))
            if self._status(stored.run) in ("current", "upcoming")
        }
        for link in doubts:
            one, other = standing.get(link.earlier_value), standing.get(link.later_value)
            if one and other and other not in found[one]:
                found[one].append(other)
                found[other].append(one)
        return found

    def _status(self, run: Any) -> Status:
        return runs.status(run.valid_from, run.valid_to, run.retracted, self.at)

    def _local(self, moment: datetime | None) -> datetime | None:
        return None if moment is None else moment.astimezone(self.zone)
