"""What a database must supply beyond the shared schema and queries."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from typing import Protocol

from sqlalchemy import Connection, Engine
from sqlalchemy.exc import DBAPIError


class Backend(Protocol):
    engine: Engine
    description: str  # For messages, so without any password.

    def begin(self, connection: Connection, *, write: bool) -> None:
        """Starts a transaction. A read sees one snapshot."""

    def prepare(self) -> None:
        """Sets up what a new store needs outside any transaction."""

    def migrating(self, connection: Connection) -> AbstractContextManager[None]:
        """Inside a write, keeps out any other process that wants to migrate."""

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

    def scrub(self) -> None:
        """After a deletion has committed, clears what is left of it in the files."""

    def explain(self, error: DBAPIError) -> str:
        """What went wrong and what to do, without the statement or its values."""
