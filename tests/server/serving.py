"""The real server, on a free loopback port."""

import threading
from contextlib import contextmanager

from nowthen.server import running
from nowthen.server.app import create_app
from nowthen.server.options import Options
from nowthen.storage import tokens
from nowthen.store import shared


@contextmanager
def serving(store, **options):
    """Gives the URL. Whatever `host` the app is told that it has, it listens on loopback."""
    server = running.server(create_app(store, Options(**options)))
    with running.listen("127.0.0.1", 0) as listener:
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        try:
            yield running.url(listener)
        finally:
            server.should_exit = True
            thread.join()


def bearer(store, name="test", brains=None, *, write=True):
    """Makes a token, and gives the header that presents it."""
    parts = shared(store)
    secret = tokens.create(parts.database, name, brains, write=write, now=parts.now())
    return {"Authorization": f"Bearer {secret}"}
