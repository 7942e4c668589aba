"""Ranks the memories that belong in a summary: current, unfaded, and not a closed goal."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from math import log

import numpy as np

from nowthen.records import Kind
from nowthen.storage import summaries
from nowthen.storage.ledger import Ledger
from nowthen.storage.schema import EPOCH, MICROSECOND, microseconds
from nowthen.storage.views import View
from nowthen.timeline import fading
from nowthen.words import terms

# The best match with a topic outweighs any lead that another memory has in the other three.
WEIGHTS = {"match": 0.5, "importance": 0.2, "confidence": 0.15, "recency": 0.15}
RECENCY_HALF_LIFE = 30 * 86_400 * 10**6  # 30 days, in microseconds.


@dataclass(frozen=True, slots=True)
class Salient:
    lead: int
    kind: Kind
    vital: bool
    parts: dict[str, float]


def ranked(view: View, scope: str, topic: str | None = None) -> Iterator[Salient]:
    """Best first. Every current memory is scored; none is loaded."""
    rows = summaries.current(view.ledger, view.at, scope)
    if not rows:
        return
    leads, _, _, importance, confidence, last_said, pinned = zip(*rows, strict=True)
    age = np.maximum(microseconds(view.at) - np.array(last_said), 0)
    matches = _matches(view.ledger, topic) if topic else {}
    match = np.array([matches.get(lead, 0.0) for lead in leads])
    signals = {
        "match": match / (match.max() or 1),
        "importance": np.where(pinned, 1, importance),
        "confidence": np.array(confidence),
        "recency": 0.5 ** (age / RECENCY_HALF_LIFE),
    }
    parts = {name: WEIGHTS[name] * signal for name, signal in signals.items()}
    repeats, closed = summaries.repeats(view.ledger), summaries.closed_goals(view.ledger)
    for place in np.lexsort((leads, np.sum(list(parts.values()), axis=0)))[::-1].tolist():
        row = rows[place]
        said_at = EPOCH + row.last_said * MICROSECOND
        held = fading.strength(row.kind, row.importance, repeats.get(row.id, 1), said_at, view.at)
        if (row.pinned or held >= fading.FADED_BELOW) and row.id not in closed:
            vital = row.pinned or row.importance >= fading.NEVER_FADES
            yield Salient(row.lead, row.kind, vital, {n: p.item(place) for n, p in parts.items()})


def _matches(ledger: Ledger, topic: str) -> dict[int, float]:
    """For each entry, the summed rarity of the topic's terms that it has."""
    found: dict[int, float] = defaultdict(float)
    for term in terms(topic):
        entries = ledger.postings(term)
        rarity = log(1 + ledger.next_entry / max(len(entries), 1))
        for entry in entries:
            found[entry] += rarity
    return found
