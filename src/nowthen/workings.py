"""What the parts behind a Store share, and what those behind one of its brains do."""

from __future__ import annotations

import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Protocol, TypeVar

import numpy as np

from nowthen.claims import Vector
from nowthen.errors import ModelError, StoreError
from nowthen.models.embedder import Embedder
from nowthen.models.encoder import fingerprint, quantised
from nowthen.settings import Mode
from nowthen.storage import vectors
from nowthen.storage.caching import Replicas
from nowthen.storage.database import Database
from nowthen.storage.index import Index
from nowthen.storage.ledger import Ledger
from nowthen.storage.views import View
from nowthen.telemetry import Telemetry

Shape = TypeVar("Shape")

WRITE_LOCKS = 64


class Adviser(Protocol):
    """The store's LLM."""

    def ask(self, instructions: str, material: object, shape: type[Shape]) -> Shape:
        """Raises ModelError, and does so at once while it rests after an outage."""

    def resting(self) -> bool: ...

    def wake(self) -> None: ...


@dataclass(frozen=True, kw_only=True)
class Shared:
    database: Database
    embedder: Embedder
    zone: tzinfo
    transcripts: bool
    telemetry: Telemetry
    adviser: Adviser | None = None
    reader: Mode = "local"
    verdict: Mode = "local"
    replicas: Replicas = field(default_factory=Replicas)
    # Threads that write to one brain take turns, so that each is judged against the last.
    write_locks: tuple[threading.RLock, ...] = field(
        default_factory=lambda: tuple(threading.RLock() for _ in range(WRITE_LOCKS))
    )

    def now(self) -> datetime:
        return datetime.now(self.zone)

    def embed(self, texts: Sequence[str]) -> Vector:
        return embed(self.embedder, texts)

    def check_vectors(self, ledger: Ledger) -> None:
        """Vectors from two models must never meet, whatever another process has done."""
        made_by = vectors.makers(ledger.connection)
        ours = {vectors.SEARCH: self.embedder.name, vectors.SLOTS: fingerprint("message")}
        if made_by != ours:
            raise StoreError(
                f"The vectors in {self.database.backend.description} have been changed to another "
                "model's since it was opened. Nothing was changed. Open it again."
            )


def embed(embedder: Embedder, texts: Sequence[str]) -> Vector:
    rows = np.asarray(embedder.embed(texts), np.float32)
    if rows.ndim != 2 or len(rows) != len(texts) or not (rows.size and np.isfinite(rows).all()):
        raise ModelError(f"The embedder {embedder.name} did not give one vector for each text.")
    return quantised(rows)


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
        with self.shared.replicas.locked(self.brain, Index) as index, self.viewing(at) as view:
            self.shared.check_vectors(view.ledger)
            index.catch_up(view.ledger)
            yield index, view

    @contextmanager
    def writing(self) -> Iterator[Ledger]:
        with self.shared.database.writing(self.brain) as ledger:
            self.shared.check_vectors(ledger)
            yield ledger

    def view(self, ledger: Ledger) -> View:
        return View(ledger, self.shared.now(), self.shared.zone)
