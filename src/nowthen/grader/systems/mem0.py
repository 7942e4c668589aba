"""mem0's hybrid search, with our embedder and no LLM, so every message is kept as it came."""

import logging
import os
import sys
import warnings
from collections.abc import Sequence
from importlib.metadata import version
from importlib.util import find_spec
from tempfile import TemporaryDirectory
from typing import Any

from nowthen.extras import MissingExtraError, interpreter
from nowthen.grader.protocol import Item, Message, Question, Retrieval
from nowthen.grader.systems.baselines import verbatim
from nowthen.models.embedder import LocalEmbedder

# Without the last three, mem0 quietly drops its keyword and entity scores.
PACKAGES = ("mem0", "fastembed", "spacy", "en_core_web_sm")
OWNER = {"user_id": "graded"}
EVERYTHING = 1_000_000
# mem0 builds these clients on start. They are replaced before any call could reach them.
UNUSED = {"provider": "openai", "config": {"api_key": "unused"}}


class _Embedder:
    def __init__(self) -> None:
        self._local = LocalEmbedder()

    def embed(self, text: str, memory_action: str | None = None) -> list[float]:
        return self.embed_batch([text])[0]

    def embed_batch(self, texts: list[str], memory_action: str | None = None) -> list[list[float]]:
        return [vector.tolist() for vector in self._local.embed(texts)]


class Mem0:
    def __init__(self) -> None:
        if missing := [name for name in PACKAGES if not find_spec(name)]:
            raise MissingExtraError(
                f"Grading mem0 needs {', '.join(missing)}: {interpreter()} -m pip install mem0ai "
                f"fastembed spacy, then {interpreter()} -m spacy download en_core_web_sm"
            )
        self._folder = TemporaryDirectory(ignore_cleanup_errors=True)
        os.environ.update(MEM0_TELEMETRY="False", MEM0_DIR=self._folder.name)
        if telemetry := sys.modules.get("mem0.memory.telemetry"):  # It read the setting on import.
            vars(telemetry)["MEM0_TELEMETRY"] = False
        # mem0 and its Qdrant would each warn at every reset.
        logging.getLogger("mem0").setLevel(logging.ERROR)
        warnings.filterwarnings("ignore", "Payload indexes have no effect")
        self._memory = _memory(self._folder.name)

    def describe(self) -> dict[str, str]:
        return {"mem0ai": version("mem0ai"), "embedder": LocalEmbedder.name, "llm": "none"}

    def reset(self) -> None:
        self._memory.reset()

    def write(self, messages: Sequence[Message]) -> None:
        for item in map(verbatim, messages):
            labels = item.model_dump(include={"source", "at"}, exclude_none=True)
            self._memory.add(item.text, infer=False, metadata=labels, **OWNER)

    def wait(self) -> None:
        pass

    def stored(self, at: str | None) -> list[Item]:
        return _items(self._memory.get_all(filters=dict(OWNER), top_k=EVERYTHING))

    def retrieve(self, question: Question) -> Retrieval:
        found = self._memory.search(question.text, filters=dict(OWNER), top_k=question.limit)
        return Retrieval(items=_items(found))

    def close(self) -> None:
        self._memory.close()
        self._folder.cleanup()


def _memory(folder: str) -> Any:
    from fastembed import SparseTextEmbedding  # type: ignore[import-not-found, unused-ignore]
    from mem0 import Memory

    embedder = _Embedder()
    vectors = {"path": ":memory:", "embedding_model_dims": len(embedder.embed("width"))}
    memory = Memory.from_config(
        {
            "vector_store": {"provider": "qdrant", "config": vectors},
            "history_db_path": ":memory:",
            "embedder": UNUSED,
            "llm": UNUSED,
        }
    )
    memory.embedding_model, memory.llm = embedder, None
    # This model's only files are lists of stop words, which mem0 has removed with spaCy.
    bm25 = SparseTextEmbedding("Qdrant/bm25", specific_model_path=folder)
    memory.vector_store._bm25_encoder = bm25
    return memory


def _items(found: dict[str, Any]) -> list[Item]:
    return [Item(text=row["memory"], **row.get("metadata") or {}) for row in found["results"]]
