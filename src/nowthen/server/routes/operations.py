"""The server itself: who is calling, which brains they have, and how it is doing."""

from dataclasses import dataclass

from fastapi import APIRouter, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest

from nowthen import __version__
from nowthen.server.guard import LIVENESS
from nowthen.server.parameters import PAGE, Caller, Cursor, OpenStore, Page, Size, page_of
from nowthen.telemetry import Health

router = APIRouter(tags=["Server"])


@dataclass(frozen=True, kw_only=True)
class Session:
    """`token` is the token's name, or null if none is needed. `brain` is the one to open first."""

    token: str | None
    write: bool
    brain: str
    demo: bool
    version: str


@router.get("/v1/session")
async def session(request: Request, caller: Caller) -> Session:
    """What the caller may do. It also tells whether a token is good."""
    options = request.app.state.options
    return Session(
        token=caller.token,
        write=caller.write,
        brain=caller.first_brain(options.brain),
        demo=options.demo,
        version=__version__,
    )


@router.get("/v1/brains")
def brains(
    store: OpenStore, caller: Caller, cursor: Cursor = None, limit: Size = PAGE
) -> Page[str]:
    """The store's brains or, for a token that names some, those."""
    return page_of(store.brains() if caller.brains is None else caller.brains, cursor, limit)


@router.get("/agent/health")
def health(store: OpenStore) -> Health:
    """Each tool over the last 24 hours, and the alerts that are firing."""
    return store.telemetry.health()


@router.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
def metrics(request: Request) -> Response:
    """For Prometheus."""
    return Response(generate_latest(request.app.state.registry), media_type=CONTENT_TYPE_LATEST)


@router.get(LIVENESS)
async def live() -> dict[str, str]:
    """Answers while the process runs. It needs no token, and does not touch the store."""
    return {"status": "ok"}
