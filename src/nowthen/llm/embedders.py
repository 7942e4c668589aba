"""Turns the `embedder` argument, or its setting, into an embedder."""

import os
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from nowthen.errors import InputError, ModelError
from nowthen.llm.endpoint import Endpoint
from nowthen.llm.onnx_embedder import OnnxEmbedder
from nowthen.llm.transport import Transport
from nowthen.models.embedder import Embedder, LocalEmbedder
from nowthen.models.encoder import Floats

Choice = str | os.PathLike[str] | Endpoint | Embedder

BATCH = 64
LONGEST_SENT = 2000  # Characters. Servers refuse what does not fit, often at 512 tokens.


class EndpointEmbedder:
    def __init__(self, endpoint: Endpoint) -> None:
        self.endpoint, self.name = endpoint, f"endpoint:{endpoint.model}"
        self._transport = Transport(endpoint)

    def embed(self, texts: Sequence[str]) -> Floats:
        batches = (texts[start : start + BATCH] for start in range(0, len(texts), BATCH))
        return np.concatenate([self._batch(batch) for batch in batches])

    def _batch(self, texts: Sequence[str]) -> Floats:
        body = {"input": [text[:LONGEST_SENT] for text in texts], "encoding_format": "float"}
        answer = self._transport.post("/embeddings", body)
        try:
            items = sorted(answer["data"], key=lambda item: item.get("index", 0))
            return np.array([item["embedding"] for item in items], np.float32)
        except (KeyError, TypeError, ValueError, AttributeError) as error:
            raise ModelError(f"{self.endpoint} did not answer with embeddings.") from error


def chosen(choice: Choice | None) -> Embedder:
    """A setting is "local", a folder, or an endpoint's base URL, then "#" and the model."""
    if choice is None:
        choice = os.environ.get("NOWTHEN_EMBEDDER", "").strip() or "local"
    if choice == "local":
        return LocalEmbedder()
    if isinstance(choice, str) and "://" in choice:
        url, _, model = choice.partition("#")
        if not model:
            raise InputError("Name the embedder's model after its URL, as in http://host/v1#model.")
        choice = Endpoint(url, model, os.environ.get("NOWTHEN_EMBEDDER_KEY", "").strip() or None)
    if isinstance(choice, Endpoint):
        return EndpointEmbedder(choice)
    if isinstance(choice, str | os.PathLike):
        return OnnxEmbedder(Path(choice).expanduser().absolute())
    if not (isinstance(getattr(choice, "name", None), str) and hasattr(choice, "embed")):
        raise InputError("An embedder needs a `name` and a method `embed(texts)`.")
    return choice


def setting_for(embedder: Embedder) -> str | None:
    """What chooses this embedder on the command line, if anything can."""
    if isinstance(embedder, EndpointEmbedder):
        return f"{embedder.endpoint.base_url}#{embedder.endpoint.model}"
    if isinstance(embedder, OnnxEmbedder):
        return str(embedder.folder)
    return "local" if type(embedder) is LocalEmbedder else None
