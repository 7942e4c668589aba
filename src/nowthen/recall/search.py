"""Fast ranked search over memories and turns. It gives no verdict."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from typing import Any

import numpy as np

from nowthen.claims import Period
from nowthen.models.labels import ANSWERS
from nowthen.models.pair import pair_model
from nowthen.reading import dates
from nowthen.recall.conversation import rank_sources
from nowthen.recall.relevance import Relevance, holding, in_scope, of_sources, relevance
from nowthen.records import Hit, Kind
from nowthen.storage.index import KINDS, Index, Mask, Numbers, best
from nowthen.storage.listing import sources_with
from nowthen.storage.reads import memory_ids
from nowthen.storage.schema import microseconds
from nowthen.storage.views import View
from nowthen.workings import Workings

SHORTLIST = 200
PAST_PENALTY = 1.0  # In standard deviations: enough to put what holds now before what it replaced.
STANDS_FOR_TURN = 0.7  # A memory with this share of its turn's score is shown in the turn's place.
RERANKED, RERANK_WEIGHT = 30, 0.6


@dataclass(frozen=True, slots=True)
class Filters:
    scope: str
    as_of: datetime | None = None
    kind: Kind | None = None
    metadata: Mapping[str, Any] | None = None


def search(
    workings: Workings, query: str, filters: Filters, limit: int, *, rerank: bool
) -> list[Hit]:
    [vector] = workings.shared.embed([query])
    with workings.searching(filters.as_of) as (index, view):
        if not index.count:
            return []
        now = microseconds(view.at)
        held = holding(index, now, now)
        memories, turns = _allowed(index, view, filters, held)
        found = dates.find(query, view.at)
        scored = relevance(index, view.ledger, query, vector)
        period = found[0].period if found else None
        scores, plain = ranked(
            index, scored, memories, turns, held, period, max(limit, RERANKED * rerank)
        )
        hits = view.hits(scores, plain)
        for entry in plain:
            hits[entry] = _with_status(index, view, entry, hits[entry], held)
    return _reranked(query, list(hits.values()))[:limit] if rerank else list(hits.values())


def _allowed(index: Index, view: View, filters: Filters, held: Mask) -> tuple[Mask, Mask]:
    entries, seen = index.entries, in_scope(index, filters.scope)
    if filters.metadata:
        seen &= np.isin(entries.source, sources_with(view.ledger, filters.metadata))
    memories, turns = seen & entries.leads, seen & entries.turn
    if filters.kind is not None:
        memories &= entries.kind == KINDS.index(filters.kind)
        turns[:] = False
    if filters.as_of is not None:
        memories &= held
        turns &= index.sources.said_at[entries.source] <= microseconds(filters.as_of)
        turns &= ~of_sources(index, entries.claim & ~held)
    return memories, turns


def ranked(
    index: Index,
    scored: Relevance,
    memories: Mask,
    turns: Mask,
    held: Mask,
    period: Period | None,
    limit: int,
) -> tuple[dict[int, float], set[int]]:
    """The best entries with their scores, and which of them are plain turns. A turn gives one."""
    entries, scores = index.entries, scored.combined()
    scores -= PAST_PENALTY * (entries.leads & ~held)
    shortlist = best(scores, max(SHORTLIST, 3 * limit), memories | turns)
    if not len(shortlist):
        return {}, set()
    floor = min(float(scores[shortlist[-1]]), 0)
    lifted = scores[shortlist] - floor
    sources, own, totals = rank_sources(index, shortlist, lifted, scored.speakers, period)
    # A note gives a hit for each of its memories, in proportion to their scores.
    in_notes = index.sources.note[entries.source[shortlist]]
    places = np.searchsorted(sources, entries.source[shortlist[in_notes]])
    note_scores = totals[places] * lifted[in_notes] / np.maximum(own[places], 1e-6)
    found = {int(shortlist[in_notes][n]): float(note_scores[n]) for n in best(note_scores, limit)}
    chats = best(totals, 2 * limit, ~index.sources.note[sources])
    spoken = _by_source(index, sources[chats], memories | turns)
    for place in chats.tolist():
        if options := spoken.get(int(sources[place])):
            least = floor + STANDS_FOR_TURN * own[place]
            shown = max(
                options, key=lambda n: (memories[n] and scores[n] >= least, turns[n], scores[n])
            )
            found[shown] = float(totals[place])
    top = dict(sorted(found.items(), key=lambda item: -item[1])[:limit])
    return top, {entry for entry in top if not memories[entry]}


def _by_source(index: Index, sources: Numbers, allowed: Mask) -> dict[int, list[int]]:
    found: dict[int, list[int]] = defaultdict(list)
    if len(sources):
        wanted = np.zeros(index.sources.size, np.bool_)
        wanted[sources] = True
        owners = index.entries.source
        for entry in np.flatnonzero(wanted[owners] & allowed).tolist():
            found[int(owners[entry])].append(entry)
    return found


def _with_status(index: Index, view: View, entry: int, hit: Hit, held: Mask) -> Hit:
    """A turn is past if something that it claimed is."""
    entries = index.entries
    claimed = np.flatnonzero((entries.source == entries.source[entry]) & entries.claim)
    if held[claimed].all():
        return hit
    ids = memory_ids(view.ledger, claimed.tolist()).values()
    past = [m for m in view.memories_by_id(ids).values() if m.status in ("replaced", "retracted")]
    return replace(hit, status=past[0].status, valid_to=past[0].valid_to) if past else hit


def _reranked(query: str, hits: list[Hit]) -> list[Hit]:
    if not hits:
        return hits
    said = [
        (query, f"{s}: {hit.text}" if (s := hit.sources[0].speaker) else hit.text) for hit in hits
    ]
    logits = pair_model().logits(said, question=True)[:, ANSWERS].tolist()
    rescored = [
        replace(hit, score=hit.score + RERANK_WEIGHT * logit)
        for hit, logit in zip(hits, logits, strict=True)
    ]
    return sorted(rescored, key=lambda hit: -hit.score)
