"""Makes a new format's fixture, a store with every kind of record: python -m tests.formats.fixture

It refuses to replace one, since each later version must open what was released.
"""

import json
from datetime import UTC, datetime
from pathlib import Path
from unittest.mock import patch

import nowthen
from nowthen.records import as_json
from nowthen.storage import signals, tokens
from nowthen.storage.schema import FORMAT
from nowthen.store import shared

HERE = Path(__file__).parent
SEEN_ON = "2026-12-01"


def contents(store):
    """What users can see of a store."""
    return as_json(
        {
            name: {
                "memories": list(store.brain(name).memories(status="all", as_of=SEEN_ON)),
                "sources": list(store.brain(name).sources()),
                "goals": [
                    (goal.text, goal.state) for goal in store.brain(name).goals.list(state="all")
                ],
            }
            for name in store.brains()
        }
    )


def fill_memories(brain):
    def first(write):
        return write.changes[0].memory.id

    brain.observe("I drive a Camry", at="2026-03-01", conversation="cars", source="chat 1")
    brain.observe("Noted: a Camry.", at="2026-03-01", conversation="cars", role="assistant")
    brain.observe("I drive a Camry", at="2026-03-05", idempotency_key="import 1")
    brain.observe("I switched to a Tesla", at="2026-03-22", metadata={"app": "chat", "n": [1]})
    brain.observe("ok thanks", at="2026-03-22")
    brain.observe("I live in Leeds.", at="2026-04-01", speaker="Mina")
    brain.pin(first(brain.remember("I am allergic to sesame.", at="2026-01-01")))
    brain.edit(first(brain.remember("My blood type is B.", at="2026-01-02")), "My blood type is O.")
    brain.forget(
        first(brain.remember("I see a physio. My sister Ilka lives in Graz.", at="2026-02-01"))
    )
    brain.remember(
        "Pylon is our billing service. It is written in Go.", at="2026-05-01", role="agent"
    )
    brain.remember("From 1 June 2030, Marrow will be hosted on Render.", at="2026-05-02")
    brain.remember("Ich wohne in Münster", undated=True, scope="task:1")
    brain.remember("I prefer tabs.", key="indent", kind="preference", at="2026-01-01")
    brain.remember("I prefer spaces.", key="indent", kind="preference", at="2026-06-01")
    brain.remember("I ran a race yesterday.", kind="episodic", at="2026-07-05")
    with patch("nowthen.reading.judging.ENDS", 1.1):
        brain.remember("Otter runs on port 8000.", at="2026-08-01")
        brain.remember("Otter now runs on port 9000.", at="2026-08-02")


def fill(store):
    brain = store.brain("alice")
    fill_memories(brain)
    goal = brain.goals.add("Run a marathon", due="2027-04-01", at="2026-09-01")
    brain.goals.update(goal.id, note="Up to 14 km", at="2026-10-01")
    brain.goals.complete(brain.goals.add("Learn Welsh", at="2026-01-01").id, at="2026-11-01")
    brain.graph.merge("Marrow", into="Pylon")
    store.brain("bob@example.com").remember("I keep bees.", at="2026-01-01")
    database, now = shared(store).database, datetime.now(UTC)
    tokens.create(database, "reader", ["alice"], write=False, now=now)  # Its secret is thrown away.
    for _ in range(30):
        try:
            with store.telemetry.call("web_search"):
                raise TimeoutError("no answer")
        except TimeoutError:
            continue
    store.telemetry.flush()
    with database.transaction(write=True) as connection:
        connection.execute(signals.drops.insert().values(at=now, events=1))
    database.scrub()


if __name__ == "__main__":
    path = HERE / f"format-{FORMAT}.db"
    path.touch(exist_ok=False)
    with nowthen.open(path, timezone="UTC") as made:
        fill(made)
        expected = json.dumps(contents(made), ensure_ascii=False)
    path.with_suffix(".json").write_text(expected + "\n", encoding="utf-8")
