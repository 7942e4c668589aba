"""Ranks the memories that belong in a summary: current, unfaded, and not a closed goal."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import NDArray

from nowthen.storage import summaries
from nowthen.storage.index import Mask, Numbers
from nowthen.storage.ledger import Ledger
from nowthen.storage.schema import microseconds
from nowthen.storage.views import View
from nowthen.timeline import fading
from nowthen.words import terms

# The best match with a topic outweighs any lead that another memory has in the other three.
WEIGHTS = {"match": 0.5, "importance": 0.2, "confidence": 0.15, "recency": 0.15}
RECENCY_HALF_LIFE = 30  # Days.
DAY = 86_400 * 10**6  # In microseconds.


@dataclass(frozen=True, slots=True)
class Ranking:
    """Columns with a row for each memory, best first."""

    leads: Numbers
    kinds: NDArray[np.object_]
    vital: Mask
    parts: dict[str, NDArray[np.float64]]


def ranked(view: View, scope: str, topic: str | None = None) -> Ranking:
    """Every current memory is scored; none is loaded."""
    ledger = view.ledger
    rows, repeats = summaries.current(ledger, view.at, scope), summaries.repeats(ledger)
    leads, kinds, importance, pinned = (rows[n] for n in ("lead", "kind", "importance", "pinned"))
    days = np.maximum(microseconds(view.at) - rows["last_said"], 0) / DAY
    match = _matches(ledger, topic or "")[leads]
    signals = {
        "match": match / (match.max(initial=0) or 1),
        "importance": np.where(pinned, 1, importance),
        "confidence": rows["confidence"],
        "recency": 0.5 ** (days / RECENCY_HALF_LIFE),
    }
    parts = {name: WEIGHTS[name] * signal for name, signal in signals.items()}
    half_lives = np.array([fading.HALF_LIFE_DAYS[kind] for kind in kinds])
    mentions = np.array([repeats.get(memory_id, 1) for memory_id in rows["id"]])
    closed = summaries.closed_goals(ledger)
    shown = pinned | ~fading.has_faded(half_lives, importance, mentions, days)
    shown &= np.array([memory_id not in closed for memory_id in rows["id"]], np.bool_)
    order = np.lexsort((leads, np.sum(list(parts.values()), axis=0)))[::-1]
    order = order[shown[order]]
    vital = pinned | (importance >= fading.NEVER_FADES)
    return Ranking(leads[order], kinds[order], vital[order], {n: parts[n][order] for n in parts})


def _matches(ledger: Ledger, topic: str) -> NDArray[np.float64]:
    """For each entry, the summed rarity of the topic's terms that it has."""
    found = np.zeros(ledger.next_entry)
    for term in terms(topic):
        entries = ledger.postings(term)
        found[entries] += log(1 + ledger.next_entry / max(len(entries), 1))
    return found
