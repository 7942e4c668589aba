"""Finds the few memories that a new claim could repeat or end."""

from collections.abc import Sequence

import numpy as np

from nowthen.claims import Claim, Entry, Vector
from nowthen.models.pair import calibration
from nowthen.reading.judging import Neighbour, comparable
from nowthen.storage import reads
from nowthen.storage.index import KINDS, Index, best, cosines, scales
from nowthen.storage.ledger import Ledger
from nowthen.storage.schema import microseconds
from nowthen.words import terms

SHORTLIST, PAST_SHORTLIST = 8, 2  # By vectors, from the memories that stand and those that ended.
JUDGED = 4  # Each costs a run of the pair model.
WITHIN = 0.45  # A neighbour this far behind the nearest is not what the claim is about.
WORD_WEIGHT = 0.5


def nearest(index: Index, ledger: Ledger, entries: Sequence[Entry]) -> dict[Claim, list[Neighbour]]:
    """Looks in the store, and among the entries that come before each one in the batch."""
    batch = [
        (e.claim, e.vector, e.claim.slot)
        for e in entries
        if e.claim and e.claim.slot is not None and e.vector is not None
    ]
    if not batch:
        return {}
    claims = [claim for claim, _, _ in batch]
    vectors, slots = np.stack([row[1] for row in batch]), np.stack([row[2] for row in batch])
    vector_scales, slot_scales = scales(vectors), scales(slots)
    shortlists = [_in_store(index, *row) for row in batch]
    stored = {
        c.number: c for c in reads.claims_by(ledger, "number", {n for s in shortlists for n in s})
    }
    # The reader cut one source's claims apart because they hold side by side.
    sources = np.array([claim.source for claim in claims])
    found = {}
    for place, (claim, vector, slot) in enumerate(batch):
        candidates = [(stored[number], *scores) for number, scores in shortlists[place].items()]
        if earlier := int(np.searchsorted(sources, claim.source)):
            closeness = cosines(slot, slots[:earlier], slot_scales[:earlier])
            scores = closeness + cosines(vector, vectors[:earlier], vector_scales[:earlier])
            same_scope = np.array([other.scope == claim.scope for other in claims[:earlier]])
            for n in best(scores, SHORTLIST, same_scope).tolist():
                candidates.append((claims[n], float(scores[n]), float(closeness[n])))
        found[claim] = _closest(claim, candidates)
    return found


def _in_store(
    index: Index, claim: Claim, vector: Vector, slot: Vector
) -> dict[int, tuple[float, float]]:
    """The score and the slot's closeness, by the number of each memory's lead."""
    if claim.scope not in index.scopes:
        return {}
    entries = index.entries
    goals = entries.kind == KINDS.index("goal")
    allowed = entries.leads & ~entries.keyed & (entries.scope == index.scopes[claim.scope])
    allowed &= goals if claim.kind == "goal" else ~goals
    stands = ~entries.retracted & (entries.valid_to > microseconds(claim.attested_at))
    closeness = index.closeness(slot)
    scores = closeness + index.similarity(vector)
    leads = best(scores, SHORTLIST, allowed & stands).tolist()
    if claim.kind != "goal":
        leads += best(scores, PAST_SHORTLIST, allowed & ~stands).tolist()
    return {lead: (float(scores[lead]), float(closeness[lead])) for lead in leads}


def _closest(claim: Claim, candidates: list[tuple[Claim, float, float]]) -> list[Neighbour]:
    own, floor = set(terms(claim.text)), calibration()["neighbour_floor"]
    ranked = []
    for other, score, closeness in candidates:
        if closeness > floor and comparable(claim, other):
            theirs = set(terms(other.text))
            shared = len(own & theirs) / max(min(len(own), len(theirs)), 1)
            ranked.append((score + WORD_WEIGHT * shared, Neighbour(other, closeness)))
    ranked.sort(key=lambda scored: -scored[0])
    return [near for score, near in ranked[:JUDGED] if score > ranked[0][0] - WITHIN]
