"""Telemetry: calls put events on a bounded queue, and one thread does everything slow."""

import atexit
import inspect
import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from functools import wraps
from typing import Any, TypeVar, cast

from nowthen.errors import InputError, StoreError
from nowthen.storage import signals
from nowthen.storage.database import Database
from nowthen.telemetry import alerts, health, webhook
from nowthen.telemetry.events import Call, Event, as_row, safe_message
from nowthen.telemetry.policy import Policy

log = logging.getLogger("nowthen.telemetry")

Tool = TypeVar("Tool", bound=Callable[..., Any])
QUEUE = 20_000
WRITE_EVERY, CHECK_EVERY = 1, 10  # Seconds.
CHECK_REST = 50  # A check that took a second, on a large store, is not repeated for this many.
EXIT_PATIENCE = 10  # Seconds that closing waits for a locked store or a slow webhook.
EXPIRE_EVERY, EXPIRE_AT_ONCE = timedelta(hours=1), 5000
LONGEST_NAME = 100


class Telemetry:
    """Get it from `Store.telemetry`. Recording never waits for the store, and never raises."""

    def __init__(
        self,
        database: Database,
        policy: Policy | None = None,
        clock: Callable[[], datetime] = lambda: datetime.now(UTC),
    ) -> None:
        self._database, self._clock = database, clock
        self._policy = policy or Policy.from_environment()
        self._queue: list[Event] = []
        self._dropped = 0
        self._listeners: list[Callable[[Event], object]] = []
        self._queue_lock, self._write_lock = threading.Lock(), threading.RLock()
        self._closing = threading.Event()
        self._thread: threading.Thread | None = None
        self._expire_at: datetime | None = None

    @contextmanager
    def call(self, tool: str, *, surface: str = "user", inputs: object = ()) -> Iterator[Call]:
        """Record the block as one call. Words in `inputs` are kept out of an error's message."""
        _check_name(tool, "A tool's name")
        _check_name(surface, "A surface")
        call, started = Call(), time.perf_counter()
        failure: BaseException | None = None
        try:
            yield call
        except BaseException as error:  # A cancelled task did not succeed either.
            failure = error
            raise
        finally:
            elapsed = time.perf_counter() - started
            with _contained("record a call"):
                self._record(
                    Event(
                        at=self._clock(),
                        tool=tool,
                        surface=surface,
                        duration_ms=round(elapsed * 1000, 3),
                        outcome="ok" if failure is None else "error",
                        error_type=None if failure is None else type(failure).__name__,
                        error_message=None if failure is None else safe_message(failure, inputs),
                        context_size=int(call.context_size),
                    )
                )

    def track(self, function: Tool) -> Tool:
        """A decorator that records each call of a function, async or not, under its name."""
        if not callable(function):
            raise InputError("Write @telemetry.track with no arguments; `call` takes a name.")
        if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
            raise InputError("A generator returns before its work. Use `call` inside it.")
        name = getattr(function, "__name__", type(function).__name__)
        _check_name(name, "A tool's name")  # Now, so that no call of the tool fails for it.

        def counted(call: Call, result: object) -> object:
            with _contained("measure a result"):
                call.returned(result)
            return result

        def plain(*arguments: object, **options: object) -> object:
            with self.call(name, inputs=(arguments, options)) as call:
                return counted(call, function(*arguments, **options))

        async def awaited(*arguments: object, **options: object) -> object:
            with self.call(name, inputs=(arguments, options)) as call:
                return counted(call, await function(*arguments, **options))

        wrapper = awaited if inspect.iscoroutinefunction(function) else plain
        return cast(Tool, wraps(function)(wrapper))

    def subscribe(self, listener: Callable[[Event], object]) -> None:
        """Hand each of this process's events to `listener`, after the call and off its path."""
        self._listeners.append(listener)

    def flush(self) -> None:
        """Write what is queued, check the alerts, and post those that are due."""
        self._write()
        self._check()
        self._deliver()

    def health(self) -> health.Health:
        """Each tool over the last 24 hours, from every process that uses the store."""
        self._write()
        self._check()
        with self._database.transaction() as connection:
            return health.report(connection, self._clock(), self._dropped)

    def close(self) -> None:
        """Closing the store does this, and so does leaving Python."""
        with self._queue_lock:
            self._closing.set()
        if self._thread:
            self._thread.join(EXIT_PATIENCE)
            atexit.unregister(self.close)

    def _record(self, event: Event) -> None:
        if not self._policy.enabled:
            return
        with self._queue_lock:
            if len(self._queue) >= QUEUE or self._closing.is_set():
                self._dropped += 1
                return
            self._queue.append(event)
            if not (self._thread and self._thread.is_alive()):  # No thread survives a fork.
                self._thread = threading.Thread(target=self._work, name="telemetry", daemon=True)
                self._thread.start()
                atexit.register(self.close)

    def _work(self) -> None:
        check_at = 0.0
        while not self._closing.wait(WRITE_EVERY):
            self._write()
            if (started := time.monotonic()) >= check_at:
                self._check()
                check_at = started + max(CHECK_EVERY, (time.monotonic() - started) * CHECK_REST)
                self._deliver()
            self._expire()
        self.flush()
        self._expire()

    def _write(self) -> None:
        with self._write_lock:
            with self._queue_lock:
                events, self._queue = self._queue, []
                dropped, self._dropped = self._dropped, 0
            if (events or dropped) and not self._stored(events, dropped):
                with self._queue_lock:
                    self._dropped += dropped + len(events)
            for listener in self._listeners:
                for event in events:
                    with _contained("call a listener"):
                        listener(event)

    def _stored(self, events: list[Event], dropped: int) -> bool:
        with _contained("write its events"):
            rows = list(map(as_row, events))
            with self._database.transaction(write=True) as connection:
                signals.add(connection, rows)
                signals.add_dropped(connection, self._clock(), dropped)
            return True
        return False

    def _check(self) -> None:
        with _contained("check the alerts"):
            alerts.check(self._database, self._policy, self._clock())

    def _deliver(self) -> None:
        if self._policy.webhook:
            with _contained("post the alerts"):
                webhook.deliver(self._database, self._policy.webhook, self._clock())

    def _expire(self) -> None:
        now = self._clock()
        if self._expire_at is None or now >= self._expire_at:
            with (
                _contained("remove old events"),
                self._database.transaction(write=True) as connection,
            ):
                more = signals.expire(connection, now - self._policy.retention, EXPIRE_AT_ONCE)
                self._expire_at = now if more else now + EXPIRE_EVERY


def _check_name(name: object, what: str) -> None:
    if not (isinstance(name, str) and 0 < len(name) <= LONGEST_NAME and name.isprintable()):
        raise InputError(f"{what} is 1 to {LONGEST_NAME} printable characters.")


@contextmanager
def _contained(doing: str) -> Iterator[None]:
    """Whatever goes wrong in telemetry is logged, and reaches no caller."""
    try:
        yield
    except Exception as error:
        why = error if isinstance(error, StoreError) else type(error).__name__
        log.warning("Telemetry could not %s: %s", doing, why)
