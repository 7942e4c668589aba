"""A brain's vectors, scored exactly: in this process, or by the database where that is cheaper."""

from collections.abc import Sequence

import numpy as np
import simsimd
from numpy.typing import NDArray
from sqlalchemy import bindparam, select

from nowthen.claims import Vector
from nowthen.storage.caching import grown
from nowthen.storage.ledger import PAGE, Ledger, ours
from nowthen.storage.schema import entries

Scores = NDArray[np.float32]

# Fetching a brain's vectors costs about as much as this many scans in the database, so a brain
# that is asked less often than this before it leaves the cache is better never fetched.
SCANS_BEFORE_FETCHING = 8
MOST_BYTES = 128 << 20  # A database that can score vectors keeps those of a larger brain.

_PAGE = select(entries.c.number, entries.c.vector).where(
    ours(entries), entries.c.number >= bindparam("first"), entries.c.number < bindparam("stop")
)


class Vectors:
    """Row n is the vector of entry n. An entry that has none, or has gone, scores 0."""

    def __init__(self) -> None:
        self._matrix: Vector = np.zeros((0, 0), np.int8)
        self._scales: Scores = np.zeros(0, np.float32)
        self._fetched = self._scans = 0

    def similarity(self, ledger: Ledger, vector: Vector) -> Scores:
        size, width = ledger.next_entry, len(vector)
        self._scans += 1
        wanted_here = self._scans > SCANS_BEFORE_FETCHING and size * width <= MOST_BYTES
        if ledger.backend.scores_vectors and not wanted_here:
            self._clear(width)
            return _scored_by_database(ledger, vector)
        if width != self._matrix.shape[1]:
            self._clear(width)
        self._fetch(ledger, width)
        return cosines(vector, self._matrix[:size], self._scales[:size])

    def _clear(self, width: int) -> None:
        self._matrix, self._scales = np.zeros((0, width), np.int8), np.zeros(0, np.float32)
        self._fetched = 0

    def _fetch(self, ledger: Ledger, width: int) -> None:
        size = ledger.next_entry
        self._matrix, self._scales = grown(self._matrix, size), grown(self._scales, size)
        for first in range(self._fetched, size, PAGE):
            if rows := ledger.rows(_PAGE, first=first, stop=first + PAGE):
                places, page = [row[0] for row in rows], matrix([row[1] for row in rows], width)
                self._matrix[places], self._scales[places] = page, scales(page)
        self._fetched = size

    @property
    def bytes(self) -> int:
        return self._matrix.nbytes + self._scales.nbytes


def _scored_by_database(ledger: Ledger, vector: Vector) -> Scores:
    """The products are whole numbers, so these are the very scores that `cosines` gives."""
    found = ledger.backend.dot_products(ledger.connection, ledger.brain, vector)
    scores = np.zeros(ledger.next_entry, np.float32)
    scores[found["entry"]] = found["dot"] * _inverse_root(found["square"]) * scales(vector)
    return scores


def matrix(blobs: Sequence[bytes | None], width: int) -> Vector:
    """A missing vector is a row of zeros."""
    zeros = bytes(width)
    joined = b"".join(blob if blob and len(blob) == width else zeros for blob in blobs)
    return np.frombuffer(joined, np.int8).reshape(-1, width)


def _inverse_root(squares: Scores) -> Scores:
    inverse: Scores = np.reciprocal(np.sqrt(np.maximum(squares, 1)))
    return inverse


def scales(vectors: Vector) -> Scores:
    """What each vector must be multiplied by to have length 1."""
    floats = vectors.astype(np.float32)
    return _inverse_root(np.einsum("...i,...i", floats, floats))


def cosines(vector: Vector, rows: Vector, row_scales: Scores) -> Scores:
    if not len(rows):
        return np.zeros(0, np.float32)
    dots = np.asarray(simsimd.cdist(vector[None], rows, "dot", out_dtype="float32"))[0]
    dots *= row_scales
    dots *= scales(vector)
    return dots  # type: ignore[no-any-return]
