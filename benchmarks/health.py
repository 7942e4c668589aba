"""Times telemetry on a million events: python -m benchmarks.health [--events N]"""

import argparse
import json
import random
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from datetime import UTC, datetime, timedelta
from itertools import islice
from pathlib import Path

import nowthen
from nowthen.storage import signals
from nowthen.store import shared
from nowthen.telemetry import Event
from nowthen.telemetry.events import as_row

TOOLS = ("search_memory", "save_memory", "web_search", "manage_goal")
BATCH, CALLS, RUNS = 20_000, 10_000, 5


def invented(count: int) -> Iterator[Event]:
    """All inside the report's 24 hours. One in a hundred fails."""
    chance, span = random.Random(0), timedelta(hours=23)
    start = datetime.now(UTC) - span
    for number in range(count):
        failed = chance.random() < 0.01
        yield Event(
            at=start + span * (number / count),
            tool=chance.choice(TOOLS),
            surface="agent",
            duration_ms=round(chance.lognormvariate(4, 1), 3),
            outcome="error" if failed else "ok",
            error_type="TimeoutError" if failed else None,
            error_message="no answer" if failed else None,
            context_size=chance.randrange(3000),
        )


def median_seconds(work: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return statistics.median(times)


def measure(path: Path, count: int) -> dict[str, float]:
    with nowthen.open(path) as store:
        telemetry, rows = store.telemetry, map(as_row, invented(count))
        while batch := list(islice(rows, BATCH)):
            with shared(store).database.transaction(write=True) as connection:
                signals.add(connection, batch)
        counted = sum(tool.calls for tool in telemetry.health().tools)
        report = median_seconds(telemetry.health, RUNS)
        alert_check = median_seconds(telemetry.flush, RUNS)
        call = median_seconds(telemetry.track(lambda: "a result"), CALLS)
    return {
        "events": counted,
        "health_ms": round(report * 1000),
        "alert_check_ms": round(alert_check * 1000),
        "tracked_call_us": round(call * 1e6, 1),
        "store_mb": round(path.stat().st_size / 1e6),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--events", type=int, default=1_000_000)
    with tempfile.TemporaryDirectory() as folder:
        print(json.dumps(measure(Path(folder) / "memory.db", parser.parse_args().events), indent=2))
