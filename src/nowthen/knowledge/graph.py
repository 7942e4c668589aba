from nowthen.knowledge.subgraph import Subgraph
from nowthen.reading.moments import When
from nowthen.records import Entity, Relation
from nowthen.workings import Workings


class Graph:
    """An entity is given by any of its names. An unknown one raises NotFoundError."""

    def __init__(self, workings: Workings) -> None:
        self._workings = workings

    def entity(self, name: str, *, as_of: When | None = None, scope: str | None = None) -> Entity:
        raise NotImplementedError

    def overview(
        self, *, limit: int | None = None, as_of: When | None = None, scope: str | None = None
    ) -> Subgraph:
        """The whole graph, or its `limit` most important entities, with the current relations."""
        raise NotImplementedError

    def neighbours(
        self,
        name: str,
        *,
        depth: int = 1,
        limit: int = 100,
        as_of: When | None = None,
        scope: str | None = None,
    ) -> Subgraph:
        """An entity, first, and those within `depth` current relations of it."""
        raise NotImplementedError

    def path(
        self, start: str, end: str, *, as_of: When | None = None, scope: str | None = None
    ) -> list[Relation]:
        """A shortest chain of current relations, in either direction. Empty if there is none."""
        raise NotImplementedError

    def merge(self, name: str, into: str) -> Entity:
        raise NotImplementedError

    def split(self, name: str) -> Entity:
        """Make one of an entity's names an entity of its own."""
        raise NotImplementedError
