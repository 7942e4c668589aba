"""What the parts behind a Store share, and what those behind one of its brains do."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, tzinfo

import numpy as np

from nowthen.claims import Vector
from nowthen.errors import ModelError
from nowthen.models.embedder import Embedder
from nowthen.models.encoder import quantised
from nowthen.storage.database import Database
from nowthen.storage.index import Index, Indexes
from nowthen.storage.ledger import Ledger
from nowthen.storage.views import View

WRITE_LOCKS = 64


@dataclass(frozen=True, kw_only=True)
class Shared:
    database: Database
    embedder: Embedder
    zone: tzinfo
    transcripts: bool
    indexes: Indexes = field(default_factory=Indexes)
    # Threads that write to one brain take turns, so that each is judged against the last.
    write_locks: tuple[threading.RLock, ...] = field(
        default_factory=lambda: tuple(threading.RLock() for _ in range(WRITE_LOCKS))
    )

    def now(self) -> datetime:
        return datetime.now(self.zone)

    def embed(self, texts: Sequence[str]) -> Vector:
        vectors = np.asarray(self.embedder.embed(texts), np.float32)
        if vectors.ndim != 2 or len(vectors) != len(texts) or not np.isfinite(vectors).all():
            raise ModelError(
                f"The embedder {self.embedder.name} did not give one vector for each text."
            )
        return quantised(vectors)


@dataclass(frozen=True)
class Workings:
    shared: Shared
    brain: str

    @property
    def write_lock(self) -> threading.RLock:
        return self.shared.write_locks[hash(self.brain) % WRITE_LOCKS]

    @contextmanager
    def viewing(self, at: datetime | None = None) -> Iterator[View]:
        with self.shared.database.reading(self.brain) as ledger:
            yield View(ledger, at or self.shared.now(), self.shared.zone)

    @contextmanager
    def searching(self, at: datetime | None = None) -> Iterator[tuple[Index, View]]:
        """The index, and the snapshot that it matches."""
        with self.shared.indexes.locked(self.brain) as index, self.viewing(at) as view:
            index.catch_up(view.ledger)
            yield index, view

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        with self.shared.database.writing(self.brain) as ledger:
            yield ledger

    def view(self, ledger: Ledger) -> View:
        return View(ledger, self.shared.now(), self.shared.zone)
