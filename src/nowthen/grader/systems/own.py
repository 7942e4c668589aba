"""nowthen itself, through its public interface alone."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import nowthen
from nowthen.errors import InputError
from nowthen.grader.protocol import (
    Answer,
    Entity,
    Graph,
    Item,
    Message,
    Question,
    Retrieval,
    ToolCall,
)
from nowthen.llm import Endpoint

if TYPE_CHECKING:
    from nowthen.agent.turns import Turn

NOTE_FIELDS = {"text", "at", "source", "kind"}
TURN_FIELDS = {"text", "at", "source", "role", "speaker", "conversation"}
OWNER = "User"
# Every web search gets this, so that no query leaves the machine and no page holds an answer.
PAGE = {"title": "A page", "url": "https://example.com/", "text": "Some result."}


class Nowthen:
    """`model` is the agent's LLM at $NOWTHEN_LLM_URL. The reader follows its usual settings."""

    def __init__(self, *, rerank: str = "off", model: str | None = None) -> None:
        if rerank not in ("on", "off"):
            raise InputError(f"rerank must be on or off, not {rerank!r}.")
        self._rerank, self._model = rerank == "on", _endpoint(model) if model else None
        self._open = ExitStack()
        folder = self._open.enter_context(TemporaryDirectory())
        self._store = self._open.enter_context(nowthen.open(Path(folder, "memory.db")))
        self._brain, self._cases = self._store.brain(), 0

    def describe(self) -> dict[str, str]:
        modes = {name: os.environ.get(f"NOWTHEN_{name.upper()}") for name in ("reader", "verdict")}
        advised = {name: mode for name, mode in modes.items() if mode and mode != "local"}
        adviser = advised and os.environ.get("NOWTHEN_LLM_MODEL")
        embedder = os.environ.get("NOWTHEN_EMBEDDER") or "local"
        llm = self._model.model if self._model else adviser or "none"
        return {"llm": llm, "embedder": embedder, **advised}

    def reset(self) -> None:
        self._cases += 1
        self._brain = self._store.brain(f"case-{self._cases}")

    def write(self, messages: Sequence[Message]) -> None:
        for note, batch in groupby(messages, lambda message: message.note):
            write = self._brain.remember_many if note else self._brain.observe_many
            write([m.model_dump(include=NOTE_FIELDS if note else TURN_FIELDS) for m in batch])

    def wait(self) -> None:
        pass

    def stored(self, at: str | None) -> list[Item]:
        return [
            Item(
                text=memory.text,
                current=memory.status == "current",
                kind=memory.kind,
                source=memory.sources[0].label,
                at=memory.sources[0].said_at.isoformat(),
            )
            for memory in self._brain.memories(status="all", as_of=at)
        ]

    def retrieve(self, question: Question) -> Retrieval:
        if question.ranking:
            hits = self._brain.search(question.text, limit=question.limit, rerank=self._rerank)
            return Retrieval(items=_items(hits))
        recall = self._brain.recall(question.text, at=question.at, limit=question.limit)
        return Retrieval(items=_items(recall.hits), verdict=recall.status, prompt=recall.prompt)

    def answer(self, question: Question) -> Answer:
        from nowthen.agent import Agent

        agent = Agent(self._brain, model=self._model, web=lambda query: [PAGE])
        turn = agent.send(question.text, at=question.at)
        if {call.name for call in turn.tool_calls} == {"search_memory"}:
            # Or the next question could find this one among the stored turns.
            self._brain.forget(conversation=agent.conversation)
        calls = [ToolCall(name=call.name, arguments=call.arguments) for call in turn.tool_calls]
        return Answer(text=turn.reply, tool_calls=calls, retrieval=_retrieved(turn))

    def graph(self) -> Graph:
        def named(name: str) -> str:
            return "I" if name == OWNER else name

        entities = [entity for entity in self._brain.entities() if entity.name != OWNER]
        return Graph(
            entities=[Entity(name=e.name, type=e.type, aliases=e.aliases) for e in entities],
            relations=[
                (named(relation.subject), relation.predicate, named(relation.object))
                for relation in self._brain.relations()
            ],
        )

    def close(self) -> None:
        self._open.close()


def _endpoint(model: str) -> Endpoint:
    if not (url := os.environ.get("NOWTHEN_LLM_URL")):
        raise InputError(f"Set NOWTHEN_LLM_URL to the endpoint that serves {model}.")
    if os.environ.get("NOWTHEN_LLM_MODEL") and (usual := Endpoint.from_settings()):
        return replace(usual, model=model)
    return Endpoint(url, model, os.environ.get("NOWTHEN_LLM_KEY") or None)


def _retrieved(turn: "Turn") -> Retrieval:
    """The agent's best search, or else the briefing, which is all the memory that it had."""
    if not turn.recalls:
        return Retrieval(items=_items(turn.briefing))
    recall = min(turn.recalls, key=lambda found: found.status == "unknown")
    prompt = "\n".join(call.result for call in turn.tool_calls if call.name == "search_memory")
    return Retrieval(items=_items(recall.hits), verdict=recall.status, prompt=prompt)


def _items(hits: Sequence["nowthen.Hit"]) -> list[Item]:
    return [
        Item(
            text=hit.text,
            current=hit.status == "current",
            source=hit.source,
            at=hit.said_at.isoformat(),
        )
        for hit in hits
    ]
