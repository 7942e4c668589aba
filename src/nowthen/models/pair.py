"""The pair model: how a later claim bears on an earlier one, and whether a text answers."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from nowthen.models import features, labels, tokens
from nowthen.models.encoder import ADAPTERS, Encoder, Floats, once, sigmoid, softmax, vocabulary
from nowthen.models.features import Pairs
from nowthen.models.hub import PAIR_BASE

WINDOW = 160  # Pieces a side.
WORTH_READING_BACKWARDS = -0.5  # A logit.


@dataclass(frozen=True, slots=True)
class Bearing:
    """Chances that the later claim repeats the earlier, or ends it, and if so as a correction."""

    same: float
    ends: float
    corrects: float


@cache
def calibration() -> dict[str, Any]:
    """Weights and thresholds that were fitted with the adapters, on held-out families."""
    fitted: dict[str, Any] = json.loads((ADAPTERS / "calibration.json").read_bytes())
    return fitted


class PairModel:
    def __init__(self) -> None:
        self._encoder = Encoder(PAIR_BASE, "pair", first_only=True)
        self._head = self._encoder.head("head")

    def logits(self, pairs: Pairs, *, question: bool) -> Floats:
        texts = {text for pair in pairs for text in pair}
        split = {text: vocabulary().split(text).first(WINDOW) for text in texts}
        inputs = [tokens.pair(split[a], split[b], question=question) for a, b in pairs]
        return self._head(np.concatenate(self._encoder.states(inputs)))

    def compare(self, pairs: Pairs, closeness: Sequence[float]) -> list[Bearing]:
        """`closeness` is the cosine of each pair's slot vectors."""
        if not pairs:
            return []
        logits = self.logits(pairs, question=False)
        chances = softmax(logits[:, : labels.ANSWERS])
        ends = _blend("ends", self.evidence_of_ending(pairs, logits, closeness))
        corrects = sigmoid(logits[:, labels.RETRACTS] - logits[:, labels.REPLACES])
        rows = zip(chances[:, labels.SAME].tolist(), ends, corrects.tolist(), strict=True)
        return [Bearing(*row) for row in rows]

    def evidence_of_ending(
        self, pairs: Pairs, logits: Floats, closeness: Sequence[float]
    ) -> Floats:
        """True rivals are about one slot in either order, so likely ones are read backwards too."""
        likely = np.flatnonzero(features.ends(logits) > WORTH_READING_BACKWARDS)
        backwards = logits.copy()
        if len(likely):
            backwards[likely] = self.logits(
                [pairs[n][::-1] for n in likely.tolist()], question=False
            )
        return features.ending(pairs, logits, backwards, closeness)

    def answers(self, pairs: Pairs, closeness: Sequence[float]) -> list[float]:
        if not pairs:
            return []
        logits = self.logits(pairs, question=True)
        return _blend("answers", features.answering(pairs, logits, closeness))


def _blend(decision: str, evidence: Floats) -> list[float]:
    *weights, bias = calibration()[decision]
    chances: list[float] = sigmoid(evidence @ np.array(weights, np.float32) + bias).tolist()
    return chances


@once
def pair_model() -> PairModel:
    return PairModel()
