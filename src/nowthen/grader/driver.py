"""Calls a system on a thread of its own, so that a call that hangs can be left behind."""

import threading
import time
from collections import defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import Future, wait
from contextlib import suppress
from queue import SimpleQueue
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from nowthen.errors import InputError, NowthenError
from nowthen.grader.loading import first_fault
from nowthen.grader.protocol import Answer, Graph, Item, Message, Question, Retrieval, System

Shape = TypeVar("Shape")
BATCH = 256  # Messages in one call, so that the time-out means the same for any length of history.
REQUIRED = ("reset", "write", "wait", "stored", "retrieve")
_ITEMS, _ABOUT = TypeAdapter(list[Item]), TypeAdapter(dict[str, str])
_RETRIEVAL, _ANSWER, _GRAPH = TypeAdapter(Retrieval), TypeAdapter(Answer), TypeAdapter(Graph)


class CallError(NowthenError):
    """The system crashed, ran out of time, or gave something that the protocol does not allow."""


class LackingError(NowthenError):
    """The system does not have this optional method."""


class Driver:
    def __init__(self, factory: Callable[[], System], timeout: float) -> None:
        self._factory, self._timeout = factory, timeout
        self.milliseconds: dict[str, list[float]] = defaultdict(list)
        self._start()

    def reset(self) -> None:
        if self._hung:
            self._start()
        self.milliseconds = defaultdict(list)
        self._call("reset")
        if left := self.stored():
            raise CallError(f"reset left {len(left)} items behind, so cases are not isolated.")

    def write(self, messages: Sequence[Message]) -> None:
        if not messages:
            return
        started = time.perf_counter()
        for first in range(0, len(messages), BATCH):
            self._call("write", messages[first : first + BATCH])
        self._call("wait")
        self._clock("write", started, len(messages))

    def stored(self, at: str | None = None) -> list[Item]:
        return self._get(_ITEMS, "stored", at)

    def retrieve(self, question: Question) -> Retrieval:
        started = time.perf_counter()
        retrieval = self._get(_RETRIEVAL, "retrieve", question)
        self._clock("rank" if question.ranking else "retrieve", started)
        return retrieval

    def answer(self, question: Question) -> Answer:
        started = time.perf_counter()
        answer = self._get(_ANSWER, "answer", question)
        self._clock("answer", started)
        self._call("wait")
        return answer

    def graph(self) -> Graph:
        return self._get(_GRAPH, "graph")

    def describe(self) -> dict[str, str]:
        try:
            return self._get(_ABOUT, "describe")
        except LackingError:
            return {}

    def close(self) -> None:
        if not self._hung:
            with suppress(LackingError, CallError):  # The run's results stand without it.
                self._call("close")
        self._jobs.put(None)

    def _start(self) -> None:
        self._jobs = SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]()
        threading.Thread(target=_serve, args=(self._jobs,), daemon=True).start()
        self._hung = True
        made = self._submit(self._factory)
        if error := made.exception():
            self._jobs.put(None)
            if isinstance(error, NowthenError):
                raise error
            raise CallError(f"The system did not start: {_described(error)}") from error
        self._system, self._hung = made.result(), False
        if missing := [name for name in REQUIRED if not hasattr(self._system, name)]:
            self._jobs.put(None)
            raise InputError(f"The system lacks the methods {', '.join(missing)}.")

    def _submit(self, job: Callable[[], Any]) -> Future[Any]:
        future = Future[Any]()
        self._jobs.put((job, future))
        return future

    def _call(self, name: str, *arguments: object) -> Any:
        if not hasattr(self._system, name):
            raise LackingError(name)
        self._hung = True
        future = self._submit(lambda: getattr(self._system, name)(*arguments))
        if not wait([future], self._timeout).done:
            self._jobs.put(None)
            raise CallError(f"{name} took more than {self._timeout:g} seconds.")
        self._hung = False
        error = future.exception()
        if isinstance(error, NotImplementedError) and name not in REQUIRED:
            raise LackingError(name)
        if error:
            raise CallError(f"{name} failed: {_described(error)}") from error
        return future.result()

    def _get(self, shape: TypeAdapter[Shape], name: str, *arguments: object) -> Shape:
        try:
            return shape.validate_python(self._call(name, *arguments))
        except ValidationError as error:
            raise CallError(f"{name} gave the wrong shape. {first_fault(error)}") from error

    def _clock(self, name: str, started: float, count: int = 1) -> None:
        self.milliseconds[name].append(round((time.perf_counter() - started) * 1000 / count, 2))


def _serve(jobs: SimpleQueue[tuple[Callable[[], Any], Future[Any]] | None]) -> None:
    for job, future in iter(jobs.get, None):
        try:
            future.set_result(job())
        except BaseException as error:  # Even sys.exit in the system is only that case's error.
            future.set_exception(error)


def _described(error: BaseException) -> str:
    return str(error) if isinstance(error, NowthenError) else f"{type(error).__name__}: {error}"
