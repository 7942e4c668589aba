"""Store: one file or database, which holds brains."""

import os
from datetime import tzinfo
from types import TracebackType
from typing import Self

from nowthen import checking, settings
from nowthen.brain import Brain
from nowthen.errors import InputError, StoreError
from nowthen.models.embedder import Embedder, LocalEmbedder
from nowthen.storage.database import Database, set_setting
from nowthen.workings import Shared, Workings


def open(
    location: str | os.PathLike[str] | None = None,
    *,
    embedder: Embedder | None = None,
    timezone: str | tzinfo | None = None,
    transcripts: bool | None = None,
) -> "Store":
    """Open a store, creating it if need be.

    `location` is a path or a postgresql:// URL; the default is $NOWTHEN_STORE, else the user's
    data folder. Times without a zone are in `timezone`, by default the machine's. With
    `transcripts=False`, only the parts of chat turns that became memories are kept.
    """
    if not isinstance(location, str | os.PathLike | None):
        raise InputError(f"A store's location is a path or a URL, not {type(location).__name__}.")
    where = settings.default_store() if location is None else os.fspath(location)
    zone, embedder = settings.zone(timezone), embedder or LocalEmbedder()
    if transcripts is None:
        transcripts = settings.switch("NOWTHEN_TRANSCRIPTS", default=True)
    database = Database(checking.text(where, "The store's location", 4096))
    try:
        _check_embedder(database, embedder.name)
    except StoreError:
        database.close()
        raise
    return Store(Shared(database=database, embedder=embedder, zone=zone, transcripts=transcripts))


def _check_embedder(database: Database, name: str) -> None:
    made_by = database.settings().get("embedder")
    if made_by is None:
        with database.transaction(write=True) as connection:
            set_setting(connection, "embedder", name)
    elif made_by != name:
        raise StoreError(
            f"{database.backend.description} was embedded with {made_by}, not {name}. Nothing was "
            "changed. Open it with that embedder, or change over with `nowthen reembed`."
        )


class Store:
    """Get one from `nowthen.open`. Threads can share it, and processes can share its file."""

    def __init__(self, shared: Shared) -> None:
        self._shared = shared

    def brain(self, name: str = settings.DEFAULT_BRAIN) -> Brain:
        """A brain exists from its first write."""
        return Brain(Workings(self._shared, checking.name(name, "The brain's name")))

    def brains(self) -> list[str]:
        return self._shared.database.brain_names()

    def close(self) -> None:
        self._shared.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(
        self,
        kind: type[BaseException] | None,
        error: BaseException | None,
        trace: TracebackType | None,
    ) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<Store {self._shared.database.backend.description!r}>"


def shared(store: Store) -> Shared:
    """For nowthen's own surfaces, where they need more than the public methods. Not public."""
    return store._shared
