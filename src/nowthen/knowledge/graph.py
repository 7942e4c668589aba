"""The graph: what `brain.graph` offers."""

from collections.abc import Iterator
from contextlib import contextmanager

from nowthen import checking
from nowthen.errors import InputError
from nowthen.knowledge import weighing
from nowthen.knowledge.network import Edge, Network
from nowthen.knowledge.resolution import Resolver
from nowthen.knowledge.subgraph import Subgraph
from nowthen.reading import moments
from nowthen.reading.moments import When
from nowthen.records import Entity, Relation
from nowthen.storage.graph import rule
from nowthen.workings import Workings

MOST_LINKS = 6


@contextmanager
def opened(workings: Workings, as_of: When | None, scope: str | None) -> Iterator[Network]:
    at = None if as_of is None else moments.end_of(as_of, workings.shared.zone, "as_of")
    within = checking.optional_name(scope, "scope")
    replicas = workings.shared.replicas
    with replicas.locked(workings.brain, Resolver) as resolver, workings.viewing(at) as view:
        yield Network(view, resolver.resolution(view.ledger, within))


class Graph:
    """An entity is given by any of its names. An unknown one raises NotFoundError."""

    def __init__(self, workings: Workings) -> None:
        self._workings = workings

    def entity(self, name: str, *, as_of: When | None = None, scope: str | None = None) -> Entity:
        with opened(self._workings, as_of, scope) as network:
            ranked = network.ranked([network.find(checking.name(name, "name"))])
            for entity in network.entities(ranked).values():
                return entity
            raise network.missing(name)

    def overview(
        self, *, limit: int | None = None, as_of: When | None = None, scope: str | None = None
    ) -> Subgraph:
        """The whole graph, or its `limit` most important entities, with the current relations."""
        most = None if limit is None else checking.limit(limit)
        with opened(self._workings, as_of, scope) as network:
            ranked = network.ranked()
            entities = network.entities(ranked[:most])
            return _between(network, entities, len(ranked) - len(entities))

    def neighbours(
        self,
        name: str,
        *,
        depth: int = 1,
        limit: int = 100,
        as_of: When | None = None,
        scope: str | None = None,
    ) -> Subgraph:
        """An entity, first, and those within `depth` current relations of it, nearest first."""
        if isinstance(depth, bool) or not isinstance(depth, int) or not 1 <= depth <= MOST_LINKS:
            raise InputError(
                f"depth must be a whole number from 1 to {MOST_LINKS}, not {depth!r:.80}."
            )
        most = checking.limit(limit)
        with opened(self._workings, as_of, scope) as network:
            reached = [network.find(checking.name(name, "name"))]
            for ring in _rings(network, reached[0], depth):
                reached += ring
                if len(reached) > most:
                    break
            found = network.entities(network.ranked(reached[:most]))
            if reached[0] not in found:
                raise network.missing(name)
            entities = {entity: found[entity] for entity in reached[:most] if entity in found}
            return _between(network, entities, len(reached[most:]))

    def path(
        self, start: str, end: str, *, as_of: When | None = None, scope: str | None = None
    ) -> list[Relation]:
        """A shortest chain of up to six current relations, read in either direction, or none."""
        with opened(self._workings, as_of, scope) as network:
            first = network.find(checking.name(start, "start"))
            last = network.find(checking.name(end, "end"))
            return network.relations(_shortest(network, first, last))

    def merge(self, name: str, into: str) -> Entity:
        """Make two entities one, for later mentions too. `split` takes it back."""
        with opened(self._workings, None, None) as network:
            one = network.name(checking.name(name, "name"))
            other = network.name(checking.name(into, "into"))
        self._rule(network.aliases.merging(one, other, network.at))
        return self.entity(into)

    def split(self, name: str) -> Entity:
        """Make one of an entity's names an entity of its own."""
        with opened(self._workings, None, None) as network:
            one = network.name(checking.name(name, "name"))
        rulings = network.aliases.splitting(one, network.at)
        if not rulings:
            raise InputError(f"{name!r} is its entity's only name, so there is nothing to split.")
        self._rule(rulings)
        return self.entity(name)

    def _rule(self, rulings: dict[str, str]) -> None:
        with self._workings.writing() as ledger:
            rule(ledger, rulings)


def _rings(network: Network, centre: int, depth: int) -> Iterator[dict[int, Edge]]:
    """The entities at each distance, best attested first, with the edge that reaches each."""
    seen, frontier = {centre}, {centre}
    for _ in range(depth):
        ring: dict[int, Edge] = {}
        for edge in sorted(network.edges(frontier), key=lambda e: -weighing.support(e.evidence)):
            for end in (edge.subject, edge.object):
                if end not in seen:
                    ring.setdefault(end, edge)
        if not ring:
            return
        yield ring
        frontier = set(ring)
        seen |= frontier


def _shortest(network: Network, first: int, last: int) -> list[Edge]:
    """Searches from both ends, so that a hub such as the owner is met and seldom spread out."""
    rings = [_rings(network, end, MOST_LINKS) for end in (first, last)]
    ways: list[dict[int, list[Edge]]] = [{first: []}, {last: []}]
    for _ in range(MOST_LINKS if first != last else 0):
        side = int(len(ways[1]) < len(ways[0]))
        ring, own = next(rings[side], {}), ways[side]
        for entity, edge in ring.items():
            own[entity] = [*own[edge.subject if edge.object == entity else edge.object], edge]
            if entity in ways[1 - side]:
                return ways[0][entity] + ways[1][entity][::-1]
    return []


def _between(network: Network, entities: dict[int, Entity], omitted: int) -> Subgraph:
    relations = network.relations(network.edges(entities, within=True))
    return Subgraph(entities=list(entities.values()), relations=relations, omitted=omitted)
