"""The judgement of one case. Every metric is a ratio of counts, which add up over cases."""

from dataclasses import dataclass, field
from typing import Literal

from nowthen.grader.record import Seen

Stage = Literal["write", "retrieval", "prompt", "answer"]
STAGES: tuple[Stage, ...] = ("write", "retrieval", "prompt", "answer")
Tally = tuple[float, float]  # A part, and the whole that it is a part of.

# For these, less is better.
FAULT_RATES = frozenset(
    {"wrongly retired", "unrelated retired", "unknown when told", "guesses"}
    | {"over-calls", "missed calls"}
)


@dataclass(frozen=True, slots=True)
class Fault:
    """The first stage that went wrong, and the credit that is left."""

    stage: Stage
    reason: str
    credit: float = 0.0


@dataclass(slots=True, kw_only=True)
class Mark:
    """With no `credit`, it counts towards its tallies and is not a case of its own."""

    id: str
    group: str
    asked: str
    seen: Seen
    credit: float | None
    fault: Fault | None = None
    error: str | None = None
    lacks: str | None = None
    tallies: dict[str, Tally] = field(default_factory=dict)

    def count(self, metric: str, part: float, whole: float = 1) -> None:
        before = self.tallies.get(metric, (0, 0))
        self.tallies[metric] = before[0] + part, before[1] + whole

    def count_f1(self, name: str, *, right: int, extra: int, missed: int) -> None:
        self.count(f"{name} F1", 2 * right, 2 * right + extra + missed)
        self.count(f"{name} precision", right, right + extra)
        self.count(f"{name} recall", right, right + missed)


def quoted(choices: list[str]) -> str:
    return " or ".join(f'"{words}"' for words in choices)
