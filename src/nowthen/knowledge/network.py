"""One snapshot of the graph. Nothing of it is stored, so it goes when the claims behind it do."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, cast

from nowthen.claims import SPEAKER
from nowthen.errors import NotFoundError
from nowthen.knowledge import weighing
from nowthen.knowledge.aliases import Aliases, Spelling, commonest
from nowthen.knowledge.names import OWNER
from nowthen.records import Entity, EntityType, Relation, Status
from nowthen.storage import summaries
from nowthen.storage.graph import NEVER, GraphRows, Said, rulings
from nowthen.storage.schema import EPOCH, MICROSECOND, microseconds
from nowthen.storage.views import View

MOST_MEMORY_IDS = 100  # The owner is in most of a brain's memories.


class Edge(NamedTuple):
    """A relation between two entities' ids, over one unbroken stretch of time."""

    subject: str
    predicate: str
    object: str
    status: Status
    valid_from: int
    valid_to: int
    evidence: list[Said]


class Network:
    def __init__(self, view: View, scope: str | None) -> None:
        ledger = view.ledger
        self._view, self._rows = view, GraphRows(ledger, scope)
        self.at = microseconds(view.at)
        spellings = cast(list[Spelling], self._rows.spellings())
        self.aliases = Aliases(spellings, self._rows.namings(), rulings(ledger), ledger.name)
        self._closed_goals = summaries.closed_goals(ledger)
        self._names_of: dict[str, list[str]] = defaultdict(list)
        for name, meant in self.aliases.meanings.items():
            for entity in meant:
                self._names_of[entity].append(name)

    def name(self, text: str) -> str:
        """The id of a name that some memory gives. The brain's own name stands for its owner."""
        for spelling in (text, OWNER) if text == self._view.ledger.name else (text,):
            if (name := self.aliases.id(spelling)) in self.aliases.names or name in self._names_of:
                return name
        raise self.missing(text)

    def find(self, text: str) -> str:
        entity = self.aliases.entity(self.name(text), self.at)
        if entity is None:
            raise self.missing(text)
        return entity

    def missing(self, text: str) -> NotFoundError:
        return NotFoundError(f"The brain {self._view.ledger.name!r} has no entity {text!r}.")

    def entities(self, wanted: Collection[str] | None = None) -> dict[str, Entity]:
        """By id, the most important first. One that only retracted memories name is left out."""
        evidence: dict[str, list[Said]] = defaultdict(list)
        used: dict[str, set[str]] = defaultdict(set)
        for name, said in self._mentions(wanted):
            entity = self.aliases.entity(name, said.said_at, said.claim)
            known = min(said.said_at, said.valid_from) <= self.at
            if entity and known and (wanted is None or entity in wanted):
                evidence[entity].append(said)
                used[entity].add(name)
        in_doubt = self._rows.in_doubt()
        found = {
            entity: self._entity(entity, used[entity], mentions, in_doubt)
            for entity, mentions in evidence.items()
            if not all(said.retracted for said in mentions)
        }
        return dict(sorted(found.items(), key=lambda item: (-item[1].importance, item[1].name)))

    def edges(self, touching: Collection[str] | None, status: str = "current") -> list[Edge]:
        """Oldest first."""
        grouped: dict[tuple[str, str, str], list[Said]] = defaultdict(list)
        for one, predicate, other, said in self._statements(touching):
            subject = self.aliases.entity(one, said.said_at, said.claim)
            target = self.aliases.entity(other, said.said_at, said.claim)
            touches = touching is None or subject in touching or target in touching
            if subject and target and subject != target and touches:
                grouped[subject, predicate, target].append(said)
        edges = (edge for triple, said in grouped.items() for edge in _edges(triple, said, self.at))
        return sorted(
            (edge for edge in edges if status in ("all", edge.status)),
            key=lambda edge: (edge.valid_from, edge.evidence[0].claim, edge[:3]),
        )

    def relations(self, edges: Sequence[Edge]) -> list[Relation]:
        sources = self._rows.labels({said.source for edge in edges for said in edge.evidence})
        ends = {end for edge in edges for end in (edge.subject, edge.object)}
        titles = {end: self._title(end) for end in ends}
        return [
            Relation(
                subject=titles[edge.subject],
                predicate=edge.predicate,
                object=titles[edge.object],
                confidence=round(weighing.support(edge.evidence), 4),
                status=edge.status,
                valid_from=self._moment(edge.valid_from),
                valid_to=None if edge.valid_to == NEVER else self._moment(edge.valid_to),
                source=sources[edge.evidence[0].source].label,
                source_ids=list({sources[said.source].id: None for said in edge.evidence}),
                memory_ids=list({said.memory: None for said in edge.evidence}),
            )
            for edge in edges
        ]

    def _stored(self, entities: Iterable[str]) -> set[str]:
        names = (
            self.aliases.names[n] for entity in entities for n in self._names_of.get(entity, ())
        )
        return {spelling for name in names for spelling in name.stored}

    def _mentions(self, entities: Collection[str] | None) -> Iterator[tuple[str, Said]]:
        """A role mentions its owner too, and a relation of "I" mentions the speaker."""
        stored = None if entities is None else self._stored(entities)
        speakers = self._rows.of_speakers() if stored is None or SPEAKER in stored else []
        for said in (*self._rows.mentions(stored), *speakers):
            name: str | None = self.aliases.id(said.subject, said.speaker)
            while name:
                yield name, said
                name = self.aliases.owner(name)

    def _statements(self, entities: Collection[str] | None) -> Iterator[tuple[str, str, str, Said]]:
        """The stored relations, and those that a possessive implies."""
        stored, names = None if entities is None else self._stored(entities), self.aliases.names
        for said in self._rows.relations(stored):
            one, other = (self.aliases.id(end, said.speaker) for end in (said.subject, said.object))
            given_up = said.predicate == "aims_to" and said.memory in self._closed_goals
            if one in names and other in names and not given_up:
                yield one, said.predicate, other, said
        roles = {spelling for name in names.values() if name.role for spelling in name.stored}
        for said in self._rows.mentions(roles if stored is None else roles & stored):
            name = self.aliases.id(said.subject, said.speaker)
            while owner := self.aliases.owner(name):
                yield owner, "knows" if names[name].type == "person" else "has", name, said
                name = owner

    def _title(self, entity: str) -> str:
        """A proper name before a role, and of those the one that the others lead to."""

        def merit(name_id: str) -> tuple[bool, bool, int, str]:
            name = self.aliases.names[name_id]
            return name_id == entity, not name.role, name.written.total(), name.key

        return self.aliases.names[max(self._names_of[entity], key=merit)].spelling

    def _entity(
        self, entity: str, used: set[str], evidence: list[Said], in_doubt: set[str]
    ) -> Entity:
        names, title = [self.aliases.names[name] for name in used], self._title(entity)
        proper = [name for name in names if not name.role] or names
        newest = sorted(
            (said for said in evidence if not said.retracted), key=lambda s: (-s.said_at, -s.claim)
        )
        return Entity(
            name=title,
            type=cast(EntityType, commonest(sum((name.types for name in proper), Counter[str]()))),
            importance=weighing.importance(evidence, self.at),
            confidence=weighing.confidence(evidence, in_doubt, self.at),
            aliases=sorted({name.spelling for name in names} - {title}),
            mentions=len({said.source for said in newest}),
            last_said_at=self._moment(newest[0].said_at),
            memory_ids=list({said.memory: None for said in newest})[:MOST_MEMORY_IDS],
        )

    def _moment(self, at: int) -> datetime:
        return (EPOCH + at * MICROSECOND).astimezone(self._view.zone)


def _edges(triple: tuple[str, str, str], evidence: list[Said], at: int) -> Iterator[Edge]:
    """Memories whose times touch give one edge: Leeds, York, Leeds gives two for Leeds."""
    if struck := [said for said in evidence if said.retracted]:
        began = min(said.valid_from for said in struck)
        yield Edge(*triple, "retracted", began, began, struck)
    runs: list[list[Said]] = []
    ends: list[int] = []
    sound = (said for said in evidence if not said.retracted)
    for said in sorted(sound, key=lambda s: (s.valid_from, s.said_at)):
        if not runs or said.valid_from > ends[-1]:
            runs.append([])
            ends.append(said.valid_to)
        runs[-1].append(said)
        ends[-1] = max(ends[-1], said.valid_to)
    for run, end in zip(runs, ends, strict=True):
        start = run[0].valid_from
        status: Status = "replaced" if end <= at else "upcoming" if at < start else "current"
        yield Edge(*triple, status, start, end, run)
