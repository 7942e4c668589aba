"""A system in any language: each method is a POST of JSON to the URL plus the method's name."""

import json
import os
from collections.abc import Sequence
from http import HTTPStatus
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import Request, urlopen

from nowthen.errors import InputError, NowthenError
from nowthen.grader.protocol import Message, Question

ABSENT = (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED)


class Remote:
    """The driver checks the shape of what comes back, and keeps the time."""

    def __init__(self, url: str, **options: str) -> None:
        if "@" in urlsplit(url).netloc or "?" in url:
            raise InputError(
                "A system's URL is saved with the results, so it takes no password or query. "
                "Set NOWTHEN_GRADE_TOKEN to send a bearer token."
            )
        self._url, self._options = url.rstrip("/"), options

    def describe(self) -> Any:
        return self._post("describe", {})

    def reset(self) -> None:
        self._post("reset", {"options": self._options})

    def write(self, messages: Sequence[Message]) -> None:
        self._post("write", {"messages": [message.model_dump() for message in messages]})

    def wait(self) -> None:
        self._post("wait", {})

    def stored(self, at: str | None) -> Any:
        return self._post("stored", {"at": at})

    def retrieve(self, question: Question) -> Any:
        return self._post("retrieve", question.model_dump())

    def answer(self, question: Question) -> Any:
        return self._post("answer", question.model_dump())

    def graph(self) -> Any:
        return self._post("graph", {})

    def _post(self, method: str, body: dict[str, Any]) -> Any:
        url = f"{self._url}/{method}"
        request = Request(url, json.dumps(body).encode(), {"Content-Type": "application/json"})
        if token := os.environ.get("NOWTHEN_GRADE_TOKEN"):
            request.add_unredirected_header("Authorization", f"Bearer {token}")
        try:
            with urlopen(request) as response:
                content = response.read()
        except HTTPError as error:
            with error:
                problem = f"{url} answered {error.code} {error.read(200).decode(errors='replace')}"
            if error.code in ABSENT:
                raise NotImplementedError(problem) from error
            raise NowthenError(problem) from error
        except OSError as error:
            reason = getattr(error, "reason", error)
            raise NowthenError(f"{url} cannot be reached: {reason}") from error
        try:
            return json.loads(content) if content else None
        except ValueError as error:
            raise NowthenError(f"{url} did not answer with JSON.") from error
