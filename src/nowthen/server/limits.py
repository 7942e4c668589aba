"""Limits on a request's size and nesting, and on a caller's rate. They apply before any parsing."""

import math
import time
from collections import OrderedDict
from collections.abc import Callable
from itertools import accumulate

from fastapi import HTTPException, Request

MAX_DEPTH = 32
MOST_CALLERS = 10_000  # Whose rate is remembered.
MINUTE = 60
_NOT_BRACKETS = bytes(set(range(256)) - set(b"[]{}"))


class Rates:
    """A bucket for each caller, which holds a minute's requests and refills evenly."""

    def __init__(self, per_minute: int, clock: Callable[[], float] = time.monotonic) -> None:
        self._per_minute, self._clock = per_minute, clock
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def spend(self, caller: str) -> None:
        if not self._per_minute:
            return
        now, per_second = self._clock(), self._per_minute / MINUTE
        left, then = self._buckets.pop(caller, (self._per_minute, now))
        left = min(self._per_minute, left + (now - then) * per_second)
        self._buckets[caller] = (left - 1 if left >= 1 else left, now)
        if len(self._buckets) > MOST_CALLERS:
            self._buckets.popitem(last=False)
        if left < 1:
            wait = math.ceil((1 - left) / per_second)
            message = f"Over {self._per_minute:,} requests a minute. Try again in {wait} s."
            raise HTTPException(429, message, {"Retry-After": str(wait)})


async def read_body(request: Request, most: int) -> bytes:
    too_large = HTTPException(413, f"The body is over the limit of {most:,} bytes. Send less.")
    if int(request.headers.get("content-length", 0)) > most:
        raise too_large
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > most:
            raise too_large
    return bytes(body)


def check_json(request: Request, body: bytes) -> None:
    media_type = request.headers.get("content-type", "").partition(";")[0]
    if body and media_type.strip().lower() != "application/json":
        raise HTTPException(415, "Send JSON, with the header Content-Type: application/json.")
    if too_deep(body):
        raise HTTPException(422, f"The body is nested more than {MAX_DEPTH} levels deep.")


def too_deep(json: bytes) -> bool:
    """Without parsing it, since depth is what exhausts a parser."""
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    brackets = b"".join(unescaped.split(b'"')[::2]).translate(None, _NOT_BRACKETS)
    return any(depth > MAX_DEPTH for depth in accumulate(1 if b in b"[{" else -1 for b in brackets))
