"""Scores every entry against a query, by meaning and by words, with the brain's own statistics."""

from dataclasses import dataclass
from math import log, sqrt

import numpy as np

from nowthen.claims import GLOBAL, Vector
from nowthen.storage.index import Index, Mask, Scores
from nowthen.storage.ledger import Ledger
from nowthen.words import terms

K1, B = 1.2, 0.5  # BM25. Entries are short, so a term counts once however often it comes.
MEANING_WEIGHT = 1.4
MOST_TERMS = 48
# Small brains have too few entries to estimate a spread from, so these are the least assumed.
LEAST_COSINE_SPREAD, LEAST_BM25_SPREAD = 0.08, 0.5


@dataclass(frozen=True, slots=True)
class Relevance:
    cosine: Scores
    bm25: Scores
    weights: dict[str, float]  # The inverse document frequency of each term of the query.
    speakers: list[int]  # The codes of the speakers that the query names.

    def combined(self) -> Scores:
        """Both scores in standard deviations, added."""
        cosine = _standardised(self.cosine, LEAST_COSINE_SPREAD, MEANING_WEIGHT)
        cosine += _standardised(self.bm25, LEAST_BM25_SPREAD, 1)
        return cosine


def _standardised(scores: Scores, least_spread: float, weight: float) -> Scores:
    mean = float(scores.sum()) / len(scores)
    spread = sqrt(max(float(np.einsum("i,i", scores, scores)) / len(scores) - mean**2, 0))
    centred = scores - np.float32(mean)
    centred *= np.float32(weight / max(spread, least_spread))
    return centred


def relevance(index: Index, ledger: Ledger, query: str, vector: Vector) -> Relevance:
    wanted = terms(query)[:MOST_TERMS]
    names = {code: terms(name)[:1] for name, code in index.speakers.items() if name}
    speakers = [code for code, name in names.items() if name and name[0] in wanted]
    # A turn that holds a speaker's name is usually the other person addressing them.
    wanted = [term for term in wanted if all(names[code] != [term] for code in speakers)] or wanted
    bm25, weights = np.zeros(index.entries.size, np.float32), {}
    for term in wanted:
        found = index.postings(ledger, term)
        weights[term] = log(1 + (index.count - len(found) + 0.5) / (len(found) + 0.5))
        bm25[found] += weights[term]
    bm25 *= (K1 + 1) / (
        1 + K1 * (1 - B) + index.entries.length * np.float32(K1 * B / index.mean_length)
    )
    return Relevance(index.similarity(ledger, vector), bm25, weights, speakers)


def in_scope(index: Index, scope: str) -> Mask:
    entries = index.entries
    seen: Mask = entries.scope == index.scopes.get(GLOBAL, -1)
    if scope != GLOBAL:
        seen |= entries.scope == index.scopes.get(scope, -1)
    seen &= entries.alive
    return seen


def holding(index: Index, start: int, end: int) -> Mask:
    """The memories that were true at some time from `start` to `end`, in microseconds."""
    entries = index.entries
    held: Mask = entries.leads & ~entries.retracted & (entries.valid_from <= end)
    held &= (
        entries.valid_to > np.maximum(start, entries.valid_from)
        if start < end
        else entries.valid_to > start
    )
    return held


def of_sources(index: Index, entries: Mask) -> Mask:
    """Every entry that shares a source with one of these."""
    marked = np.zeros(index.sources.size, np.bool_)
    marked[index.entries.source[entries]] = True
    shared: Mask = marked[index.entries.source]
    return shared
