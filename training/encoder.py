"""A six-layer BERT with frozen matrices and a LoRA adapter, and the loop that trains it."""

import random
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TypeVar

import torch
from safetensors.torch import load_file
from torch import Tensor, nn
from torch.nn import functional

from nowthen.models.hub import Base
from nowthen.models.tokens import MARK_BITS, Input

WIDTH, HEADS, LAYERS, RANK = 384, 12, 6, 32
# Several times faster where the processor has the instructions, and far slower elsewhere.
MATMUL_TYPE = torch.bfloat16 if torch.cpu._is_avx512_bf16_supported() else torch.float32
Example = TypeVar("Example")


@dataclass(frozen=True)
class Cycle:
    epochs: int
    rate: float
    hard: bool = False  # Whether it goes on from the saved adapter, with corpus/hard/ as well.
    indirect: bool = False  # Whether it adds indirect_examples.py and sequel_examples.py.


class Adapted(nn.Module):
    """A frozen matrix plus a trained low-rank change to it."""

    def __init__(self, weight: Tensor, bias: Tensor) -> None:
        super().__init__()
        self.frozen = weight.to(MATMUL_TYPE)
        self.down = nn.Parameter(torch.randn(RANK, weight.shape[1]) / weight.shape[1] ** 0.5 / 2)
        self.up = nn.Parameter(torch.zeros(weight.shape[0], RANK))
        self.bias = nn.Parameter(bias.clone())

    def forward(self, x: Tensor) -> Tensor:
        rows = x.to(MATMUL_TYPE).flatten(0, -2)
        base = functional.linear(rows, self.frozen, self.bias.to(MATMUL_TYPE))
        low = functional.linear(rows, self.down.to(MATMUL_TYPE))
        return torch.addmm(base, low, self.up.to(MATMUL_TYPE).T).unflatten(0, x.shape[:-1])


def layer_norm(weights: dict[str, Tensor], name: str) -> nn.LayerNorm:
    norm = nn.LayerNorm(WIDTH, eps=1e-12)
    norm.load_state_dict({part: weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias")})
    return norm


class Layer(nn.Module):
    def __init__(self, weights: dict[str, Tensor], prefix: str) -> None:
        super().__init__()

        def adapted(*names: str) -> Adapted:
            parts = ("weight", "bias")
            return Adapted(
                *(torch.cat([weights[f"{prefix}.{n}.{p}"] for n in names]) for p in parts)
            )

        self.attend = adapted(*(f"attention.self.{name}" for name in ("query", "key", "value")))
        self.mix = adapted("attention.output.dense")
        self.mix_norm = layer_norm(weights, f"{prefix}.attention.output")
        self.widen = adapted("intermediate.dense")
        self.narrow = adapted("output.dense")
        self.narrow_norm = layer_norm(weights, f"{prefix}.output")

    def forward(self, x: Tensor, padding: Tensor, first_only: bool) -> Tensor:
        query, key, value = self.attend(x).unflatten(-1, (3, HEADS, -1)).permute(2, 0, 3, 1, 4)
        if first_only:
            query, x = query[:, :, :1], x[:, :1]
        scores = (query @ key.transpose(-1, -2)).float() / (WIDTH / HEADS) ** 0.5 + padding
        attended = scores.softmax(-1).to(value.dtype) @ value
        x = self.mix_norm(x + self.mix(attended.transpose(1, 2).flatten(2)))
        return self.narrow_norm(x + self.narrow(functional.gelu(self.widen(x))))


class Encoder(nn.Module):
    def __init__(self, base: Base, *, first_only: bool = False) -> None:
        super().__init__()
        stored = load_file(base.file("model.safetensors"))
        self.base = {name.removeprefix("bert."): value for name, value in stored.items()}
        self.first_only = first_only
        self.marks = nn.Parameter(torch.zeros(MARK_BITS, WIDTH))
        self.norm = layer_norm(self.base, "embeddings")
        self.layers = nn.ModuleList(Layer(self.base, f"encoder.layer.{n}") for n in range(LAYERS))

    def forward(self, inputs: Sequence[Input]) -> tuple[Tensor, Tensor]:
        """The last hidden states, and which of them are real tokens."""
        ids, marks = padded([x.ids for x in inputs]), padded([x.marks for x in inputs])
        bits = (marks[..., None] >> torch.arange(MARK_BITS)) & 1
        x = (
            self.base["embeddings.word_embeddings.weight"][ids]
            + self.base["embeddings.position_embeddings.weight"][: ids.shape[1]]
            + self.base["embeddings.token_type_embeddings.weight"][marks & 1]
            + bits.float() @ self.marks
        )
        x = functional.dropout(self.norm(x), 0.1, self.training)
        real = ids != 0
        padding = (~real)[:, None, None] * -1e4
        for layer in self.layers:
            x = layer(x, padding, self.first_only and layer is self.layers[-1])
        return x, real


def padded(rows: Sequence[Sequence[int]], fill: int = 0) -> Tensor:
    longest = max(map(len, rows))
    return torch.tensor([[*row, *[fill] * (longest - len(row))] for row in rows])


def any_of_loss(logits: Tensor, allowed: Tensor) -> Tensor:
    """Cross-entropy where any allowed class is right. A row that allows all costs nothing."""
    log_p = logits.log_softmax(-1)
    judged = ~allowed.all(-1)
    missed = -log_p.masked_fill(~allowed, -1e4).logsumexp(-1)
    smoothed = 0.98 * missed - 0.02 * log_p.mean(-1)
    return (smoothed * judged).sum() / len(logits)


def by_length(
    examples: Sequence[Example], length: Callable[[Example], int], size: int
) -> Iterator[list[Example]]:
    """Batches of about one length, so that little time goes on padding."""
    ordered = sorted(examples, key=lambda example: length(example) + 3 * random.random())
    for start in range(0, len(ordered), size):
        yield ordered[start : start + size]


def fit(
    model: nn.Module,
    epoch: Callable[[], list[Callable[[], Tensor]]],
    cycle: Cycle,
    *,
    report: Callable[[], str],
) -> None:
    """Minimise each loss that `epoch` lists, with a short warm-up and a linear decay."""
    matrices = [p for name, p in model.named_parameters() if p.ndim > 1 and "marks" not in name]
    others = [p for name, p in model.named_parameters() if p.ndim == 1 or "marks" in name]
    groups = [{"params": matrices, "weight_decay": 0.05}, {"params": others, "weight_decay": 0.0}]
    optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    started = time.monotonic()
    for number in range(cycle.epochs):
        model.train()
        steps, total = epoch(), 0.0
        random.shuffle(steps)
        for done, step in enumerate(steps):
            progress = (number + done / len(steps)) / cycle.epochs
            for group, share in zip(optimiser.param_groups, (1.0, 0.3), strict=True):
                group["lr"] = cycle.rate * share * min(progress / 0.04 + 0.01, 1 - progress)
            loss = step()
            loss.backward()
            nn.utils.clip_grad_norm_(model.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            total += loss.item()
        model.eval()
        with torch.no_grad():
            minutes = (time.monotonic() - started) / 60
            print(
                f"{number + 1} {minutes:.1f} min loss {total / len(steps):.3f} {report()}",
                flush=True,
            )
