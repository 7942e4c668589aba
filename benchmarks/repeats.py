"""How many memories remain after many mentions of 100 facts, in varied wording?

    python -m benchmarks.repeats [--mentions 10000]

The wordings are model-written templates. A fact is "lost" if no current memory cites it, and a
memory is "mixed" if it cites two facts: few memories mean nothing if those counts are high.
"""

import argparse
import json
import random
import tempfile
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path

import nowthen

PEOPLE = "Ilka Teo Marit Osei Yara Bram Noor Emeka Sunita Lasse".split()
PROJECTS = "Heron Otter Pylon Marrow Tundra Quartz Juniper Kestrel Lantern Mosaic".split()
# Subjects, a value for each, and five ways to join them.
ATTRIBUTES = [
    (
        PEOPLE,
        "Graz Leeds Porto Tartu Ghent Cork Turin Lyon Bergen Gdansk",
        [
            "{s} lives in {v}",
            "{s}'s home is in {v}",
            "{s} is based in {v}",
            "{v} is where {s} lives",
            "{s} is living in {v}",
        ],
    ),
    (
        PEOPLE,
        "Siemens Nokia Airbus Philips Volvo Nestlé Bosch Spotify Maersk Unilever",
        [
            "{s} works at {v}",
            "{s} has a job at {v}",
            "{s} is employed by {v}",
            "{s}'s employer is {v}",
            "{s} works for {v}",
        ],
    ),
    (
        PEOPLE,
        "sesame peanuts shellfish penicillin latex eggs soy pollen walnuts kiwi",
        [
            "{s} is allergic to {v}",
            "{s} has an allergy to {v}",
            "{s}'s allergy is {v}",
            "{s} gets an allergic reaction to {v}",
            "{s} has a {v} allergy",
        ],
    ),
    (
        PEOPLE,
        "oboe cello piano violin flute banjo harp trumpet clarinet ukulele",
        [
            "{s} plays the {v}",
            "{s}'s instrument is the {v}",
            "{s} can play the {v}",
            "{s} is a {v} player",
            "the {v} is what {s} plays",
        ],
    ),
    (
        PEOPLE,
        "Camry Golf Civic Fiesta Clio Prius Polo Corsa Yaris Mazda",
        [
            "{s} drives a {v}",
            "{s}'s car is a {v}",
            "{s} owns a {v}",
            "{s} gets around in a {v}",
            "the car {s} drives is a {v}",
        ],
    ),
    (
        PEOPLE,
        "Brisket Miso Pickle Waffles Nori Biscuit Pepper Mochi Olive Ziggy",
        [
            "{s}'s cat is called {v}",
            "{s} has a cat named {v}",
            "{v} is {s}'s cat",
            "the name of {s}'s cat is {v}",
            "{s} owns a cat called {v}",
        ],
    ),
    (
        PROJECTS,
        "Rust Go Python Java Kotlin Elixir Ruby Scala Swift Haskell",
        [
            "{s} is written in {v}",
            "{s}'s language is {v}",
            "we wrote {s} in {v}",
            "{s} is a {v} codebase",
            "the code of {s} is in {v}",
        ],
    ),
    (
        PROJECTS,
        "Postgres MySQL SQLite MongoDB Cassandra DynamoDB MariaDB CouchDB Oracle Neo4j",
        [
            "{s} stores its data in {v}",
            "{s}'s database is {v}",
            "{s} uses {v} as its database",
            "{v} is the database behind {s}",
            "{s} keeps its data in {v}",
        ],
    ),
    (
        PROJECTS,
        "AWS Azure Heroku Hetzner Vercel Netlify Render Linode Scaleway Railway",
        [
            "{s} is hosted on {v}",
            "{s} runs on {v}",
            "we host {s} on {v}",
            "{v} hosts {s}",
            "{s} is deployed on {v}",
        ],
    ),
    (
        PROJECTS,
        "Priya Tomas Wen Aiko Jonas Farah Diego Hana Kofi Elin",
        [
            "{v} leads {s}",
            "{s} is led by {v}",
            "{s}'s lead is {v}",
            "{v} is in charge of {s}",
            "{v} heads up {s}",
        ],
    ),
]
OPENINGS = ["", "", "By the way, ", "As I said, ", "Remember that ", "FYI ", "Just so you know, "]
CLOSINGS = ["", ".", "!", ", you know.", ", as it happens."]
START = datetime(2025, 1, 1, tzinfo=UTC)


def mentions(count: int, seed: int) -> Iterator[dict[str, object]]:
    """The facts take turns, and each mention's source label is its fact's number."""
    chance = random.Random(seed)
    facts = [
        [wording.format(s=subject, v=value) for wording in wordings]
        for subjects, values, wordings in ATTRIBUTES
        for subject, value in zip(subjects, values.split(), strict=True)
    ]
    for number in range(count):
        fact = number % len(facts)
        text = chance.choice(OPENINGS) + chance.choice(facts[fact]) + chance.choice(CLOSINGS)
        yield {
            "text": text.lower() if chance.random() < 0.25 else text,
            "at": START + timedelta(minutes=30 * number),
            "source": str(fact),
        }


def measure(count: int, seed: int) -> dict[str, int]:
    said = list(mentions(count, seed))
    with tempfile.TemporaryDirectory() as folder, nowthen.open(Path(folder) / "memory.db") as store:
        brain = store.brain()
        brain.observe_many(said)
        memories = list(brain.memories(status="all"))
    current = [{s.label for s in m.sources} for m in memories if m.status == "current"]
    facts = {mention["source"] for mention in said}
    return {
        "mentions": count,
        "wordings": len({mention["text"] for mention in said}),
        "facts": len(facts),
        "memories": len(memories),
        "current": len(current),
        "facts_lost": len(facts.difference(*current)),
        "memories_mixed": sum(len(cited) > 1 for cited in current),
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--mentions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    print(json.dumps(measure(arguments.mentions, arguments.seed), indent=2))
