import pytest

import nowthen


@pytest.fixture
def warm(tmp_path_factory):
    """Loads the models, for forked processes to inherit."""
    with nowthen.open(tmp_path_factory.mktemp("warm") / "memory.db") as store:
        store.brain().remember("I live in Leeds")
        store.brain().remember("I live in York")
        store.brain().recall("Where do I live?")
