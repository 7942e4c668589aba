"""Restores an export. All of it is read and verified before any of it is written."""

import pickle
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, islice
from typing import TextIO

from nowthen.claims import Vector
from nowthen.errors import InputError, StoreError
from nowthen.models.encoder import fingerprint
from nowthen.models.labels import SLOT_WIDTH
from nowthen.storage import transfer
from nowthen.storage.ledger import Ledger
from nowthen.storage.transfer import Fields
from nowthen.transfer import format as layout
from nowthen.words import visible
from nowthen.workings import Shared, Workings
from nowthen.writing.reembedding import slots_of

Page = tuple[str, list[Fields]]
# A brain and an export of it agree in these. Those of a claim outlive forgetting.
_WITNESSES = {"source": "id", "claim": "said_at"}


@dataclass(kw_only=True)
class Part:
    """One brain of an export, and where its pages are in the staging file."""

    name: str
    next_source: int
    next_entry: int
    counts: Counter[str] = field(default_factory=Counter)
    places: list[int] = field(default_factory=list)


class Staged:
    """An export's rows, in a temporary file that has no name and is gone when it is closed."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile()  # noqa: SIM115
        self.parts: dict[str, Part] = {}
        self.header: Fields = {}

    def close(self) -> None:
        self._file.close()

    def load(self, text: TextIO, progress: Callable[[], None]) -> None:
        part = None
        for kind, group in groupby(layout.records(text), key=lambda record: record[0]):
            size = 1 if kind == "brain" else transfer.PAGE
            while rows := [row for _, row in islice(group, size)]:
                if kind == layout.NAME:
                    self.header = rows[0]
                elif kind == "brain":
                    part = Part(**rows[0])
                    if self.parts.setdefault(part.name, part) is not part:
                        raise InputError(f"It is damaged: it has the brain {part.name!r} twice.")
                elif part:
                    part.counts[kind] += len(rows)
                    part.places.append(self.put((kind, rows)))
                progress()

    def put(self, page: Page) -> int:
        try:
            place = self._file.seek(0, 2)
            pickle.dump(page, self._file)
            self._file.flush()
        except OSError as error:
            raise StoreError(
                f"Cannot write to the temporary folder: {error.strerror}. Nothing was restored; "
                "set TMPDIR to a folder with room for the export."
            ) from error
        return place

    def get(self, place: int) -> Page:
        self._file.seek(place)
        page: Page = pickle.load(self._file)  # Only `put` has written there.
        return page

    def pages(self, part: Part) -> Iterator[Page]:
        return map(self.get, part.places)


def is_needed(workings: Workings, staged: Staged, part: Part) -> bool:
    """False if the brain has had all of it, whatever it has learned or forgotten since."""
    with workings.viewing() as view:
        ledger = view.ledger
        if not ledger.next_source:
            return True
        agree = Counter(
            same
            for kind, rows in staged.pages(part)
            if kind in _WITNESSES
            for same in transfer.matches(ledger, kind, rows, _WITNESSES[kind])
        )
    behind = ledger.next_source < part.next_source or ledger.next_entry < part.next_entry
    if behind or agree[False] or (part.counts["source"] and not agree[True]):
        raise _occupied(ledger)
    return False


def _occupied(ledger: Ledger) -> InputError:
    return InputError(
        f"The brain {ledger.name!r} is in use, and an export restores only into an empty one. "
        "Give another --brain or --store, or erase that brain first."
    )


def restore(workings: Workings, staged: Staged, part: Part) -> None:
    """The models run first, and then one transaction writes the whole brain."""
    for number, (kind, rows) in enumerate(staged.pages(part)):
        if _supply_vectors(workings.shared, staged.header, kind, rows):
            part.places[number] = staged.put((kind, rows))
    with workings.writing() as ledger:
        if ledger.next_source:
            raise _occupied(ledger)
        ledger.next_source, ledger.next_entry = part.next_source, part.next_entry
        ledger.epoch += 1
        for kind, rows in staged.pages(part):
            transfer.add(ledger, kind, rows)
        if faults := transfer.broken_rows(ledger) or transfer.headless_memories(ledger):
            raise InputError(f"It is damaged. It has {faults[0]}.")


def _supply_vectors(shared: Shared, header: Fields, kind: str, rows: list[Fields]) -> bool:
    """Makes those that are missing, or that another model made. Says whether there were any."""
    if kind == "entry":
        usable = header["embedder"] == shared.embedder.name
        wanting = [row for row in rows if not (usable and row["vector"])]
        return _make(wanting, "vector", shared.embed)
    if kind == "claim":
        width = SLOT_WIDTH if header["slots"] == fingerprint("message") else None
        wanting = [row for row in rows if not row["forgotten"] and len(row["slot"] or b"") != width]
        return _make(wanting, "slot", slots_of)
    return False


def _make(rows: list[Fields], column: str, model: Callable[[Sequence[str]], Vector]) -> bool:
    if rows:
        for row, vector in zip(rows, model([visible(row["text"]) for row in rows]), strict=True):
            row[column] = vector.tobytes()
    return bool(rows)
