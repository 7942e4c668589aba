import pytest

from tests.model_server import model_server  # noqa: F401


class Web:
    """Stands in for a search engine. `failures` are raised first, one a search."""

    def __init__(self):
        self.queries, self.failures, self.text = [], [], "Sunny, 21 degrees."

    def __call__(self, query):
        self.queries.append(query)
        if self.failures:
            raise self.failures.pop(0)
        return [{"title": "Forecast", "url": "https://example.com/", "text": self.text}]


@pytest.fixture
def web():
    return Web()


@pytest.fixture
def two_goals(brain):
    return [brain.goals.add(text) for text in ("Learn Welsh", "Run a marathon")]
