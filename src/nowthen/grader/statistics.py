"""How far a ratio of counts can be trusted, and whether two differ by more than chance."""

from collections.abc import Iterable, Sequence
from math import sqrt

import numpy as np

from nowthen.grader.judging.marks import Tally

Z = 1.96  # For 95%.
MOST_EXACT = 14  # Up to this many differing cases, every way of swapping them is tried.


def total(tallies: Iterable[Tally]) -> Tally:
    listed = list(tallies)
    return sum(part for part, _ in listed), sum(whole for _, whole in listed)


def ratio(tallies: Iterable[Tally]) -> float:
    part, whole = total(tallies)
    return part / whole if whole else 0.0


def interval(share: float, cases: int) -> tuple[float, float]:
    """Wilson's, which unlike a bootstrap stays honest for few cases and at 0 and 1."""
    middle = share + Z**2 / (2 * cases)
    reach = Z * sqrt(share * (1 - share) / cases + Z**2 / (4 * cases**2))
    scale = 1 + Z**2 / cases
    return max(0.0, (middle - reach) / scale), min(1.0, (middle + reach) / scale)


def paired_p(first: Sequence[Tally], second: Sequence[Tally]) -> float:
    """A two-sided permutation test: how often swapping sides, case by case, leaves such a gap."""
    a, b = np.array(first, float), np.array(second, float)
    changes = (b - a)[(a != b).any(axis=1)]
    count = len(changes)
    if count <= MOST_EXACT:
        swaps = (np.arange(2**count)[:, None] >> np.arange(count)) & 1
    else:
        swaps = np.random.default_rng(0).integers(0, 2, (2**MOST_EXACT, count), np.int8)
        swaps[0] = 0
    moved = swaps @ changes
    left, right = a.sum(axis=0) + moved, b.sum(axis=0) - moved
    gaps = np.abs(left[:, 0] / left[:, 1].clip(1e-9) - right[:, 0] / right[:, 1].clip(1e-9))
    return float((gaps >= gaps[0] - 1e-12).mean())
