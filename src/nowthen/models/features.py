"""What is blended with the pair model's scores: counts of words, which a small model is poor at.

The weight of each column is fitted on held-out families, and kept in adapters/calibration.json.
"""

from collections.abc import Sequence

import numpy as np

from nowthen.models import labels
from nowthen.models.encoder import Floats
from nowthen.words import overlap, specifics, terms

Pairs = Sequence[tuple[str, str]]


def ends(logits: Floats) -> Floats:
    """The log odds that the later text replaces or retracts the earlier."""
    either = np.logaddexp(logits[:, labels.REPLACES], logits[:, labels.RETRACTS])
    odds: Floats = either - np.logaddexp(logits[:, labels.BESIDE], logits[:, labels.SAME])
    return odds


def ending(pairs: Pairs, logits: Floats, backwards: Floats, closeness: Sequence[float]) -> Floats:
    reverse = ends(backwards), backwards[:, labels.SAME_SLOT]
    words = [_between_claims(*pair) for pair in pairs]
    return np.column_stack([ends(logits), closeness, *reverse, words]).astype(np.float32)


def _between_claims(earlier: str, later: str) -> list[float]:
    first, second = set(terms(earlier)), set(terms(later))
    names = specifics(earlier), specifics(later)
    shared = overlap(first, second)
    # In one sentence frame, a change alters the value alone. Another subject alters a plain word.
    forks = bool(first - second - names[0]) and bool(second - first - names[1])
    new_values = bool(names[0] - second) and bool(names[1] - first)
    return [shared, shared * forks, shared * new_values]


def answering(pairs: Pairs, logits: Floats, closeness: Sequence[float]) -> Floats:
    misses_a_name = [bool(specifics(question) - set(terms(text))) for question, text in pairs]
    return np.column_stack([logits[:, labels.ANSWERS], closeness, misses_a_name]).astype(np.float32)
