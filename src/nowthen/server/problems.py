"""The one shape of an error, and the way from each kind of failure to it."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from nowthen.errors import InputError, NotFoundError, NowthenError
from nowthen.extras import MissingExtraError

CODES = {
    400: "bad_request",
    401: "unauthorized",
    403: "forbidden",
    404: "not_found",
    405: "method_not_allowed",
    413: "too_large",
    415: "not_json",
    422: "invalid",
    429: "rate_limited",
    500: "internal",
    501: "not_installed",
    503: "unavailable",
}
MOST_FAULTS = 5  # Named in one message.
_STATUSES = ((NotFoundError, 404), (InputError, 422), (MissingExtraError, 501))


@dataclass(frozen=True)
class Error:
    """`code` is for programs, and `message` for people."""

    code: str
    message: str


@dataclass(frozen=True)
class Problem:
    error: Error


RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "The request was refused. Nothing was changed."},
    "5XX": {"model": Problem, "description": "The store or a model failed."},
}


def explained(error: Exception) -> tuple[int, Error]:
    status, message = _status_and_message(error)
    return status, Error(CODES.get(status, CODES[400]), message)


def _status_and_message(error: Exception) -> tuple[int, str]:
    if isinstance(error, HTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        return 422, " ".join(map(_fault, error.errors()[:MOST_FAULTS]))
    if isinstance(error, NowthenError):
        return next((s for kind, s in _STATUSES if isinstance(error, kind)), 503), str(error)
    return 500, "The server failed. Its log has the details."


def _fault(fault: Mapping[str, Any]) -> str:
    if fault["type"] == "json_invalid":
        return f"The body is not JSON: {fault['ctx']['error']} at character {fault['loc'][-1]}."
    place = ".".join(map(str, fault["loc"][1:] or fault["loc"]))
    return f"{place:.80}: {fault['msg']}."


def response(error: Exception) -> Response:
    status, told = explained(error)
    headers = error.headers if isinstance(error, HTTPException) else None
    if status == 500:  # uvicorn drops the connection after a crash, so a client must not reuse it.
        headers = {"Connection": "close"}
    # Escaped to ASCII, since a message may quote a lone surrogate from the request.
    body = json.dumps({"error": vars(told)})
    return Response(body, status, headers, media_type="application/json")


def install(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> Response:
        return response(error)

    for kind in (HTTPException, RequestValidationError, NowthenError, Exception):
        app.add_exception_handler(kind, handle)
