"""What pgvector saves, and what forgetting costs: python -m benchmarks.storage POSTGRESQL_URL.

The brains are made of random vectors, written straight into the tables, so no model is involved.
Times are medians, in milliseconds.
"""

import argparse
import json
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks import texts
from benchmarks.load import new_store
from nowthen.claims import Entry
from nowthen.storage import scoring, writes
from nowthen.storage.database import Database

WIDTH, REPEATS = 384, 5


def timed(action: Callable[[], object]) -> float:
    times = []
    for _ in range(REPEATS):
        start = time.perf_counter()
        action()
        times.append((time.perf_counter() - start) * 1000)
    return round(median(times), 1)


def filled(location: str, size: int) -> Database:
    database = Database(location)
    vectors = np.random.default_rng(0).integers(-127, 128, (size, WIDTH), np.int8)
    entries = [
        (0, Entry(span=(0, 0), text=text, turn=True, vector=vector))
        for text, vector in zip(texts.facts(size), vectors, strict=True)
    ]
    for start in range(0, size, scoring.PAGE):
        with database.writing("one") as ledger:
            writes.add_entries(ledger, entries[start : start + scoring.PAGE])
    return database


def scans(url: str, size: int) -> dict[str, float]:
    query = np.ones(WIDTH, np.int8)
    with new_store(url) as location:
        database = filled(location, size)
        with database.reading("one") as ledger:
            figures = {
                "scan by pgvector": timed(lambda: scoring.Vectors().similarity(ledger, query))
            }
            database.backend.scores_vectors = False
            figures["fetch and scan"] = timed(lambda: scoring.Vectors().similarity(ledger, query))
            cached = scoring.Vectors()
            figures["scan in the cache"] = timed(lambda: cached.similarity(ledger, query))
        database.close()
    return figures | {"cached MB": round(cached.bytes / 1e6, 1)}


def scrubs(size: int) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        path = Path(folder, "memory.db")
        database = filled(str(path), size)
        figures = {"SQLite scrub": timed(database.scrub)}
        database.close()
        return figures | {"SQLite MB": round(path.stat().st_size / 1e6, 1)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("--sizes", type=int, nargs="+", default=[1000, 10_000, 100_000])
    asked = parser.parse_args()
    for size in asked.sizes:
        print(json.dumps({"entries": size} | scans(asked.url, size) | scrubs(size)), flush=True)


if __name__ == "__main__":
    main()
