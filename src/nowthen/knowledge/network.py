"""The graph on one date. Nothing of it is stored, so it goes when the claims behind it do."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Sequence
from datetime import datetime
from typing import NamedTuple, cast

import numpy as np

from nowthen.errors import NotFoundError
from nowthen.knowledge import weighing
from nowthen.knowledge.aliases import commonest
from nowthen.knowledge.names import OWNER
from nowthen.knowledge.resolution import NO_CODE, Resolution
from nowthen.records import Entity, EntityType, Relation, Status
from nowthen.storage import graph
from nowthen.storage.schema import EPOCH, MICROSECOND, NEVER, microseconds
from nowthen.storage.statements import Rows, Said
from nowthen.storage.views import View

MOST_MEMORY_IDS = 100  # The owner is in most of a brain's memories.


class Edge(NamedTuple):
    """A relation between two entities, over one unbroken stretch of time."""

    subject: int
    predicate: str
    object: int
    status: Status
    valid_from: int
    valid_to: int
    evidence: list[Said]


class Network:
    """An entity is known here by its code in the resolution."""

    def __init__(self, view: View, resolution: Resolution) -> None:
        self._view, self._resolution, self._statements = view, resolution, resolution.statements
        self.at, self.aliases = microseconds(view.at), resolution.aliases

    def name(self, text: str) -> str:
        """The id of a name that some memory gives. The brain's own name stands for its owner."""
        for spelling in (text, OWNER) if text == self._view.ledger.name else (text,):
            name = self.aliases.id(spelling)
            if name in self.aliases.names or name in self._resolution.names_of:
                return name
        raise self.missing(text)

    def find(self, text: str) -> int:
        entity = self.aliases.entity(self.name(text), self.at)
        if entity is None:
            raise self.missing(text)
        return self._resolution.entities.get(entity, NO_CODE)

    def missing(self, text: str) -> NotFoundError:
        return NotFoundError(f"The brain {self._view.ledger.name!r} has no entity {text!r}.")

    def ranked(self, wanted: Collection[int] | None = None) -> list[tuple[int, float]]:
        """The entities that are known by now, with their importance, the most important first."""
        rows, titles = self._mentions(wanted), self._resolution.titles
        found = weighing.importance(rows["object"], self._statements.evidence(rows), self.at)
        return sorted(found.items(), key=lambda item: (-item[1], titles[item[0]]))

    def entities(self, ranked: Sequence[tuple[int, float]]) -> dict[int, Entity]:
        rows = self._mentions([entity for entity, _ in ranked])
        evidence: dict[int, list[Said]] = defaultdict(list)
        used: dict[int, set[int]] = defaultdict(set)
        ends = rows["subject"].tolist(), rows["object"].tolist()
        for name, entity, said in zip(*ends, self._statements.said(rows), strict=True):
            evidence[entity].append(said)
            used[entity].add(name)
        in_doubt = set(self._statements.memory_ids.of(graph.in_doubt(self._view.ledger)))
        return {
            entity: self._entity(entity, importance, used[entity], evidence[entity], in_doubt)
            for entity, importance in ranked
        }

    def edges(
        self, touching: Collection[int] | None, status: str = "current", *, within: bool = False
    ) -> list[Edge]:
        """Oldest first. With `within`, only those that have both ends among `touching`."""
        rows = self._resolution.relations
        if touching is not None:
            one, other = (np.isin(rows[end], list(touching)) for end in ("subject", "object"))
            rows = rows[one & other if within else one | other]
        grouped: dict[tuple[int, str, int], list[Said]] = defaultdict(list)
        predicates, titles = self._statements.predicates.decoded, self._resolution.titles
        triples = rows[["subject", "predicate", "object"]].tolist()
        for (one, predicate, other), said in zip(triples, self._statements.said(rows), strict=True):
            grouped[one, predicates[predicate], other].append(said)
        edges = (edge for triple, said in grouped.items() for edge in _edges(triple, said, self.at))
        return sorted(
            (edge for edge in edges if status in ("all", edge.status)),
            key=lambda e: (e.valid_from, e.evidence[0].claim, titles[e[0]], e[1], titles[e[2]]),
        )

    def relations(self, edges: Sequence[Edge]) -> list[Relation]:
        cited = {said.source for edge in edges for said in edge.evidence}
        sources, titles = graph.labels(self._view.ledger, cited), self._resolution.titles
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
                memory_ids=self._memory_ids(edge.evidence),
            )
            for edge in edges
        ]

    def _mentions(self, entities: Collection[int] | None) -> Rows:
        rows = self._resolution.mentions
        if entities is not None:
            rows = rows[np.isin(rows["object"], list(entities))]
        evidence = self._statements.evidence(rows)
        known: Rows = rows[np.minimum(evidence["said_at"], evidence["valid_from"]) <= self.at]
        return known

    def _entity(
        self,
        entity: int,
        importance: float,
        used: set[int],
        evidence: list[Said],
        in_doubt: set[int],
    ) -> Entity:
        names = [self.aliases.names[self._resolution.names.decoded[name]] for name in used]
        proper, title = [n for n in names if not n.role] or names, self._resolution.titles[entity]
        newest = sorted(
            (said for said in evidence if not said.retracted), key=lambda s: (-s.said_at, -s.claim)
        )
        return Entity(
            name=title,
            type=cast(EntityType, commonest(sum((name.types for name in proper), Counter[str]()))),
            importance=importance,
            confidence=weighing.confidence(evidence, in_doubt, self.at),
            aliases=sorted({name.spelling for name in names} - {title}),
            mentions=len({said.source for said in newest}),
            last_said_at=self._moment(newest[0].said_at),
            memory_ids=self._memory_ids(newest)[:MOST_MEMORY_IDS],
        )

    def _memory_ids(self, evidence: Sequence[Said]) -> list[str]:
        ids = self._statements.memory_ids.decoded
        return [ids[memory] for memory in {said.memory: None for said in evidence}]

    def _moment(self, at: int) -> datetime:
        return (EPOCH + at * MICROSECOND).astimezone(self._view.zone)


def _edges(triple: tuple[int, str, int], evidence: list[Said], at: int) -> Iterator[Edge]:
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
