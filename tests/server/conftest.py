from contextlib import ExitStack

import httpx
import pytest

from tests.model_server import model_server  # noqa: F401
from tests.server.serving import serving


@pytest.fixture(autouse=True)
def no_web_search(isolated_settings, monkeypatch):
    monkeypatch.setenv("NOWTHEN_WEB", "off")


@pytest.fixture
def connect(store):
    """Starts a server with the given options, and gives a client of it."""
    with ExitStack() as stack:

        def start(on=store, **options):
            url = stack.enter_context(serving(on, **options))
            # With no certificates to load, a client is made in a millisecond.
            client = httpx.Client(base_url=url, timeout=120, trust_env=False, verify=False)
            return stack.enter_context(client)

        yield start


@pytest.fixture
def http(connect):
    return connect()
