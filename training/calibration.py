"""Fits, on held-out families and through the ONNX path, how the two models' scores are blended."""

from collections.abc import Callable

import numpy as np
import torch
from torch.nn import functional

from nowthen.models import features
from nowthen.models.labels import REPLACES, RETRACTS
from nowthen.models.message import message_model
from nowthen.models.pair import pair_model
from training.pair_examples import Pair
from training.pair_model import draw, draw_indirect
from training.topics import Topics

DRAWS = 2
SLOT_RECALL = 0.997  # The share of true replacements that the neighbour floor must let through.


def closeness(pairs: list[Pair]) -> list[float]:
    texts = sorted({text for pair in pairs for text in (pair.first, pair.second)})
    slots = {analysis.text: analysis.slot for analysis in message_model().analyse(texts)}
    return [float(slots[pair.first] @ slots[pair.second]) for pair in pairs]


def logistic_regression(name: str, evidence: np.ndarray, targets: list[bool]) -> list[float]:
    x, y = functional.pad(torch.tensor(evidence), (0, 1), value=1), torch.tensor(targets)
    weights = torch.zeros(x.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimiser.zero_grad()
        value = functional.binary_cross_entropy_with_logits(x @ weights, y.float())
        value = value + 1e-4 * weights[:-1].square().sum()
        value.backward()
        return value

    optimiser.step(loss)
    for scorer, guesses in (("pair model alone", x[:, 0] > 0), ("blended", x @ weights > 0)):
        f1 = 2 * (guesses & y).sum() / (guesses.sum() + y.sum())
        print(f"{name}, {scorer}: F1 {f1:.3f} on {len(y)} held-out pairs")
    return [round(weight, 3) for weight in weights.tolist()]


def calibrate(checking: Topics) -> dict[str, object]:
    draws = (
        draw(checking, held=True, hard=True) + draw_indirect(checking, held=True)
        for _ in range(DRAWS)
    )
    pairs = list(dict.fromkeys(pair for drawn in draws for pair in drawn))
    statements = [pair for pair in pairs if pair.answers is None]
    questions = [pair for pair in pairs if pair.answers is not None]
    ends = [pair.relations[0] in (REPLACES, RETRACTS) for pair in statements]

    def evidence(describe: Callable, chosen: list[Pair], question: bool) -> np.ndarray:
        texts = [(pair.first, pair.second) for pair in chosen]
        return describe(texts, pair_model().logits(texts, question=question), closeness(chosen))

    ending = evidence(pair_model().evidence_of_ending, statements, False)
    answering = evidence(features.answering, questions, True)
    return {
        "ends": logistic_regression("ends", ending, ends),
        "answers": logistic_regression("answers", answering, [bool(p.answers) for p in questions]),
        "neighbour_floor": round(float(np.quantile(ending[ends, 1], 1 - SLOT_RECALL)), 3),
    }
