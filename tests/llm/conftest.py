import pytest

import nowthen
from tests.model_server import model_server  # noqa: F401


@pytest.fixture
def read_store(location, model_server):  # noqa: F811
    """The store that `store` opens, with an LLM that reads every write."""
    with nowthen.open(location, reader="llm", llm=model_server.endpoint) as opened:
        yield opened


@pytest.fixture
def reading(read_store):
    return read_store.brain("default")
