"""Chooses, among the candidates that answer, those that fit the time asked about. Pure."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta

from nowthen.claims import Link, Period
from nowthen.reading import dates
from nowthen.reading.effect import is_long_past
from nowthen.reading.moments import TICK
from nowthen.recall.candidates import Candidate
from nowthen.recall.conversation import TOLD_LATER
from nowthen.recall.question import Question
from nowthen.records import Status
from nowthen.timeline import runs
from nowthen.words import terms

# On the calibrated chance. Half of the held-out pairs are near misses, which real questions meet
# less often, so the threshold lies below one half.
ANSWERS = 0.4
ALSO_ANSWERS = 0.3  # Once the verdict is "found", missing an item of a list is the worse error.
COULD_ANSWER = 0.04  # Enough for a memory to take the place of a rival that answers.
BORROWED = 0.65  # The least share of that rival's chance that it then gets.
RANK_WEIGHT = 0.1
ASIDE = 0.05  # For a sentence that meets the question only through the subject that it carries.
_POINTER = re.compile(
    r"(?:this|that|it)(?: \w+)? (?:supersedes|replaces|overrides|takes the place of) "
    r"(?:the|our|my|any|all) (?:old|earlier|previous|former|prior)\b",
    re.IGNORECASE,
)
_USED_TO = re.compile(r"(?!.*\b(?:but|now)\b).*\b(?:i|we) used to .*", re.IGNORECASE)
# Like "why", these ask about one value's own circumstances, which its rivals do not share.
_ABOUT_THE_VALUE = re.compile(r"^\W*(?:when did|how long)\b", re.IGNORECASE)


def status(candidate: Candidate, at: datetime) -> Status:
    run = candidate.run
    return runs.status(run.valid_from, run.valid_to, run.retracted, at) if run else "current"


def threads(
    candidates: Sequence[Candidate], links: Sequence[Link]
) -> dict[Candidate, list[Candidate]]:
    """For each memory, the others that are values of the same thing."""
    groups: dict[int, set[int]] = {c.run.value: {c.run.value} for c in candidates if c.run}
    for link in links:
        ends = link.earlier_value, link.later_value
        joined = set[int]().union(*(groups.get(value, {value}) for value in ends))
        groups.update(dict.fromkeys(joined, joined))
    return {
        one: [
            c
            for c in candidates
            if c is not one and c.run and one.run and c.run.value in groups[one.run.value]
        ]
        for one in candidates
    }


def choose(
    question: Question, candidates: Sequence[Candidate], links: Sequence[Link]
) -> list[Candidate]:
    """Best first. Every candidate that is left out has the reason in its trace."""
    mates = threads(candidates, links)
    own = {candidate: candidate.chance for candidate in candidates}
    if not (question.why or _ABOUT_THE_VALUE.match(question.plain)):
        for candidate in candidates:
            best_rival = max((own[mate] for mate in mates[candidate]), default=0)
            borrowed = best_rival * (BORROWED + (1 - BORROWED) * own[candidate])
            if COULD_ANSWER < own[candidate] < borrowed:
                candidate.chance = candidate.trace.scores["through a rival"] = borrowed
    for candidate in filter(only_points, candidates):
        candidate.trace.dropped = "it only says that something else was superseded"
        candidate.chance = min(candidate.chance, ALSO_ANSWERS)
    answering = sorted(
        (c for c in candidates if c.chance > ALSO_ANSWERS), key=lambda c: -_merit(question, c)
    )
    if question.period is not None:
        chosen = _during(question.period, answering)
    elif question.mode == "now":
        chosen = _now(question, answering, mates)
    else:
        chosen = _before(question, answering, mates)
    if all(candidate.chance <= ANSWERS for candidate in chosen):
        chosen = []
    for candidate in candidates:
        if candidate not in chosen and not candidate.trace.dropped:
            out_of_time = (
                f"{status(candidate, question.at)}, and the question is {question.describe_time()}"
            )
            candidate.trace.dropped = (
                out_of_time if candidate.chance > ANSWERS else "does not answer"
            )
    return chosen


def only_points(candidate: Candidate) -> bool:
    """Such a sentence names the old value, and would pass it off as current."""
    subject = candidate.claim and candidate.claim.subject
    return _POINTER.match(candidate.text.removeprefix(f"{subject}: ")) is not None


def _merit(question: Question, candidate: Candidate) -> float:
    """Chances crowd near 1, where the first ranking still tells candidates apart."""
    subject = candidate.claim and candidate.claim.subject
    own_words = terms(candidate.text.removeprefix(f"{subject}: "))
    an_aside = bool(subject) and set(own_words).isdisjoint(terms(question.plain))
    return candidate.chance + RANK_WEIGHT * candidate.trace.scores["rank"] - ASIDE * an_aside


def _now(
    question: Question, answering: list[Candidate], mates: dict[Candidate, list[Candidate]]
) -> list[Candidate]:
    current, upcoming, replaced = (
        [candidate for candidate in answering if status(candidate, question.at) == wanted]
        for wanted in ("current", "upcoming", "replaced")
    )
    if question.tense == "future":
        return upcoming + current
    if question.tense == "past":  # "Why did I choose the Camry?" is answered by a past memory.
        current += [c for c in replaced if not any(mate in current for mate in mates[c])]
        current.sort(key=lambda candidate: -_merit(question, candidate))
    elif not question.several:
        current = [c for c in current if not _is_about_the_past(c)] or current
    return (
        current if any(candidate.chance > ANSWERS for candidate in current) else upcoming + current
    )


def _is_about_the_past(candidate: Candidate) -> bool:
    claim = candidate.claim
    long_ago = claim is not None and is_long_past(claim) and "since" not in claim.text.lower()
    return long_ago or _USED_TO.fullmatch(candidate.text) is not None


def _during(period: Period, answering: list[Candidate]) -> list[Candidate]:
    def fit(candidate: Candidate) -> float:
        claim, run = candidate.claim, candidate.run
        if claim is None or run is None:
            return 1
        if run.retracted:
            return 0
        marks_a_change = claim.event is not None and claim.event.start == claim.valid_from
        if claim.event and period.overlaps(claim.event.start, claim.event.end):
            if claim.kind == "episodic" or not marks_a_change:
                return 2
        elif claim.kind == "episodic" and run.valid_to is None and run.value not in changes:
            return float(
                not claim.event and period.start <= claim.said_at < period.end + TOLD_LATER
            )
        if period.end - period.start < timedelta(days=2):  # A day is read at its end.
            return float(status(candidate, period.end - TICK) == "current")
        held = min(period.end, run.valid_to or period.end) - max(period.start, run.valid_from)
        return max(held / (period.end - period.start), 0)

    # An event that took another memory's place ("started at Norvik today") is a lasting change.
    enders = {c.run.ended_by for c in answering if c.run}
    changes = {c.run.value for c in answering if c.run and c.entry in enders}
    surest = max((candidate.chance for candidate in answering if fit(candidate)), default=0)
    return sorted(
        filter(fit, answering), key=lambda c: (c.chance < surest - 0.25, -round(fit(c), 1))
    )


def _before(
    question: Question, answering: list[Candidate], mates: dict[Candidate, list[Candidate]]
) -> list[Candidate]:
    def began(candidate: Candidate) -> datetime:
        return candidate.run.valid_from if candidate.run else candidate.said_at

    past = [candidate for candidate in answering if status(candidate, question.at) == "replaced"]
    if past:
        past = [
            candidate for candidate in past if candidate is past[0] or candidate in mates[past[0]]
        ]
        anchor = set(terms(question.anchor))
        named = {c: len(anchor & c.terms) for c in (past[0], *mates[past[0]])}
        if most := max(named.values()):
            limit = min(began(candidate) for candidate, count in named.items() if count == most)
            past = [candidate for candidate in past if began(candidate) < limit] or past
    past.sort(key=began, reverse=question.mode == "before")
    # "I used to be a paramedic" is a current memory, about the past.
    recollections = [
        candidate
        for candidate in answering
        if status(candidate, question.at) == "current" and _looks_back(candidate.text, question)
    ]
    exact = [c for c in recollections if question.mode == "first" and "first" in c.terms]
    return exact + past + [candidate for candidate in recollections if candidate not in exact]


def _looks_back(text: str, question: Question) -> bool:
    cues = {"old", "ex", "first", "former", "previous", "befor", "origin", "prior", "last"}
    return dates.tense(text) == "past" or bool(cues & set(terms(text)) & set(terms(question.text)))
