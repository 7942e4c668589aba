"""Trains the model that judges two claims, or a question and a claim."""

import random
from collections import defaultdict
from functools import partial
from statistics import mean

import torch
from torch import Tensor, nn
from torch.nn import functional

from nowthen.models import tokens
from nowthen.models.hub import PAIR_BASE
from nowthen.models.labels import ANSWERS, ONE_VALUE, SAME_SLOT
from training import corpus_files
from training.encoder import WIDTH, Cycle, Encoder, any_of_loss, by_length, fit
from training.indirect_examples import follow_up_pairs, mention_pairs
from training.pair_examples import (
    Pair,
    carelessly,
    chain_pairs,
    dialogue_pairs,
    family_pairs,
    namesake_pairs,
    remark_pairs,
    with_fillers,
)
from training.sequel_examples import sequel_pairs
from training.sheet_examples import sheet_pairs
from training.topics import Topics, remarks, split


class PairModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(PAIR_BASE, first_only=True)
        self.head = nn.Linear(WIDTH, ONE_VALUE + 1)

    def forward(self, inputs: list[tokens.Input]) -> Tensor:
        return self.head(self.encoder(inputs)[0][:, 0])


def encode(pair: Pair, noise=str) -> tokens.Input:
    first, second = split(noise(pair.first)), split(noise(pair.second))
    return tokens.pair(first, second, question=pair.answers is not None)


def loss(model: PairModel, batch: list[tuple[Pair, tokens.Input]]) -> Tensor:
    pairs, logits = [pair for pair, _ in batch], model([encoded for _, encoded in batch])
    allowed = [[not p.relations or n in p.relations for n in range(ANSWERS)] for p in pairs]
    total = any_of_loss(logits[:, :ANSWERS], torch.tensor(allowed))
    for column, weight, targets in (
        (ANSWERS, 1.0, [pair.answers for pair in pairs]),
        (SAME_SLOT, 0.4, [pair.same_slot for pair in pairs]),
        (ONE_VALUE, 0.3, [pair.one_value for pair in pairs]),
    ):
        total = total + weight * functional.binary_cross_entropy_with_logits(
            logits[:, column],
            torch.tensor([0.99 if target else 0.01 for target in targets]),
            torch.tensor([float(target is not None) for target in targets]),
        )
    return total


def draw(topics: Topics, *, held: bool, hard: bool) -> list[Pair]:
    return [
        *family_pairs(topics),
        *sheet_pairs(corpus_files.part(corpus_files.sheets(hard), held=held)),
        *dialogue_pairs(corpus_files.part(corpus_files.dialogues(), held=held)),
        *chain_pairs(corpus_files.part(corpus_files.chains(hard), held=held)),
        *remark_pairs(remarks(topics, held=held)),
    ]


def draw_indirect(topics: Topics, *, held: bool) -> list[Pair]:
    sheets = corpus_files.part(corpus_files.sheets(hard=True), held=held)
    return [
        *mention_pairs(corpus_files.part(corpus_files.mentions(), held=held)),
        *follow_up_pairs(sheets),
        *sequel_pairs(topics.families, sheets),
    ]


def batches(pairs: list[Pair], noise=str) -> list[list[tuple[Pair, tokens.Input]]]:
    encoded = [(pair, encode(pair, noise)) for pair in pairs]
    return list(by_length(encoded, lambda example: len(example[1].ids), 32))


def accuracy(model: PairModel, pairs: list[Pair]) -> str:
    right = defaultdict(list)
    for batch in batches(pairs):
        for (pair, _), row in zip(batch, model([encoded for _, encoded in batch]), strict=True):
            if pair.answers is None:
                good = int(row[:ANSWERS].argmax()) in pair.relations
            else:
                good = bool(row[ANSWERS] > 0) == pair.answers
            right[pair.group].append(good)
            right["ALL STATEMENTS" if pair.answers is None else "ALL QUESTIONS"].append(good)
    return ", ".join(f"{group} {mean(results):.3f}" for group, results in sorted(right.items()))


def train(model: PairModel, training: Topics, checking: Topics, cycle: Cycle) -> None:
    held = [*draw(checking, held=True, hard=cycle.hard), *namesake_pairs(checking)]
    held += draw_indirect(checking, held=True) if cycle.indirect else []

    def epoch() -> list:
        pairs = draw(training, held=False, hard=cycle.hard)
        if cycle.hard:
            pairs = random.sample([*pairs, *namesake_pairs(training)], len(pairs) * 2 // 3)
        if cycle.indirect:
            pairs += draw_indirect(training, held=False) + draw_indirect(training, held=False)
        pairs = list(map(with_fillers, pairs))
        return [partial(loss, model, batch) for batch in batches(pairs, carelessly)]

    fit(model, epoch, cycle, report=lambda: accuracy(model, held))
