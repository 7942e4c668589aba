"""Runs the stages of recall in order, and gives the verdict."""

from collections.abc import Sequence

from nowthen.claims import GLOBAL, Link
from nowthen.models.encoder import quantised
from nowthen.models.message import message_model
from nowthen.models.pair import pair_model
from nowthen.reading.judging import ENDS
from nowthen.recall import choosing, hops, prompt
from nowthen.recall.answering import Answerer
from nowthen.recall.candidates import Candidate, Field, gather
from nowthen.recall.question import Question
from nowthen.records import Recall, Trace, Verdict
from nowthen.workings import Workings

TURN_ANSWERS = 0.5  # A turn was not judged worth keeping, so it takes more to answer from one.
BOTH_ANSWER = 0.6  # A conflict is reported only between two clear answers.
RELATED = 3


def recall(workings: Workings, question: Question, scope: str, limit: int) -> Recall:
    [vector] = workings.shared.embed([question.plain])
    slot = quantised(message_model().analyse([question.plain])[0].slot)
    with workings.searching(question.at) as (index, view):
        found = gather(index, view, question, scope, (vector, slot), limit) if index.count else None
    trace = Trace(question=question.text, time=question.describe_time())
    if found is None:
        trace.notes.append("The brain is empty.")
        return _result(workings, question, "unknown", [], trace)
    answerer = Answerer(question, workings.brain, found.speakers)
    answerer.score(found.memories)
    chosen = choosing.choose(question, found.memories, found.links)
    chosen = hops.follow(workings, found, answerer, chosen)
    considered = found.memories + ([] if chosen else found.turns)
    chosen = chosen or _from_turns(answerer, found.turns)
    trace.considered = [candidate.trace for candidate in considered]
    if not chosen:
        return _result(workings, question, "unknown", _related(found)[: min(limit, RELATED)], trace)
    chosen = _narrowest(chosen) if scope != GLOBAL else chosen
    sides = _conflict(chosen, found, question)
    chosen = sides + [candidate for candidate in chosen if candidate not in sides]
    for candidate in chosen[limit:]:
        candidate.trace.dropped = "over the limit"
    return _result(workings, question, "conflict" if sides else "found", chosen[:limit], trace)


def _from_turns(answerer: Answerer, turns: list[Candidate]) -> list[Candidate]:
    answerer.score(turns)
    for turn in turns:
        if turn.chance <= TURN_ANSWERS:
            turn.trace.dropped = turn.trace.dropped or "does not answer"
    return sorted((t for t in turns if not t.trace.dropped), key=lambda turn: -turn.chance)


def _narrowest(chosen: list[Candidate]) -> list[Candidate]:
    """What a narrower scope says about a thing hides what `global` says about it."""
    narrow = [c for c in chosen if c.claim and c.claim.scope != GLOBAL]
    pairs = [(wide, close) for wide in chosen if wide not in narrow for close in narrow]
    bearings = pair_model().compare(
        [(a.text, b.text) for a, b in pairs], [a.closeness for a, _ in pairs]
    )
    for (wide, close), bearing in zip(pairs, bearings, strict=True):
        same_key = (
            wide.claim
            and close.claim
            and wide.claim.key is not None
            and wide.claim.key == close.claim.key
        )
        if same_key or bearing.ends > ENDS:
            wide.trace.dropped = "the narrower scope says otherwise"
    return narrow + [c for c in chosen if c not in narrow and not c.trace.dropped]


def _conflict(chosen: list[Candidate], found: Field, question: Question) -> list[Candidate]:
    """The best answer and the memory that it is in open conflict with, the newer first."""
    top = chosen[0]
    if question.several:  # "Which languages do I speak?" has room for both.
        return []
    for other in chosen[1:]:
        both_hold = all(choosing.status(c, question.at) == "current" for c in (top, other))
        both_answer = min(c.trace.scores.get("answers", 1) for c in (top, other)) > BOTH_ANSWER
        if (
            both_hold
            and both_answer
            and question.mode == "now"
            and _in_doubt(top, other, found.links)
        ):
            return sorted([top, other], key=lambda c: (c.said_at, c.entry), reverse=True)
    return []


def _in_doubt(one: Candidate, other: Candidate, links: Sequence[Link]) -> bool:
    values = {c.run.value for c in (one, other) if c.run}
    return any(
        link.kind == "conflict" and {link.earlier_value, link.later_value} == values
        for link in links
    )


def _related(found: Field) -> list[Candidate]:
    in_time = [candidate for candidate in found.memories if found.in_time[candidate.entry]]
    return sorted(in_time, key=lambda candidate: -candidate.trace.scores["rank"])


def _result(
    workings: Workings, question: Question, verdict: Verdict, chosen: list[Candidate], trace: Trace
) -> Recall:
    hits = []
    if chosen:
        with workings.viewing(question.at) as view:
            turns = (candidate.entry for candidate in chosen if candidate.claim is None)
            hits = list(view.hits({c.entry: c.chance for c in chosen}, turns).values())
    if not hits:  # They were forgotten in the meantime.
        verdict = "unknown"
    trace.prompt = prompt.for_verdict(verdict, hits)
    return Recall(status=verdict, hits=hits, prompt=trace.prompt, trace=trace)
