"""/mcp: the MCP server over HTTP, behind the same guard as every other route."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, nullcontext
from contextvars import ContextVar
from typing import TYPE_CHECKING

from fastapi import HTTPException, Request
from starlette.types import Receive, Scope, Send

from nowthen.brain import Brain
from nowthen.errors import InputError
from nowthen.extras import MissingExtraError, needs
from nowthen.server.access import Access
from nowthen.server.options import Options
from nowthen.store import Store

if TYPE_CHECKING:
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

# The SDK hands a fixed resource nothing about its request, but does run it in that context.
_caller: ContextVar[tuple[Access, Brain]] = ContextVar("caller")


def _callers_brain(*, write: bool) -> Brain:
    access, brain = _caller.get()
    try:
        access.check(brain.name, write=write)
    except HTTPException as refusal:
        raise InputError(refusal.detail) from refusal
    return brain


def _sessions(options: Options) -> "StreamableHTTPSessionManager":
    with needs("mcp"):
        from mcp.server.transport_security import TransportSecuritySettings

        from nowthen.mcp.server import create_server
    server = create_server(_callers_brain)
    server.streamable_http_app(
        stateless_http=True,  # No session can outlive its token, or pass to another.
        json_response=True,
        max_request_body_size=options.max_body,
        # The guard has checked Host and Origin.
        transport_security=TransportSecuritySettings(enable_dns_rebinding_protection=False),
    )
    return server.session_manager


class McpEndpoint:
    """Without the mcp extra, the rest of the server runs, and this says what to install."""

    def __init__(self, store: Store, options: Options) -> None:
        self._store, self._options = store, options
        self._sessions: StreamableHTTPSessionManager | str
        try:
            self._sessions = _sessions(options)
        except MissingExtraError as missing:
            self._sessions = str(missing)

    @asynccontextmanager
    async def running(self, app: object) -> AsyncIterator[None]:
        async with nullcontext() if isinstance(self._sessions, str) else self._sessions.run():
            yield

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if isinstance(self._sessions, str):
            raise MissingExtraError(self._sessions)
        request = Request(scope)
        access: Access = request.state.access
        name = request.query_params.get("brain", access.first_brain(self._options.brain))
        access.check(name, write=False)
        mark = _caller.set((access, self._store.brain(name)))
        try:
            await self._sessions.handle_request(scope, receive, send)
        finally:
            _caller.reset(mark)
