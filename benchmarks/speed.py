"""Measures nowthen beside its peers: python -m benchmarks.speed [--size N] [PART ...].

Each measure runs in a new process. Times are in milliseconds unless their name says otherwise.
"""

import argparse
import json
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from statistics import median, quantiles
from tempfile import TemporaryDirectory
from typing import Any

from benchmarks.stores import STORES, open_store

QUERIES, ROUND, SECONDS_A_MEASURE = 300, 30, 20
SHORT_SENTENCE = "Which car do I drive these days?"
Figures = dict[str, float]


def timed(action: Callable[[Any], object], inputs: Iterable[Any]) -> list[float]:
    """The first three calls warm up and are left out."""
    times, deadline = [], time.monotonic() + SECONDS_A_MEASURE
    for item in inputs:
        start = time.perf_counter()
        action(item)
        times.append((time.perf_counter() - start) * 1000)
        if time.monotonic() > deadline and len(times) > 12:
            break
    return times[3:]


def spread(name: str, times: list[float]) -> Figures:
    return {f"{name} p50": median(times), f"{name} p95": quantiles(times, n=20)[-1]}


def in_embeddings(name: str, action: Callable[[str], object], inputs: list[str]) -> Figures:
    """Takes turns with the bare encoder, since a shared machine's speed drifts within a run."""
    from nowthen.models.embedder import LocalEmbedder

    times, unit = [], []
    for start in range(0, len(inputs), ROUND):
        times += timed(action, inputs[start : start + ROUND])
        unit += timed(LocalEmbedder().embed, [[SHORT_SENTENCE]] * ROUND)
    return spread(name, times) | {f"{name} in embeddings": median(times) / median(unit)}


def process_time(*arguments: str) -> float:
    command = [sys.executable, *arguments]
    return median(
        timed(lambda _: subprocess.run(command, check=True, capture_output=True), range(6))
    )


def peak_megabytes() -> float:
    """getrusage would count the parent's peak too, which a child inherits on Linux."""
    status = Path("/proc/self/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def fill(name: str, root: Path, size: int) -> Figures:
    import numpy as np

    from benchmarks import texts
    from nowthen.models.embedder import LocalEmbedder

    facts, saved = texts.facts(size), root / "vectors.npy"
    if name != "nowthen" and not saved.exists():
        np.save(
            saved,
            np.concatenate(
                [LocalEmbedder().embed(facts[n : n + 1000]) for n in range(0, size, 1000)]
            ),
        )
    vectors = dict(zip(facts, np.load(saved), strict=True)) if name != "nowthen" else {}
    open_store(name, root, lambda batch: [vectors[text].tolist() for text in batch]).fill(facts)
    return {}


def search(name: str, root: Path, size: int) -> Figures:
    store, questions = open_store(name, root), json.loads((root / "questions.json").read_bytes())
    if len(store.search(questions[0])) != 10:
        raise RuntimeError(f"{name} did not give ten results")
    figures = spread("search", timed(store.search, questions))
    if name == "nowthen":
        figures |= in_embeddings("recall", store.brain.recall, questions)
    return figures | {"peak MB": peak_megabytes()}


def observe(name: str, root: Path, size: int) -> Figures:
    from benchmarks import texts

    with TemporaryDirectory(dir=root) as copy:
        shutil.copytree(root / name, Path(copy, name))
        brain = open_store(name, Path(copy)).brain
        return in_embeddings("observe", brain.observe, texts.new_facts(QUERIES))


def encoder(name: str, root: Path, size: int) -> Figures:
    from nowthen.models.embedder import LocalEmbedder

    return {
        "one embedding": median(timed(LocalEmbedder().embed, [[SHORT_SENTENCE]] * QUERIES)),
        "nowthen --help": process_time("-m", "nowthen", "--help"),
        "python -c pass": process_time("-c", "pass"),
    }


def bulk(name: str, root: Path, size: int) -> Figures:
    from benchmarks import texts
    from nowthen.models.embedder import LocalEmbedder

    turns, figures = texts.chat(size), {}
    sample = [turn["text"] for turn in turns[:: max(size // 2000, 1) | 1]]
    LocalEmbedder().embed(sample[:50])
    start = time.perf_counter()
    LocalEmbedder().embed(sample)
    figures["encoder, texts a second"] = len(sample) / (time.perf_counter() - start)
    with TemporaryDirectory(dir=root) as folder:
        brain, start = open_store("nowthen", Path(folder)).brain, time.perf_counter()
        for first in range(0, size, 1000):
            brain.observe_many(turns[first : first + 1000])
        figures["import, turns a second"] = size / (time.perf_counter() - start)
    return figures


def brains(name: str, root: Path, size: int) -> Figures:
    """A brain of 50 memories, alone and in a store with `size` others."""
    from benchmarks import texts

    facts, questions = texts.facts(size + 50), texts.questions(QUERIES)
    with TemporaryDirectory(dir=root) as folder:
        alone, crowded = (open_store("nowthen", Path(folder, part)) for part in "ab")
        for store in (alone, crowded):
            store.fill(facts[:50])
        for number, fact in enumerate(facts[50:]):
            crowded.store.brain(f"user {number}").remember(fact)
        pairs = [timed(store.search, questions) for store in (alone, crowded, alone, crowded)]
    return {
        "small brain alone": median(pairs[0] + pairs[2]),
        "among others": median(pairs[1] + pairs[3]),
    }


MEASURES = {measure.__name__: measure for measure in (fill, search, observe, encoder, bulk, brains)}
PARTS = ["encoder", *STORES, "bulk", "brains"]


def in_new_process(measure: str, name: str, root: Path, size: int) -> Figures:
    options = ["--child", measure, name, "--folder", str(root), "--size", str(size)]
    printed = subprocess.check_output(
        [sys.executable, "-m", "benchmarks.speed", *options], text=True
    )
    return json.loads(printed.splitlines()[-1])


def run_part(part: str, root: Path, size: int) -> Figures:
    if part not in STORES:
        return in_new_process(part, part, root, size)
    filled = root / f"{STORES[part][1]}.filled"
    if not filled.exists():
        in_new_process("fill", part, root, size)
        filled.touch()
    figures = in_new_process("search", part, root, size)
    if part == "nowthen":
        figures |= in_new_process("observe", part, root, size)
    if part in ("nowthen", "chroma"):
        first = f"open_store({part!r}, Path({str(root)!r})).first_result({SHORT_SENTENCE!r})"
        figures["first result"] = process_time("-c", f"from benchmarks.stores import *; {first}")
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=PARTS, help=f"any of: {' '.join(PARTS)}")
    parser.add_argument("--size", type=int, default=10_000)
    parser.add_argument("--folder", type=Path, help="keeps the filled stores for the next run")
    parser.add_argument("--child", nargs=2, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.child:
        measure, name = options.child
        print(json.dumps(MEASURES[measure](name, options.folder, options.size)))
        return
    from benchmarks import texts

    with TemporaryDirectory() as temporary:
        root = (options.folder or Path(temporary)) / str(options.size)
        root.mkdir(parents=True, exist_ok=True)
        (root / "questions.json").write_text(json.dumps(texts.questions(QUERIES)))
        for part in options.parts:
            figures = run_part(part, root, options.size)
            shown = ", ".join(f"{name} {value:,.1f}" for name, value in figures.items())
            print(f"{part}: {shown}", flush=True)


if __name__ == "__main__":
    main()
