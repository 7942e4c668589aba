"""Trains the model that reads one message: its label, claims, entities, relations and slot."""

import random
from collections import Counter
from functools import partial

import torch
from torch import Tensor, nn
from torch.nn import functional

from nowthen.models import labels, tokens
from nowthen.models.hub import SENTENCE_BASE
from training.corpus_files import Span
from training.encoder import WIDTH, Cycle, Encoder, any_of_loss, by_length, fit, padded
from training.message_examples import Example, draw
from training.pair_examples import carelessly
from training.topics import OTHER_TOPIC, Topics, split

UNLABELLED = -100
RELATION_WIDTH = 128
SLOT_FAMILIES = 24  # To a batch. Each gives three texts, and the others' texts are its negatives.


class MessageModel(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.encoder = Encoder(SENTENCE_BASE)
        self.label = nn.Linear(2 * WIDTH, len(labels.MESSAGE_LABELS))
        self.token = nn.Linear(WIDTH, labels.ENTITY_TAGS.stop)
        self.slot = nn.Linear(WIDTH, labels.SLOT_WIDTH)
        self.subject = nn.Linear(WIDTH, RELATION_WIDTH)
        self.object = nn.Linear(WIDTH, RELATION_WIDTH)
        self.predicate = nn.Linear(3 * RELATION_WIDTH, len(labels.PREDICATES))
        nn.init.orthogonal_(self.slot.weight)

    def forward(self, texts: list[str]) -> tuple[Tensor, Tensor, Tensor]:
        """Hidden states, label logits and slot vectors."""
        states, real = self.encoder([tokens.single(split(text)) for text in texts])
        average = (states * real[..., None]).sum(1) / real.sum(1, keepdim=True)
        label = self.label(torch.cat([states[:, 0], average], -1))
        return states, label, functional.normalize(self.slot(average), dim=-1)

    def relate(self, things: Tensor) -> Tensor:
        """Predicate logits for every ordered pair of things."""
        left, right = torch.broadcast_tensors(
            self.subject(things)[:, None], self.object(things)[None]
        )
        return self.predicate(
            torch.cat([left * right, (left + right).relu(), (left - right).relu()], -1)
        )


def pieces_in(text: str, span: Span) -> list[int]:
    offsets = split(text).offsets
    return [n for n, (start, end) in enumerate(offsets, 1) if span[0] < end and start < span[1]]


def token_targets(example: Example) -> list[list[int]]:
    """For each token: its claim tag, whether it leans, whether it is a subject, its entity tag."""
    count = len(split(example.text).ids)

    def row(fill: int, known: bool) -> list[int]:
        return [UNLABELLED, *[fill if known else UNLABELLED] * count, UNLABELLED]

    passage = example.passage
    claim, leans = row(labels.OUTSIDE, bool(passage)), row(0, False)
    subject, entity = (
        row(0, bool(passage and passage.leaning)),
        row(0, example.entities is not None),
    )
    if passage:
        for span in passage.claims:
            for place, n in enumerate(pieces_in(example.text, span)):
                claim[n] = labels.INSIDE if place else labels.BEGINS
                leans[n] = int(span in passage.leaning)
        for span in passage.subjects:
            for n in pieces_in(example.text, span):
                subject[n] = 1
    for span, entity_type in example.entities or []:
        for place, n in enumerate(pieces_in(example.text, span)):
            entity[n] = 1 + 2 * labels.ENTITY_TYPES.index(entity_type) + bool(place)
    return [claim, leans, subject, entity]


def token_logits(model: MessageModel, states: Tensor) -> list[Tensor]:
    """Logits in the order of `token_targets`, with each yes-or-no column as two classes."""
    logits = model.token(states)
    leans, subject = (
        functional.pad(logits[..., column, None], (1, 0))
        for column in (labels.LEANS, labels.SUBJECT)
    )
    return [logits[..., labels.CLAIM_TAGS], leans, subject, logits[..., labels.ENTITY_TAGS]]


def relation_rows(model: MessageModel, example: Example, states: Tensor) -> tuple[Tensor, Tensor]:
    spans = [span for span, _ in example.entities or []]
    things = [states[0], *(states[pieces_in(example.text, span)].mean(0) for span in spans)]
    places = [(a, b) for a in range(len(things)) for b in range(1, len(things)) if a != b]
    targets = [labels.PREDICATES.index(example.relations.get(place, "none")) for place in places]
    return model.relate(torch.stack(things))[tuple(zip(*places, strict=True))], torch.tensor(
        targets
    )


def tagged(
    model: MessageModel, batch: list[Example], states: Tensor
) -> list[tuple[Tensor, Tensor]]:
    """Logits and targets of the four token tasks, and of the relations if there are any."""
    targets = zip(*map(token_targets, batch), strict=True)
    tasks = [
        (logits.flatten(0, 1), padded(rows, UNLABELLED).flatten())
        for logits, rows in zip(token_logits(model, states), targets, strict=True)
    ]
    rows = [
        relation_rows(model, e, s)
        for e, s in zip(batch, states.unbind(), strict=True)
        if e.entities
    ]
    if rows:
        tasks.append(tuple(torch.cat(part) for part in zip(*rows, strict=True)))
    return tasks


def reading_loss(model: MessageModel, batch: list[Example]) -> Tensor:
    states, label, _ = model([example.text for example in batch])
    allowed = torch.tensor([[name in e.labels for name in labels.MESSAGE_LABELS] for e in batch])
    kept = label[:, : len(labels.KEPT)].logsumexp(-1), label[:, len(labels.KEPT) :].logsumexp(-1)
    sides = allowed[:, : len(labels.KEPT)].any(-1), allowed[:, len(labels.KEPT) :].any(-1)
    total = any_of_loss(label, allowed) + any_of_loss(torch.stack(kept, -1), torch.stack(sides, -1))
    weights = (0.15, 0.08, 0.25, 0.4, 0.6)
    for weight, (logits, targets) in zip(weights, tagged(model, batch, states), strict=False):
        total = total + weight * functional.cross_entropy(logits, targets, reduction="sum") / len(
            batch
        )
    return total


def slot_loss(model: MessageModel, topics: Topics, numbers: list[int]) -> Tensor:
    """Draws a family's question, state and change together, and other families' apart."""
    texts = []
    for family in (topics.families[number] for number in numbers):
        state = random.choice(family["states"])
        change = random.choice([text for text in family.statements if text != state])
        texts += [random.choice(family["asks"]), state, change]
    vectors = model([carelessly(text) for text in texts])[2]
    owners = torch.tensor(numbers).repeat_interleave(3)
    together = owners[:, None] == owners[None]
    apart = topics.closeness[owners][:, owners] < OTHER_TOPIC + 0.1
    scores = 16 * vectors @ vectors.T
    negatives = scores.masked_fill(~apart, -1e4).logsumexp(-1, keepdim=True)
    positives = together & ~torch.eye(len(texts), dtype=torch.bool)
    return functional.softplus(negatives - scores)[positives].mean()


def slot_batches(topics: Topics) -> list[list[int]]:
    numbers = random.sample(range(len(topics.families)), len(topics.families))
    return [numbers[n : n + SLOT_FAMILIES] for n in range(0, len(numbers), SLOT_FAMILIES)]


def batches(examples: list[Example]) -> list[list[Example]]:
    return list(by_length(examples, lambda example: len(split(example.text).ids), 32))


def accuracy(model: MessageModel, examples: list[Example], topics: Topics) -> str:
    right, seen = Counter(), Counter()
    for batch in batches(examples):
        states, label, _ = model([example.text for example in batch])
        for example, row in zip(batch, label.softmax(-1), strict=True):
            if len(example.labels) == 1:
                seen.update(["label", "keep"])
                right["label"] += labels.MESSAGE_LABELS[row.argmax()] in example.labels
                keeps = bool(row[: len(labels.KEPT)].sum() > 0.5)
                right["keep"] += keeps == (example.labels[0] in labels.KEPT)
        names = ("claim F1", "leans F1", "subject F1", "entity F1", "relation F1")
        for name, (logits, targets) in zip(names, tagged(model, batch, states), strict=False):
            guesses, targets = logits.argmax(-1)[targets >= 0], targets[targets >= 0]
            right[name] += 2 * int(((guesses == targets) & (targets > 0)).sum())
            seen[name] += int((guesses > 0).sum() + (targets > 0).sum())
    slot = torch.stack([slot_loss(model, topics, b) for b in slot_batches(topics)]).mean()
    shares = (f"{name} {right[name] / count:.3f}" for name, count in seen.items() if count)
    return f"{', '.join(shares)}, slot loss {slot:.3f}"


def train(model: MessageModel, training: Topics, checking: Topics, cycle: Cycle) -> None:
    held = draw([], held=True, hard=cycle.hard)

    def epoch() -> list:
        examples = draw(training.families, held=False, hard=cycle.hard)
        slots = slot_batches(training) + slot_batches(training) * (not cycle.hard)
        reading = [partial(reading_loss, model, batch) for batch in batches(examples)]
        return reading + [partial(slot_loss, model, training, numbers) for numbers in slots]

    fit(model, epoch, cycle, report=lambda: accuracy(model, held, checking))
