"""Chat with the agent, as one reply or as server-sent events."""

import json
import logging
from collections.abc import Generator, Iterator
from dataclasses import dataclass, fields

from fastapi import APIRouter
from fastapi.responses import StreamingResponse
from starlette.background import BackgroundTask

from nowthen.agent import Agent, ToolCall, Turn
from nowthen.errors import NowthenError
from nowthen.llm import Endpoint
from nowthen.records import as_json
from nowthen.server import bodies, problems
from nowthen.server.parameters import BRAIN, Writable

log = logging.getLogger("nowthen.server")
router = APIRouter(prefix=BRAIN, tags=["Chat"])

EVENTS = "text/event-stream"


@dataclass(kw_only=True)
class ChatTurn(Turn):
    """A turn, with the `conversation` to send with the next."""

    conversation: str


@router.post("/chat", response_model=ChatTurn, responses={200: {"content": {EVENTS: {}}}})
def chat(brain: Writable, body: bodies.Chat) -> ChatTurn | StreamingResponse:
    """With `stream`, the events are `text` and `tool_call` as they come, then `turn` or `error`."""
    agent = Agent(brain, model=Endpoint.from_settings(), conversation=body.conversation)
    if not body.stream:
        return _in_conversation(agent.send(body.text), agent.conversation)
    events = _events(agent.stream(body.text), agent.conversation)
    # If the client leaves early, closing the stream is what ends the turn and records it.
    return StreamingResponse(events, media_type=EVENTS, background=BackgroundTask(events.close))


def _in_conversation(turn: Turn, conversation: str) -> ChatTurn:
    parts = {part.name: getattr(turn, part.name) for part in fields(turn)}
    return ChatTurn(**parts, conversation=conversation)


def _events(pieces: Iterator[str | ToolCall | Turn], conversation: str) -> Generator[str]:
    try:
        for piece in pieces:
            if isinstance(piece, str):
                yield _event("text", {"text": piece})
            elif isinstance(piece, ToolCall):
                yield _event("tool_call", piece)
            else:
                yield _event("turn", _in_conversation(piece, conversation))
    except Exception as error:  # The status has gone out, so only an event can report it.
        if not isinstance(error, NowthenError):
            log.exception("A chat turn failed.")
        yield _event("error", problems.Problem(problems.explained(error)[1]))


def _event(name: str, data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(as_json(data))}\n\n"
