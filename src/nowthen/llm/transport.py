"""Talks to an endpoint, and knows which of its failures are worth another try."""

import json
import time
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeVar

from nowthen.errors import ModelError
from nowthen.extras import needs
from nowthen.llm.endpoint import Endpoint

if TYPE_CHECKING:
    from openai import OpenAI

Json = dict[str, Any]
Result = TypeVar("Result")

PAUSES = (0.5, 2.0)  # Seconds before each further try, unless the server names a time.
LONGEST_PAUSE = 60.0  # A limit per minute is waited out; a longer one is reported.
LONGEST_DETAIL = 300
_PASSING = (408, 429, 500, 502, 503, 504, 529)
_DAILY_LIMIT = "free-models-per-day"
_ADVICE = {
    401: "Check the key.",
    402: "The account is out of credit.",
    403: "The key may not use this model.",
    404: "Check the base URL, which usually ends in /v1, and the model's name: free models' "
    "names change. For chat, the model must support tools.",
    429: "Its rate limit is reached; try again later.",
    503: "It may still be loading the model.",
}


class EndpointError(ModelError):
    """The endpoint failed, or could not be reached. `status` is its HTTP status, if it gave one."""

    def __init__(self, message: str, status: int | None = None, wait: float | None = None) -> None:
        super().__init__(message)
        self.status = status
        self.wait = wait  # Seconds before another try: 0 for the usual pause, None for no try.


class Transport:
    def __init__(self, endpoint: Endpoint) -> None:
        self._endpoint = endpoint

    def post(self, path: str, body: Mapping[str, Any]) -> Json:
        def attempt() -> Json:
            with self._explained():
                answer = self._client.post(
                    path, cast_to=object, body={"model": self._endpoint.model, **body}
                )
            return self._checked(answer)

        return _retried(attempt)

    def events(self, path: str, body: Mapping[str, Any]) -> Iterator[Json]:
        """Only a stream that fails before its first event is tried again."""

        def attempt() -> tuple[Json, Iterator[Json]]:
            events = self._stream(path, {"model": self._endpoint.model, "stream": True, **body})
            return next(events, {}), events

        first, rest = _retried(attempt)
        yield first
        yield from rest

    def _stream(self, path: str, body: Json) -> Iterator[Json]:
        with self._explained():
            from openai import Stream

            with self._client.post(
                path, cast_to=object, body=body, stream=True, stream_cls=Stream[object]
            ) as stream:
                if "event-stream" in stream.response.headers.get("content-type", ""):
                    yield from map(self._checked, stream)
                else:  # Errors, and servers that do not stream, answer in one piece.
                    yield self._checked(json.loads(stream.response.read()))

    @cached_property
    def _client(self) -> "OpenAI":
        from openai import OpenAI

        # Left out, these would come from OPENAI_* variables, which are meant for another host.
        return OpenAI(
            base_url=self._endpoint.base_url,
            api_key=self._endpoint.key or "none",
            organization="",
            project="",
            timeout=self._endpoint.timeout,
            max_retries=0,
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        with needs("llm"):
            import openai
        try:
            yield
        except openai.APITimeoutError as error:
            raise EndpointError(
                f"{self._endpoint} did not answer in {self._endpoint.timeout:g} seconds."
            ) from error
        except openai.APIConnectionError as error:
            raise EndpointError(f"{self._endpoint} could not be reached. Is it running?") from error
        except openai.APIStatusError as error:
            wait = _seconds(error.response.headers.get("retry-after", ""))
            raise self._failure(error.status_code, error.body, wait) from None
        except openai.APIError as error:
            raise self._failure(None, error.body) from None
        except (json.JSONDecodeError, UnicodeDecodeError) as error:
            raise self._not_an_api() from error

    def _checked(self, answer: object) -> Json:
        if not isinstance(answer, dict):
            raise self._not_an_api()
        choices = answer.get("choices")
        for part in [answer, *(choices if isinstance(choices, list) else [])]:
            if isinstance(part, dict) and part.get("error"):  # OpenRouter does this inside a 200.
                raise self._failure(None, part["error"])
        return answer

    def _not_an_api(self) -> EndpointError:
        return EndpointError(
            f"{self._endpoint} did not answer as an OpenAI-compatible API. Check the URL."
        )

    def _failure(self, status: int | None, body: object, wait: float = 0) -> EndpointError:
        detail = body.get("message", body) if isinstance(body, dict) else body
        if status is None and isinstance(body, dict) and str(body.get("code")).isdecimal():
            status = int(body["code"])
        words = " ".join(str(detail or "no reason given").split())
        key = self._endpoint.key
        words = (words.replace(key, "[key]") if key else words)[:LONGEST_DETAIL]
        passing = status in _PASSING and _DAILY_LIMIT not in str(body) and wait <= LONGEST_PAUSE
        said = f"{self._endpoint} answered {status or 'with an error'}: {words.rstrip('.')}."
        advice = _ADVICE.get(status or 0, "")
        return EndpointError(f"{said} {advice}".strip(), status, wait if passing else None)


def _retried(attempt: Callable[[], Result]) -> Result:
    for pause in PAUSES:
        try:
            return attempt()
        except EndpointError as error:
            if error.wait is None:
                raise
            time.sleep(error.wait or pause)
    return attempt()


def _seconds(retry_after: str) -> float:
    """The header holds either seconds or a date."""
    if retry_after.replace(".", "", 1).isdecimal():
        return float(retry_after)
    try:
        return max((parsedate_to_datetime(retry_after) - datetime.now(UTC)).total_seconds(), 0)
    except (ValueError, TypeError):
        return 0
