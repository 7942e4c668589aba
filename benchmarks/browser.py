"""Times the memory browser in Chromium on a large brain.

    python -m benchmarks.browser [--memories 100000]

The brain is the synthetic one of `benchmarks.knowledge`. It has no vectors, so search is not timed.
`server_cpu` is this process's time, which a busy machine disturbs less than `wall`.
"""

import argparse
import json
import sys
import tempfile
import time
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nowthen
from benchmarks.knowledge import fill
from tests.browser import chromium
from tests.server.serving import serving

PATIENCE_MS = 300_000


def measure(page) -> dict[str, dict[str, float]]:
    day = str(datetime.now(UTC).date() - timedelta(30))
    steps = {
        "open": (lambda: page.goto("/"), ".row"),
        "show more": (page.get_by_role("button", name="Show more").click, ".row:nth-child(51)"),
        "another day": (
            lambda: page.get_by_label("As of").fill(day),
            ".row:nth-child(50):last-child",
        ),
        "one memory": (page.locator(".row a").first.click, ".thread"),
        "conflicts": (lambda: page.goto("/#/conflicts"), ".empty"),
        "graph": (lambda: page.goto("/#/graph"), ".relations"),
        "profile": (lambda: page.goto("/#/profile"), ".group"),
        "graph again": (lambda: page.goto("/#/graph"), ".relations"),
    }
    seconds = {}
    for name, (act, result) in steps.items():
        wall, cpu = time.perf_counter(), time.process_time()
        act()
        page.locator(result).first.wait_for(timeout=PATIENCE_MS)
        seconds[name] = {
            "wall": round(time.perf_counter() - wall, 2),
            "server_cpu": round(time.process_time() - cpu, 2),
        }
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--memories", type=int, default=100_000)
    count = parser.parse_args().memories
    path = chromium.find() or sys.exit(chromium.MISSING)
    with tempfile.TemporaryDirectory() as folder, nowthen.open(Path(folder, "memory.db")) as store:
        fill(store.brain(), count)
        with serving(store) as url, chromium.launched(path) as browser:
            print(json.dumps(measure(browser.new_page(base_url=url)), indent=2))


if __name__ == "__main__":
    main()
