"""The checks that every request passes before it is routed, so that no route can forget one."""

from anyio import move_on_after
from fastapi import HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nowthen.errors import NowthenError
from nowthen.server import access, limits, origins, pages, problems
from nowthen.server.options import Options

LIVENESS = "/live"
LINGER = 1  # Seconds for which the rest of a refused body is discarded.
HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "font-src 'self'; connect-src 'self'; base-uri 'none'; form-action 'none'; "
        "frame-ancestors 'none'; require-trusted-types-for 'script'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",  # What is forgotten must not live on in a browser's cache.
}


class Guard:
    def __init__(self, app: ASGIApp, options: Options, gate: access.Gate) -> None:
        self._app, self._options, self._gate = app, options, gate
        self._rates = limits.Rates(options.rate_limit)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        # Routed while still encoded, so that a name can hold a slash. Its parameter decodes it.
        scope["path"] = scope["raw_path"].decode("latin-1")
        request, send = Request(scope, receive), _with_headers(send)
        try:
            if scope["path"] != LIVENESS:
                await self._admit(request)
            body = await limits.read_body(request, self._options.max_body)
        except (HTTPException, NowthenError) as refusal:
            return await _refuse_unread(problems.response(refusal), receive, send)
        except ClientDisconnect:
            return None
        try:
            limits.check_json(request, body)
        except HTTPException as refusal:
            return await problems.response(refusal)(scope, receive, send)
        return await self._app(scope, _replaying(body, receive), send)

    async def _admit(self, request: Request) -> None:
        origins.check_host(request, self._options)
        origins.check_origin(request, self._options)
        secret = access.presented(request)
        granted = request.state.access = await run_in_threadpool(self._gate.admit, secret)
        address = request.client.host if request.client else ""
        self._rates.spend(f"token {granted.token}" if granted and granted.token else address)
        if granted is None and request.scope["path"] not in pages.files():
            raise access.unauthorized(secret)


async def _refuse_unread(response: Response, receive: Receive, send: Send) -> None:
    """Closing on a client that is still sending would reset it before it reads the answer."""
    start = {"status": response.status_code, "headers": response.raw_headers}
    await send({"type": "http.response.start", **start})
    await send({"type": "http.response.body", "body": response.body, "more_body": True})
    with move_on_after(LINGER):
        while (await receive()).get("more_body"):
            pass
    await send({"type": "http.response.body"})


def _with_headers(send: Send) -> Send:
    async def sending(message: Message) -> None:
        if message["type"] == "http.response.start":
            MutableHeaders(scope=message).update(HEADERS)
        await send(message)

    return sending


def _replaying(body: bytes, receive: Receive) -> Receive:
    waiting: list[Message] = [{"type": "http.request", "body": body}]

    async def receiving() -> Message:
        return waiting.pop() if waiting else await receive()

    return receiving
