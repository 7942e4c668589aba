"""Finds the few memories that a new claim could repeat or end."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nowthen.claims import Claim, Entry, Vector
from nowthen.models.pair import calibration
from nowthen.reading.judging import Neighbour, apologises, comparable
from nowthen.storage import reads
from nowthen.storage.index import KINDS, Index, best, cosines, scales
from nowthen.storage.ledger import Ledger
from nowthen.storage.schema import microseconds
from nowthen.words import overlap, terms

SHORTLIST, PAST_SHORTLIST = 6, 2  # By vectors, from the memories that stand and those that ended.
ALWAYS_JUDGED, MOST_JUDGED = 3, 4  # Each costs a run of the pair model.
WITHIN = 0.3  # Any further neighbour must be this near to the nearest.
WORD_WEIGHT = 0.5


class _Match(NamedTuple):
    score: float
    closeness: float
    past: bool = False
    last: bool = False  # Only marked for a claim that may be taking it back.


def nearest(index: Index, ledger: Ledger, entries: Sequence[Entry]) -> dict[Claim, list[Neighbour]]:
    """Looks in the store, and among the claims of the batch's earlier sources."""
    batch = [
        (entry.claim, entry.vector, entry.claim.slot)
        for entry in entries
        if entry.claim and entry.claim.slot is not None and entry.vector is not None
    ]
    if not batch:
        return {}
    claims = [claim for claim, _, _ in batch]
    vectors, slots = np.stack([row[1] for row in batch]), np.stack([row[2] for row in batch])
    vector_scales, slot_scales = scales(vectors), scales(slots)
    sources, scopes = np.array([c.source for c in claims]), np.array([c.scope for c in claims])
    shortlists = [_in_store(index, ledger, *row) for row in batch]
    stored = {c.number: c for c in reads.claims_by(ledger, "number", set().union(*shortlists))}
    found = {}
    for (claim, vector, slot), shortlist in zip(batch, shortlists, strict=True):
        matches = {stored[number]: match for number, match in shortlist.items()}
        # One source's claims are not compared: the reader cut them apart as holding side by side.
        if earlier := int(np.searchsorted(sources, claim.source)):
            closeness = cosines(slot, slots[:earlier], slot_scales[:earlier])
            scores = closeness + cosines(vector, vectors[:earlier], vector_scales[:earlier])
            for n in best(scores, SHORTLIST, scopes[:earlier] == claim.scope).tolist():
                matches[claims[n]] = _Match(float(scores[n]), float(closeness[n]))
            if apologises(claim):
                matches = {other: match._replace(last=False) for other, match in matches.items()}
                if scopes[last := earlier - 1] == claim.scope:
                    matches[claims[last]] = _Match(
                        float(scores[last]), float(closeness[last]), last=True
                    )
        found[claim] = _closest(claim, matches)
    return found


def _in_store(
    index: Index, ledger: Ledger, claim: Claim, vector: Vector, slot: Vector
) -> dict[int, _Match]:
    """By the number of each memory's lead."""
    if claim.scope not in index.scopes:
        return {}
    entries = index.entries
    goals = entries.kind == KINDS.index("goal")
    allowed = entries.leads & ~entries.keyed & (entries.scope == index.scopes[claim.scope])
    allowed &= goals if claim.kind == "goal" else ~goals
    stands = ~entries.retracted & (entries.valid_to > microseconds(claim.attested_at))
    closeness = index.closeness(slot)
    scores = closeness + index.similarity(ledger, vector)
    leads = best(scores, SHORTLIST, allowed & stands).tolist()
    if claim.kind != "goal":
        leads += best(scores, PAST_SHORTLIST, allowed & ~stands).tolist()
    last = np.flatnonzero(allowed & stands)[-1:].tolist() if apologises(claim) else []
    return {
        n: _Match(float(scores[n]), float(closeness[n]), not stands[n], n in last)
        for n in leads + last
    }


def _closest(claim: Claim, matches: dict[Claim, _Match]) -> list[Neighbour]:
    own, floor = set(terms(claim.text)), calibration()["neighbour_floor"]
    scores = {}
    for other, match in matches.items():
        if (match.closeness > floor or match.last) and comparable(claim, other):
            scores[other] = match.score + WORD_WEIGHT * overlap(own, set(terms(other.text)))
    ranked = sorted(scores, key=lambda other: -scores[other])
    return [
        Neighbour(other, match.closeness, match.past, match.last)
        for rank, other in enumerate(ranked)
        if (match := matches[other]).last
        or rank < ALWAYS_JUDGED
        or (rank < MOST_JUDGED and scores[other] > scores[ranked[0]] - WITHIN)
    ]
