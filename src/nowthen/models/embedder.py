"""Turns text into vectors for search."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from nowthen.models.encoder import Encoder, Floats, once, unit, vocabulary
from nowthen.models.hub import SENTENCE_BASE
from nowthen.models.tokens import SEPARATOR, START, Input

WINDOW = 254  # The base was trained on up to 256 tokens, two of which mark the ends.


class Embedder(Protocol):
    @property
    def name(self) -> str:
        """Kept in the store, so that vectors from two models are never compared."""

    def embed(self, texts: Sequence[str]) -> Floats:
        """One row for each text."""


@once
def _encoder() -> Encoder:
    return Encoder(SENTENCE_BASE)


class LocalEmbedder:
    """all-MiniLM-L6-v2. A text longer than its window is averaged over all of its windows."""

    name = SENTENCE_BASE.repository

    def embed(self, texts: Sequence[str]) -> Floats:
        owners, inputs = [], []
        for number, text in enumerate(texts):
            ids = vocabulary().ids(text)
            for start in range(0, max(len(ids), 1), WINDOW):
                window = [START, *ids[start : start + WINDOW], SEPARATOR]
                owners.append(number)
                inputs.append(Input(window, [0] * len(window)))
        sums = np.zeros((len(texts), 384), np.float32)
        for number, states in zip(owners, _encoder().states(inputs), strict=True):
            sums[number] += states.sum(axis=0)
        return unit(sums)
