import pytest

import nowthen
from tests.model_server import model_server  # noqa: F401


@pytest.fixture
def read_store(path, model_server):  # noqa: F811
    """The file that `store` opens, with an LLM that reads every write."""
    with nowthen.open(path, reader="llm", llm=model_server.endpoint) as opened:
        yield opened


@pytest.fixture
def reading(read_store):
    return read_store.brain("default")
