"""Chat with the agent, as one reply or as server-sent events."""

import json
import logging
from collections.abc import Iterator
from typing import TYPE_CHECKING

from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from nowthen import checking
from nowthen.errors import NowthenError
from nowthen.extras import needs
from nowthen.llm import Endpoint
from nowthen.records import as_json
from nowthen.server import bodies, problems
from nowthen.server.parameters import BRAIN, Writable

if TYPE_CHECKING:
    from nowthen.agent import Agent, Turn

log = logging.getLogger("nowthen.server")
router = APIRouter(prefix=BRAIN, tags=["Chat"])

EVENTS = "text/event-stream"


@router.post("/chat", responses={200: {"content": {EVENTS: {}}}})
def chat(brain: Writable, body: bodies.Chat) -> Response:
    """Gives the turn, with the `conversation` to send next time.

    With `stream`, the events are `text` and `tool_call` as they happen, then `turn` or `error`.
    """
    with needs("agent"):
        from nowthen.agent import Agent

    text = checking.text(body.text, "text")
    agent = Agent(brain, model=Endpoint.from_settings(), conversation=body.conversation)
    if body.stream:
        return StreamingResponse(_events(agent, text), media_type=EVENTS)
    return Response(json.dumps(_turn(agent, agent.send(text))), media_type="application/json")


def _turn(agent: "Agent", turn: "Turn") -> dict[str, object]:
    return {"conversation": agent.conversation, **as_json(turn)}


def _events(agent: "Agent", text: str) -> Iterator[str]:
    from nowthen.agent import Turn

    try:
        for piece in agent.stream(text):
            if isinstance(piece, str):
                yield _event("text", {"text": piece})
            elif isinstance(piece, Turn):
                yield _event("turn", _turn(agent, piece))
            else:
                yield _event("tool_call", piece)
    except Exception as error:  # The status has gone out, so only an event can report it.
        if not isinstance(error, NowthenError):
            log.exception("A chat turn failed.")
        yield _event("error", problems.Problem(problems.explained(error)[1]))


def _event(name: str, data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(as_json(data))}\n\n"
