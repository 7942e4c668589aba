"""What routes are handed: the store, the caller's access, and a brain that they may use."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Generic, TypeVar
from urllib.parse import unquote

from fastapi import Depends, Path, Query, Request
from pydantic import AfterValidator

from nowthen.brain import Brain
from nowthen.mcp.recording import recording
from nowthen.server.access import Access
from nowthen.store import Store

Item = TypeVar("Item")
BRAIN = "/v1/brains/{brain}"
PAGE, LARGEST_PAGE = 50, 500


@dataclass(frozen=True)
class Page(Generic[Item]):
    """Pass `next` as `cursor` to get the following page. It is null on the last."""

    items: list[Item]
    next: str | None
    total: int


def _decoded(segment: str) -> str:
    return unquote(segment, errors="strict")


Segment = Annotated[str, Path(description="Percent-encoded."), AfterValidator(_decoded)]
Size = Annotated[int, Query(ge=1, le=LARGEST_PAGE)]
Cursor = Annotated[
    str | None, Query(pattern=r"^[0-9]{1,9}$", description="`next` of the page before.")
]
AsOf = Annotated[str | None, Query(description="The day to answer for.", examples=["2026-03-01"])]


async def _store(request: Request) -> Store:
    store: Store = request.app.state.store
    return store


async def _access(request: Request) -> Access:
    access: Access = request.state.access
    return access


OpenStore = Annotated[Store, Depends(_store)]
Caller = Annotated[Access, Depends(_access)]


async def _readable(brain: Segment, store: OpenStore, caller: Caller) -> Brain:
    caller.check(brain, write=False)
    return store.brain(brain)


async def _writable(brain: Segment, store: OpenStore, caller: Caller) -> Brain:
    caller.check(brain, write=True)
    return store.brain(brain)


Readable = Annotated[Brain, Depends(_readable)]
Writable = Annotated[Brain, Depends(_writable)]


def recorded(brain: Brain, tool: str, action: Callable[..., Item], /, **arguments: object) -> Item:
    """Calls a brain's method as a tool, which shows in the health report."""
    with recording(brain, tool, surface="http", inputs=arguments) as call:
        result = action(**arguments)
        call.returned(getattr(result, "prompt", result))
    return result


def page_of(items: list[Item], cursor: str | None, size: int) -> Page[Item]:
    """For lists that are whole in memory anyway. The cursor is a place in the list."""
    start = int(cursor or 0)
    following = str(start + size) if start + size < len(items) else None
    return Page(items[start : start + size], following, len(items))
