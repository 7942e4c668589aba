import pytest

import nowthen


@pytest.fixture
def lived_in(store):
    """A store with two brains, in which one of everything has happened."""
    ana = store.brain("ana")
    for day, theme in enumerate(("dark", "light", "sepia"), 1):
        ana.remember(theme, key="theme", scope="app", at=f"2026-03-0{day}", metadata={"é": [day]})
    ana.forget(ana.get(key="theme", scope="app").id)
    ana.observe("I keep bees.", at="2026-03-01", conversation="one", idempotency_key="bees")
    ana.observe("Do you sell the honey?", at="2026-03-01", conversation="one", role="assistant")
    ana.remember("I work at Google. My colleague Sarah lives in Paris.", source="chat\u202841")
    ana.remember("My sister works at Microsoft.", undated=True)
    typo = ana.remember("I live in Leds.", at="2026-02-01").changes[0].memory
    ana.pin(ana.edit(typo.id, "I live in Leeds.").id)
    ana.goals.complete(ana.goals.add("Learn Welsh").id)
    ana.graph.merge("Microsoft", "Google")
    store.brain("ben").remember("I drive a Camry.", at="2026-01-01")
    return store


@pytest.fixture
def other(tmp_path):
    with nowthen.open(tmp_path / "other.db") as opened:
        yield opened


@pytest.fixture
def state():
    """All that can be seen of a store through its public methods."""

    def of(store):
        return {name: seen(store.brain(name)) for name in store.brains()}

    def seen(brain):
        memories = list(brain.memories(status="all"))
        return {
            "memories": memories,
            "histories": [brain.history(memory.id) for memory in memories],
            "sources": list(brain.sources()),
            "goals": brain.goals.list(state="all"),
            "entities": [(e.name, e.type, e.aliases, e.memory_ids) for e in brain.entities()],
            "relations": brain.relations(status="all"),
            "found": brain.search("bees")[0].text,
        }

    return of
