"""Any sentence-embedding model that has been exported to ONNX, run from a folder."""

import hashlib
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from tokenizers import Tokenizer

from nowthen.errors import InputError, ModelError
from nowthen.models.encoder import Floats, once

PLACES = ("model.onnx", "onnx/model.onnx")
MOST_TOKENS = 512
SAMPLES, SAMPLE_BYTES = 64, 4096


class OnnxEmbedder:
    """Token states are averaged, unless the folder's pooling file asks for the first one."""

    def __init__(self, folder: Path) -> None:
        found = [folder / place for place in PLACES if (folder / place).is_file()]
        if not found or not (folder / "tokenizer.json").is_file():
            raise InputError(
                f'{folder} is not an embedder. Give "local", a folder with model.onnx and '
                "tokenizer.json, or an endpoint, as in http://host/v1#model."
            )
        self.folder, self._model = folder, found[0]
        self.name = f"onnx:{_fingerprint(self._model)}"
        self._loaded = once(self._load)

    def _load(self) -> tuple[Tokenizer, Any, bool]:
        import onnxruntime

        tokenizer = Tokenizer.from_file(str(self.folder / "tokenizer.json"))
        tokenizer.enable_truncation(MOST_TOKENS)
        tokenizer.no_padding()
        pooling = self.folder / "1_Pooling" / "config.json"
        first = pooling.is_file() and json.loads(pooling.read_bytes()).get("pooling_mode_cls_token")
        session = onnxruntime.InferenceSession(self._model, providers=["CPUExecutionProvider"])
        return tokenizer, session, bool(first)

    def embed(self, texts: Sequence[str]) -> Floats:
        try:
            return np.stack([self._one(text) for text in texts])
        except Exception as error:  # Neither onnxruntime's errors nor tokenizers' share a base.
            raise ModelError(f"The embedder in {self.folder} cannot be run: {error}") from error

    def _one(self, text: str) -> Floats:
        tokenizer, session, first = self._loaded()
        ids = np.array([tokenizer.encode(text).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": ids * 0}
        wanted = {given.name: feed[given.name] for given in session.get_inputs()}
        states = np.atleast_2d(session.run(None, wanted)[0][0])
        pooled: Floats = states[0] if first else states.mean(axis=0)
        return pooled


def _fingerprint(model: Path) -> str:
    """Of the weights, so that a moved folder is the same embedder. Samples spare a slow start."""
    size = model.stat().st_size
    digest = hashlib.sha256(str(size).encode())
    with model.open("rb") as weights:
        for sample in range(SAMPLES):
            weights.seek(size * sample // SAMPLES)
            digest.update(weights.read(SAMPLE_BYTES))
    return digest.hexdigest()[:12]
