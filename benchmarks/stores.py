"""nowthen and its peers behind one small interface: on disk, with one embedder, and no telemetry.

Each imports its library when it is opened, so that a process pays only for the one it measures.
"""

import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any
from uuid import uuid4

os.environ.update(ANONYMIZED_TELEMETRY="False", MEM0_TELEMETRY="False", LANGSMITH_TRACING="false")

Embed = Callable[[Sequence[str]], list[list[float]]]
USER, HITS, WIDTH, BATCH = "alice", 10, 384, 2000


def batches(texts: list[str]) -> list[list[str]]:
    return [texts[start : start + BATCH] for start in range(0, len(texts), BATCH)]


class Nowthen:
    def __init__(self, folder: Path, embed: Embed) -> None:
        import nowthen

        self.store = nowthen.open(folder / "memory.db")
        self.brain = self.store.brain(USER)

    def fill(self, texts: list[str]) -> None:
        """Judging is off, so that every text stays a current memory, as it does in the peers."""
        from unittest.mock import patch

        with patch("nowthen.reading.judging.Judge.judge", return_value={}):
            for batch in batches(texts):
                self.brain.remember_many({"text": text} for text in batch)

    def search(self, query: str) -> Any:
        return self.brain.search(query, limit=HITS)

    def first_result(self, query: str) -> Any:
        return self.brain.recall(query)


class Peer:
    def search(self, query: str) -> Any:
        raise NotImplementedError

    def first_result(self, query: str) -> Any:
        return self.search(query)


class Chroma(Peer):
    """A collection for each user, its fastest form."""

    where: dict[str, str] | None = None

    def __init__(self, folder: Path, embed: Embed) -> None:
        import chromadb

        self._embed = embed
        self._collection = chromadb.PersistentClient(folder).get_or_create_collection(
            "memories", embedding_function=None, metadata={"hnsw:space": "cosine"}
        )

    def fill(self, texts: list[str]) -> None:
        for batch in batches(texts):
            ids, users = [uuid4().hex for _ in batch], [{"user": USER}] * len(batch)
            self._collection.add(ids, self._embed(batch), users, batch)

    def search(self, query: str) -> Any:
        return self._collection.query(self._embed([query]), n_results=HITS, where=self.where)[
            "ids"
        ][0]


class FilteredChroma(Chroma):
    where = {"user": USER}  # noqa: RUF012


class LangGraph(Peer):
    def __init__(self, folder: Path, embed: Embed) -> None:
        import sqlite3

        from langgraph.store.sqlite import SqliteStore

        connection = sqlite3.connect(
            folder / "store.db", check_same_thread=False, isolation_level=None
        )
        self._store = SqliteStore(
            connection, index={"embed": embed, "dims": WIDTH, "text_fields": ["text"]}
        )
        self._store.setup()

    def fill(self, texts: list[str]) -> None:
        from langgraph.store.base import PutOp

        for batch in batches(texts):
            self._store.batch([PutOp((USER,), uuid4().hex, {"text": text}) for text in batch])

    def search(self, query: str) -> Any:
        return self._store.search((USER,), query=query, limit=HITS)


class Mem0(Peer):
    """With its default local Qdrant and hybrid search, and no LLM."""

    def __init__(self, folder: Path, embed: Embed) -> None:
        os.environ["MEM0_DIR"] = str(folder)
        from types import SimpleNamespace

        from fastembed import SparseTextEmbedding
        from mem0 import Memory

        unused = {"provider": "openai", "config": {"api_key": "unused"}}  # Replaced below.
        vectors = {"path": str(folder / "qdrant"), "on_disk": True, "embedding_model_dims": WIDTH}
        self._embed = embed
        self._memory = Memory.from_config(
            {
                "vector_store": {"provider": "qdrant", "config": vectors},
                "history_db_path": str(folder / "history.db"),
                "embedder": unused,
                "llm": unused,
            }
        )
        self._memory.llm = None
        self._memory.embedding_model = SimpleNamespace(
            embed=lambda text, action=None: embed([text])[0],
            embed_batch=lambda texts, action=None: embed(texts),
        )
        bm25 = SparseTextEmbedding("Qdrant/bm25", specific_model_path=str(folder))
        self._memory.vector_store._bm25_encoder = bm25

    def fill(self, texts: list[str]) -> None:
        """Straight into its vector store, since `add` commits and runs spaCy for each text."""
        for batch in batches(texts):
            payloads = [{"data": t, "text_lemmatized": t.lower(), "user_id": USER} for t in batch]
            self._memory.vector_store.insert(
                self._embed(batch), payloads, [str(uuid4()) for _ in batch]
            )

    def search(self, query: str) -> Any:
        return self._memory.search(query, filters={"user_id": USER}, top_k=HITS)["results"]


# By name: the class, and the folder of its data.
STORES = {
    "nowthen": (Nowthen, "nowthen"),
    "chroma": (Chroma, "chroma"),
    "chroma-filtered": (FilteredChroma, "chroma"),
    "langgraph": (LangGraph, "langgraph"),
    "mem0": (Mem0, "mem0"),
}


def open_store(name: str, root: Path, embed: Embed | None = None) -> Any:
    from nowthen.models.embedder import LocalEmbedder

    kind, folder = STORES[name]
    (root / folder).mkdir(parents=True, exist_ok=True)
    return kind(root / folder, embed or (lambda texts: LocalEmbedder().embed(texts).tolist()))
