"""Gathers the memories and turns that could answer a question."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

import numpy as np

from nowthen.claims import Claim, Link, Run, Vector
from nowthen.recall import search
from nowthen.recall.conversation import told_about
from nowthen.recall.question import Question
from nowthen.recall.relevance import Relevance, holding, in_scope, of_sources, relevance
from nowthen.records import Considered
from nowthen.storage import reads
from nowthen.storage.index import NOBODY, Index, Mask, Scores, best
from nowthen.storage.schema import microseconds
from nowthen.storage.views import View
from nowthen.timeline.runs import rivals
from nowthen.words import terms

HELD, OTHERS, BY_WORDS, TURNS, RIVALS = 5, 2, 2, 4, 3  # Each costs a run of the pair model.
WORD_WEIGHT, SLOT_WEIGHT, SPEAKER_WEIGHT, PERIOD_WEIGHT = 0.6, 0.8, 0.25, 0.4
# Past the first few, one that is this far behind the best is not worth a run.
ALWAYS_READ, WITHIN = 4, 0.75
UNRELATED = 0.1  # The pair model has seen few texts this far from a question, and guesses wildly.


@dataclass(slots=True, kw_only=True, eq=False)
class Candidate:
    """A memory, which has a claim and a run, or a plain turn."""

    entry: int
    text: str
    speaker: str | None
    said_at: datetime
    claim: Claim | None = None
    run: Run | None = None
    closeness: float
    terms: frozenset[str]
    trace: Considered
    chance: float = 0.0  # That it answers.


@dataclass(slots=True)
class Field:
    """Every entry's scores for one question, kept for the stages that look further."""

    scored: Relevance
    closeness: Scores
    total: Scores
    in_time: Mask  # The memories in scope that hold at the time asked about.
    memories: list[Candidate] = field(default_factory=list)
    turns: list[Candidate] = field(default_factory=list)
    links: list[Link] = field(default_factory=list)
    speakers: list[str | None] = field(default_factory=list)

    def load(self, view: View, leads: Iterable[int]) -> list[Candidate]:
        wanted = list(leads)
        stored = {
            memory.run.lead: memory for memory in reads.memories_by(view.ledger, "lead", wanted)
        }
        claims = {claim.number: claim for claim in reads.claims_by(view.ledger, "number", stored)}
        return [
            self.candidate(
                n, claims[n].text, claims[n].speaker, claims[n].said_at, claims[n], stored[n].run
            )
            for n in wanted
            if n in stored
        ]

    def candidate(
        self,
        entry: int,
        text: str,
        speaker: str | None,
        said_at: datetime,
        claim: Claim | None,
        run: Run | None,
    ) -> Candidate:
        closeness = float(self.closeness[entry] if claim else self.scored.cosine[entry])
        scores = {
            "vector": float(self.scored.cosine[entry]),
            "bm25": float(self.scored.bm25[entry]),
            "slot": closeness,
            "rank": float(self.total[entry]),
        }
        trace = Considered(text=text, memory_id=claim.memory if claim else None, scores=scores)
        return Candidate(
            entry=entry,
            text=text,
            speaker=speaker,
            said_at=said_at,
            claim=claim,
            run=run,
            closeness=closeness,
            terms=frozenset(terms(text)),
            trace=trace,
        )


def gather(
    index: Index,
    view: View,
    question: Question,
    scope: str,
    vectors: tuple[Vector, Vector],
    limit: int,
) -> Field:
    entries, seen = index.entries, in_scope(index, scope)
    scored = relevance(index, view.ledger, question.plain, vectors[0])
    closeness = index.closeness(vectors[1])
    total = scored.cosine + SLOT_WEIGHT * closeness
    total += scored.bm25 * np.float32(WORD_WEIGHT / max(sum(scored.weights.values()), 1))
    if scored.speakers:
        total += SPEAKER_WEIGHT * np.isin(entries.speaker, scored.speakers)
    now = microseconds(question.at)
    held = holding(index, now, now)
    turns = seen & entries.turn & ~entries.claim & index.sources.answerable[entries.source]
    said = index.sources.said_at[entries.source]
    if question.period is None:
        in_time = seen & (held if question.mode == "now" else entries.leads & ~entries.retracted)
        turns &= said <= now
    else:
        start, end = microseconds(question.period.start), microseconds(question.period.end)
        about = (
            entries.leads
            & ~entries.retracted
            & (entries.event_from < end)
            & (entries.event_to > start)
        )
        about &= entries.event_from != entries.event_to
        told = told_about(said, question.period)
        total += PERIOD_WEIGHT * (about | told)
        in_time, turns = (
            seen & (holding(index, start, end - 1) | about | (told & held)),
            turns & told,
        )
    speakers = list(index.speakers)
    if len(speakers) > 1 and not (entries.claim & (entries.speaker == NOBODY)).any():
        speakers.remove(None)
    found = Field(scored, closeness, total, in_time, speakers=speakers)
    leads = _worth_reading(found, seen & entries.leads & ~in_time, max(HELD, limit))
    found.memories = found.load(view, leads)
    _add_rivals(found, view, question)
    if turns.any():
        # A turn that gave a claim which no longer holds must not answer in the claim's place.
        turns &= ~of_sources(index, entries.claim & ~held)
        scores, _ = search.ranked(
            index, scored, np.zeros_like(turns), turns, held, question.period, TURNS
        )
        cited = view.turns(scores)
        found.turns = [
            found.candidate(n, cited[n].quote, cited[n].speaker, cited[n].said_at, None, None)
            for n in scores
        ]
    return found


def _worth_reading(found: Field, out_of_time: Mask, count: int) -> list[int]:
    total, bm25 = found.total, found.scored.bm25
    ranked = [
        *best(total, count, found.in_time).tolist(),
        *best(total, OTHERS, out_of_time).tolist(),
    ]
    floor = max(total[ranked], default=0) - WITHIN
    near = [n for rank, n in enumerate(ranked) if rank < ALWAYS_READ or total[n] > floor]
    by_words = best(bm25, BY_WORDS, found.in_time & (bm25 > 0)).tolist()
    return list(dict.fromkeys([*(n for n in near if total[n] > UNRELATED or bm25[n]), *by_words]))


def _add_rivals(found: Field, view: View, question: Question) -> None:
    """What replaced a good match, or was replaced by it, may share no word with the question."""
    values = {candidate.run.value for candidate in found.memories if candidate.run}
    found.links = reads.links_of(view.ledger, values)
    doubted = {
        v
        for link in found.links
        if link.kind == "conflict"
        for v in (link.earlier_value, link.later_value)
    }
    known = {candidate.entry for candidate in found.memories}
    others = reads.memories_by(view.ledger, "value", rivals(values, found.links) | doubted)
    leads = [m.run.lead for m in others if m.run.lead not in known and found.in_time[m.run.lead]]
    found.memories += found.load(view, sorted(leads, key=lambda lead: -found.total[lead])[:RIVALS])
