"""What a database must supply beyond the shared schema and queries."""

from collections.abc import Sequence
from typing import Any, Protocol

from numpy.typing import NDArray
from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError

from nowthen.claims import Vector

PATIENCE = 120  # Seconds to wait for another writer.


class Backend(Protocol):
    engine: Engine
    description: str  # For messages, so without any password.
    scores_vectors: bool  # Whether it has `dot_products`.

    def begin(self, connection: Connection, *, write: bool) -> None:
        """Starts a transaction. A read sees one snapshot."""

    def lock_store(self, connection: Connection) -> None:
        """Inside a write, keeps out other writes to the tables that belong to no brain."""

    def prepare(self) -> None:
        """Sets up what a new store needs outside any transaction."""

    def create_types(self, connection: Connection) -> None:
        """Creates what a new store's tables depend on."""

    def create_search(self, connection: Connection) -> None:
        """Creates the full-text index."""

    def add_terms(self, connection: Connection, brain: int, terms: dict[int, list[str]]) -> None:
        """Indexes each entry, given by its number, under its terms."""

    def remove_terms(
        self, connection: Connection, brain: int, entries: Sequence[int] | None
    ) -> None:
        """None is all of the brain's entries."""

    def postings(self, connection: Connection, brain: int, term: str, start: int) -> list[int]:
        """The numbers, from `start` on, of the entries that have the term."""

    def dot_products(self, connection: Connection, brain: int, vector: Vector) -> NDArray[Any]:
        """For each `entry` that has a vector, its `dot` with this one and its `square`."""

    def owes_scrub(self, connection: Connection) -> bool:
        """Whether a deletion has not been followed by a whole scrub."""

    def scrub(self, patience: float) -> None:
        """After a deletion has committed, clears what is left of it in the files.

        `patience` is the seconds to wait for readers that began before it.
        """

    def explain(self, error: DBAPIError) -> str:
        """What went wrong and what to do, without the statement or its values."""
