"""Telling a brain things, and asking it."""

from typing import Annotated, Any

from fastapi import APIRouter, Header

from nowthen import checking
from nowthen.errors import InputError
from nowthen.records import Briefing, Hit, Profile, Recall, Write
from nowthen.server import bodies
from nowthen.server.parameters import BRAIN, AsOf, Readable, Writable, recorded

router = APIRouter(prefix=BRAIN, tags=["Tell and ask"])

IdempotencyKey = Annotated[
    str | None, Header(description="A second write with the same key does nothing.")
]


def _keyed(body: bodies.Note | bodies.Message, key: str | None) -> dict[str, Any]:
    if key is None:
        return body.model_dump()
    if body.idempotency_key not in (None, key):
        raise InputError("The header and the body give different idempotency keys. Give one.")
    return {**body.model_dump(), "idempotency_key": key}


def _each_keyed(items: list[dict[str, Any]], key: str | None) -> list[dict[str, Any]]:
    if key is None:
        return items
    # With a place added, an empty key would pass, and every later batch would be a repeat.
    checking.name(key, "Idempotency-Key")
    return [
        {**item, "idempotency_key": item["idempotency_key"] or f"{key}#{place}"}
        for place, item in enumerate(items)
    ]


@router.post("/remember")
def remember(brain: Writable, body: bodies.Note, idempotency_key: IdempotencyKey = None) -> Write:
    """Store a note. Each claim in it becomes a memory."""
    return recorded(brain, "remember", brain.remember, **_keyed(body, idempotency_key))


@router.post("/observe")
def observe(brain: Writable, body: bodies.Message, idempotency_key: IdempotencyKey = None) -> Write:
    """Store a chat turn, and make memories of what is worth keeping in it."""
    return recorded(brain, "observe", brain.observe, **_keyed(body, idempotency_key))


@router.post("/remember-many")
def remember_many(
    brain: Writable, body: bodies.Notes, idempotency_key: IdempotencyKey = None
) -> list[Write]:
    notes = _each_keyed(body.model_dump()["notes"], idempotency_key)
    return recorded(brain, "remember_many", brain.remember_many, notes=notes)


@router.post("/observe-many")
def observe_many(
    brain: Writable, body: bodies.Messages, idempotency_key: IdempotencyKey = None
) -> list[Write]:
    messages = _each_keyed(body.model_dump()["messages"], idempotency_key)
    return recorded(brain, "observe_many", brain.observe_many, messages=messages)


@router.post("/recall")
def recall(brain: Readable, body: bodies.Question) -> Recall:
    """Answer a question, or say that the answer was never told."""
    return recorded(brain, "recall", brain.recall, **body.model_dump())


@router.post("/search")
def search(brain: Readable, body: bodies.Search) -> list[Hit]:
    """Rank memories and turns, past ones too."""
    return recorded(brain, "search", brain.search, **body.model_dump())


@router.post("/briefing")
def briefing(brain: Readable, body: bodies.Topic) -> Briefing:
    """The memories to start a conversation with."""
    return recorded(brain, "briefing", brain.briefing, **body.model_dump())


@router.get("/profile")
def profile(
    brain: Readable, at: AsOf = None, scope: str | None = None, prose: bool = False
) -> Profile:
    """A short, grouped summary. `prose` has the store's LLM word it."""
    return recorded(brain, "profile", brain.profile, at=at, scope=scope, prose=prose)
