import json
import threading
from datetime import UTC, datetime, timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from nowthen.store import shared
from nowthen.telemetry import Event, Telemetry, recorder
from tests.model_server import model_server  # noqa: F401


class Clock:
    def __init__(self):
        self.now = datetime(2026, 3, 1, tzinfo=UTC)

    def __call__(self):
        return self.now

    def advance(self, **by):
        self.now += timedelta(**by)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def start(store, clock, monkeypatch):
    """Each Telemetry that it gives is as another process's would be. They write when flushed."""
    monkeypatch.setattr(recorder, "WRITE_EVERY", 3600)
    started = []

    def another():
        started.append(Telemetry(shared(store).database, clock=clock))
        return started[-1]

    yield another
    for telemetry in started:
        telemetry.close()


@pytest.fixture
def record(clock):
    def calls(telemetry, count=1, *, tool="lookup", ms=10.0, error=None, size=0):
        for _ in range(count):
            telemetry._record(
                Event(
                    at=clock(),
                    tool=tool,
                    surface="user",
                    duration_ms=ms,
                    outcome="error" if error else "ok",
                    error_type=error,
                    error_message=error and "it broke",
                    context_size=size,
                )
            )

    return calls


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        (self.server.received if self.server.status == 200 else self.server.refused).append(body)
        self.send_response(self.server.status)
        self.send_header("Location", "/sign-in")
        self.end_headers()

    def do_GET(self):
        self.send_response(200)
        self.end_headers()

    def log_message(self, *_):
        pass


@pytest.fixture
def webhook(monkeypatch):
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.status, server.received, server.refused = 200, [], []
        url = f"http://127.0.0.1:{server.server_port}/hooks/s3cret"
        monkeypatch.setenv("NOWTHEN_ALERT_WEBHOOK", url)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()
