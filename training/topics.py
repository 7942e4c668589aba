"""Groups families by topic, to hold whole topics out and to pick safe hard negatives."""

import re
from collections.abc import Sequence
from functools import cache

import torch
from torch import Tensor
from torch.nn import functional

from nowthen.models.hub import SENTENCE_BASE
from nowthen.models.tokens import Vocabulary, single
from training import corpus_files
from training.corpus_files import Family, held_out
from training.encoder import Encoder

SAME_TOPIC = 0.8  # Cosine between two families' questions, above which they are held out together.
OTHER_TOPIC = 0.5  # Below this, one family's statements are taken not to bear on the other.
RARE = 3  # Families. A topic with more is one that users often raise, so it is always trained on.

Remarks = list[tuple[str, list[str], list[str], list[str]]]
split = cache(Vocabulary(SENTENCE_BASE.file("tokenizer.json")).split)


@torch.no_grad()
def embed(texts: Sequence[str]) -> Tensor:
    encoder, vectors = Encoder(SENTENCE_BASE).eval(), []
    for start in range(0, len(texts), 64):
        states, real = encoder([single(split(text)) for text in texts[start : start + 64]])
        vectors.append((states * real[..., None]).sum(1))
    return functional.normalize(torch.cat(vectors), dim=-1)


class Topics:
    def __init__(self, families: list[Family], vectors: Tensor) -> None:
        self.families = families
        self.closeness = vectors @ vectors.T

    def other_topics(self, number: int, count: int) -> list[Family]:
        """The nearest families that are surely about something else."""
        row = self.closeness[number]
        nearest = row.masked_fill(row > OTHER_TOPIC, -1).topk(min(count, len(row) // 2)).indices
        return [self.families[n] for n in nearest]


def training_and_held_out(*, hard: bool) -> tuple[Topics, Topics]:
    families = corpus_files.families(hard)
    asks = embed([" ".join(family["asks"]) for family in families])
    vectors = functional.normalize(asks + embed([family.slot for family in families]), dim=-1)
    same_topic = vectors @ vectors.T > SAME_TOPIC
    first_of_topic = same_topic.int().argmax(1)
    held = torch.tensor([held_out(families[n].slot) for n in first_of_topic])
    held &= same_topic[:, : len(corpus_files.families())].sum(1) <= RARE
    held[len(corpus_files.families()) :] = False  # So that both cycles hold out the same families.
    training, checking = (
        Topics([f for f, chosen in zip(families, mask, strict=True) if chosen], vectors[mask])
        for mask in (~held, held)
    )
    return training, checking


@cache
def remarks(topics: Topics, *, held: bool) -> Remarks:
    """Sentences of casual talk and events, each with the nearest remarks, facts and questions.

    The very nearest are left out, since those may well be about the same thing.
    """
    texts = [text for label, text in corpus_files.messages() if label == "episodic"]
    for turn in corpus_files.dialogues():
        sentences = re.split(r"(?<=[.!?]) +", turn["text"])
        texts += [s for s in sentences if len(s.split()) > 3 and not s.endswith("?")]
        texts += [" ".join(sentences[-3:-1])] * (len(sentences) > 2)
    texts = [text for text in dict.fromkeys(texts) if held_out(text) == held]
    facts = [
        text for family in topics.families for text in family["states"][:1] + family["changes"][:1]
    ]
    questions = [text for family in topics.families for text in family["asks"][:2]]
    vectors = embed(texts)

    def nearest(others: list[str], closeness: Tensor, below: float) -> list[list[str]]:
        places = closeness.masked_fill(closeness > below, -1).topk(12).indices
        return [[others[place] for place in row] for row in places.tolist()]

    return list(
        zip(
            texts,
            nearest(texts, vectors @ vectors.T, 0.7),
            nearest(facts, vectors @ embed(facts).T, 0.5),
            nearest(questions, vectors @ embed(questions).T, 0.42),
            strict=True,
        )
    )
