"""Times the graph, the briefing and the profile on a large brain.

    python -m benchmarks.knowledge [--memories 100000]

The claims are synthetic and are stored without a model, so this says nothing about writing. Each
has one relation and one or two entities; a third are about the owner.
"""

import argparse
import json
import random
import tempfile
import time
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import nowthen
from nowthen.brain import workings
from nowthen.claims import SPEAKER, Claim, Entry, Message, Named, Reading, Triple
from nowthen.storage import writes
from nowthen.writing.placing import Placer

BATCH, MEMORIES_PER_NAME = 2000, 20


def reading(number: int, names: int, chance: random.Random) -> Reading:
    person, tool = f"Person{chance.randrange(names)}", f"Tool{chance.randrange(names)}"
    subject = chance.choice([SPEAKER, person, f"{person}'s colleague"])
    text, at = f"{subject} uses {tool}", datetime.now(UTC) - timedelta(minutes=5 * number)
    named = [Named(subject, "person", 0.9)] * (subject != SPEAKER)
    claim = Claim(
        text=text,
        said_at=at,
        valid_from=at,
        attested_at=at,
        digest=str(number),
        entities=[*named, Named(tool, "technology", 0.9)],
        relations=[Triple(subject, "uses", tool, 0.9)],
    )
    entry = Entry(span=(0, len(text)), text=text, turn=False, claim=claim)
    message = Message(text=text, note=True, recorded_at=at)
    return Reading(message=message, text=text, said_at=at, entries=[entry])


def fill(brain: nowthen.Brain, count: int, first: int = 0) -> None:
    stop = first + count
    chance, names = random.Random(first), max(stop // MEMORIES_PER_NAME, 3)
    for start in range(first, stop, BATCH):
        readings = [reading(n, names, chance) for n in range(start, min(start + BATCH, stop))]
        claims = [claim for one in readings for claim in one.claims]
        with workings(brain).writing() as ledger:
            sources = writes.add_sources(ledger, readings)
            writes.add_entries(ledger, ((sources[r][0], r.entries[0]) for r in readings))
            placer = Placer(ledger, claims)
            for claim in claims:
                placer.place(claim, ())
            placer.flush()


def cpu_seconds(call: Callable[[], object]) -> float:
    start = time.process_time()
    call()
    return round(time.process_time() - start, 2)


def measure(count: int) -> dict[str, float]:
    with tempfile.TemporaryDirectory() as folder, nowthen.open(Path(folder) / "memory.db") as store:
        brain = store.brain()
        fill(brain, count)
        overview = partial(brain.graph.overview, limit=100)
        calls = {
            "graph.overview, the first call": overview,
            "graph.overview": overview,
            "graph.overview, after a write": lambda: (fill(brain, 1, count), overview()),
            "briefing": lambda: brain.briefing("Tool1"),
            "profile": brain.profile,
            "goals.list": brain.goals.list,
            "graph.entity": lambda: brain.graph.entity("Person1"),
            "graph.neighbours": lambda: brain.graph.neighbours("Person1"),
            "graph.path": lambda: brain.graph.path("Person1", "Person2"),
            "entities": brain.entities,
            "relations": brain.relations,
        }
        return {name: cpu_seconds(call) for name, call in calls.items()}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--memories", type=int, default=100_000)
    print(json.dumps(measure(parser.parse_args().memories), indent=2))
