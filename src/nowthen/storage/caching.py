"""What is kept of a brain in memory: columns of numbers, in a cache of bounded size."""

import threading
from collections import OrderedDict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Generic, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from nowthen.storage.ledger import Ledger

CACHE_BYTES = 256 << 20  # Across all of a store's brains.

Value = TypeVar("Value", bound=Hashable)


def grown(array: NDArray[Any], size: int) -> NDArray[Any]:
    """The array, or a copy with room for `size` rows and some to spare."""
    if len(array) >= size:
        return array
    larger = np.zeros((size + size // 4, *array.shape[1:]), array.dtype)
    larger[: len(array)] = array
    return larger


class Columns:
    """Arrays of one length that grow together. Row n belongs to the record numbered n."""

    def __init__(self, **types: Any) -> None:
        self._arrays = {name: np.zeros(0, dtype) for name, dtype in types.items()}
        self.size = 0

    def __getattr__(self, name: str) -> NDArray[Any]:
        return self._arrays[name][: self.size]

    def grow(self, size: int) -> None:
        self._arrays = {name: grown(array, size) for name, array in self._arrays.items()}
        self.size = size

    def set(self, rows: Sequence[int], **values: Any) -> None:
        places = np.array(rows)
        for name, column in values.items():
            self._arrays[name][places] = column

    @property
    def bytes(self) -> int:
        return sum(array.nbytes for array in self._arrays.values())


class Codes(dict[Value, int], Generic[Value]):
    """Numbers values from 0, so that they fit in a column. Looking one up with [] adds it."""

    def __init__(self, first: Iterable[Value] = ()) -> None:
        self.decoded: list[Value] = []
        self.of(first)

    def __missing__(self, value: Value) -> int:
        self[value] = len(self.decoded)
        self.decoded.append(value)
        return self[value]

    def of(self, values: Iterable[Value]) -> list[int]:
        return list(map(self.__getitem__, values))


class Replica:
    """A copy of some of a brain's rows. Each use first catches up, so others' writes show."""

    def __init__(self) -> None:
        self.lock = threading.RLock()
        self._identity: tuple[int, int] | None = None
        self.revision = -1
        self._clear()

    def catch_up(self, ledger: Ledger) -> None:
        identity = ledger.brain, ledger.epoch
        # A revision goes back when the database is restored, or a standby takes over.
        if identity != self._identity or ledger.revision < self.revision:
            self.revision = -1
            self._clear()
        if ledger.revision != self.revision:
            self._identity = None  # If loading fails, the next use starts afresh.
            self._load(ledger)
            self._identity, self.revision = identity, ledger.revision

    def _clear(self) -> None:
        raise NotImplementedError

    def _load(self, ledger: Ledger) -> None:
        """Takes in what was written after `self.revision`."""
        raise NotImplementedError

    @property
    def bytes(self) -> int:
        raise NotImplementedError


Kept = TypeVar("Kept", bound=Replica)


class Replicas:
    """Those of the brains that were used last, within a bound on their total size."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: OrderedDict[tuple[str, type[Replica]], Replica] = OrderedDict()
        self._sizes: dict[tuple[str, type[Replica]], int] = {}
        self._bytes = 0

    @contextmanager
    def locked(self, brain: str, kind: type[Kept]) -> Iterator[Kept]:
        """Take this before the snapshot that it catches up with, so that it is never ahead."""
        key = brain, kind
        with self._lock:
            replica = self._kept.get(key) or self._kept.setdefault(key, kind())
            self._kept.move_to_end(key)
        with replica.lock:
            try:
                yield cast(Kept, replica)
            finally:  # A look-up that found nothing has loaded as much as any other.
                self._weigh(key, replica)

    def _weigh(self, key: tuple[str, type[Replica]], replica: Replica) -> None:
        size = replica.bytes
        with self._lock:
            if self._kept.get(key) is replica:
                self._bytes += size - self._sizes.get(key, 0)
                self._sizes[key] = size
            while self._bytes > CACHE_BYTES and len(self._kept) > 1:
                self._bytes -= self._sizes.pop(self._kept.popitem(last=False)[0], 0)

    def drop(self, brain: str) -> None:
        with self._lock:
            for key in [key for key in self._kept if key[0] == brain]:
                del self._kept[key]
                self._bytes -= self._sizes.pop(key, 0)
