"""Counts and times requests and tools for Prometheus. No label holds a brain's name or text."""

import time

from prometheus_client import CollectorRegistry, Counter, Histogram, ProcessCollector
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nowthen.telemetry import Event, Telemetry

BUCKETS = (0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 15, 60)  # Seconds.
METHODS = ("GET", "HEAD", "POST", "DELETE", "OPTIONS")
OTHER = "other"  # A caller must not be able to invent label values.


def watch_tools(telemetry: Telemetry, registry: CollectorRegistry) -> None:
    calls = Counter(
        "nowthen_tool_calls", "Tool calls.", ("tool", "surface", "outcome"), registry=registry
    )
    seconds = Histogram(
        "nowthen_tool_duration_seconds",
        "Time inside a tool.",
        ("tool",),
        buckets=BUCKETS,
        registry=registry,
    )

    def count(event: Event) -> None:
        calls.labels(event.tool, event.surface, event.outcome).inc()
        seconds.labels(event.tool).observe(event.duration_ms / 1000)

    telemetry.subscribe(count)


class Measured:
    def __init__(self, app: ASGIApp, registry: CollectorRegistry) -> None:
        self._app = app
        ProcessCollector(registry=registry)
        self._requests = Counter(
            "nowthen_http_requests",
            "Requests answered.",
            ("method", "route", "status"),
            registry=registry,
        )
        self._seconds = Histogram(
            "nowthen_http_request_duration_seconds",
            "Time to the end of the response.",
            ("method", "route"),
            buckets=BUCKETS,
            registry=registry,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), 500

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            return await self._app(scope, receive, sending)
        finally:
            method = scope["method"] if scope["method"] in METHODS else OTHER
            route = getattr(scope.get("route"), "path", OTHER)
            self._requests.labels(method, route, status).inc()
            self._seconds.labels(method, route).observe(time.perf_counter() - started)
