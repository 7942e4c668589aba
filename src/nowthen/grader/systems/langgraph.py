"""LangGraph's store, with semantic search by our embedder and no LLM."""

import os
from collections.abc import Sequence
from importlib.metadata import version
from uuid import uuid4

from nowthen.extras import needs
from nowthen.grader.protocol import Item, Message, Question, Retrieval
from nowthen.grader.systems.baselines import verbatim
from nowthen.models.embedder import LocalEmbedder

with needs("agent"):
    from langgraph.store.memory import InMemoryStore

NAMESPACE = ("memories",)
EVERYTHING = 1_000_000


class LangGraphStore:
    def __init__(self) -> None:
        os.environ["LANGSMITH_TRACING"] = "false"
        self._embedder = LocalEmbedder()
        self._width = len(self._embed(["width"])[0])

    def describe(self) -> dict[str, str]:
        return {"langgraph": version("langgraph"), "embedder": self._embedder.name, "llm": "none"}

    def reset(self) -> None:
        self._store = InMemoryStore(
            index={"embed": self._embed, "dims": self._width, "fields": ["text"]}
        )

    def write(self, messages: Sequence[Message]) -> None:
        for message in messages:
            self._store.put(NAMESPACE, uuid4().hex, verbatim(message).model_dump())

    def wait(self) -> None:
        pass

    def stored(self, at: str | None) -> list[Item]:
        return [Item(**found.value) for found in self._store.search(NAMESPACE, limit=EVERYTHING)]

    def retrieve(self, question: Question) -> Retrieval:
        results = self._store.search(NAMESPACE, query=question.text, limit=question.limit)
        return Retrieval(items=[Item(**found.value) for found in results])

    def _embed(self, texts: Sequence[str]) -> list[list[float]]:
        return [vector.tolist() for vector in self._embedder.embed(texts)]
