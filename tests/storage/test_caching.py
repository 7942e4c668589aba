import pytest

import nowthen
from nowthen.storage import caching
from nowthen.storage.index import Index
from nowthen.store import shared


@pytest.mark.only("sqlite")
def test_the_cache_lets_go_of_the_brains_used_longest_ago(store, monkeypatch):
    monkeypatch.setattr(caching, "CACHE_BYTES", 100_000)
    names = [f"user {number}" for number in range(10)]
    for name in names:
        store.brain(name).remember("I live in Leeds.", key="home")
        store.brain(name).search("home")
        with pytest.raises(nowthen.NotFoundError):
            store.brain(name).graph.entity("York")

    def is_loaded(name):
        with shared(store).replicas.locked(name, Index) as index:
            return index.revision >= 0

    assert is_loaded(names[-1]) and not is_loaded(names[-4])
    assert store.brain(names[0]).search("home")[0].text == "I live in Leeds."
