"""Follows names from one memory to another, for a question that describes what it does not name.

"When does my son's school close?" needs "My son goes to Hartwell" to reach "Hartwell closes at 4".
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce
from statistics import fmean

import numpy as np

from nowthen.recall.answering import LONGEST_READ, Answerer
from nowthen.recall.candidates import Candidate, Field
from nowthen.recall.choosing import ANSWERS, only_points
from nowthen.storage.index import Index, Numbers
from nowthen.storage.reads import names_in
from nowthen.storage.views import View
from nowthen.words import specifics, terms
from nowthen.workings import Workings

MOST_LINKS = 2
STARTS, PER_NAME, READ = 3, 3, 2  # Memories to start from, ends for each name, paths to score.
ANSWERS_IN_OTHER_WORDS = 0.55  # For a path whose later steps share no word with the question.
BETTER_BY = 0.1  # A path adds nothing unless it answers better than its start does alone.
BEYOND_DOUBT = 0.9
RANK_WEIGHT = 0.5
NEXT_SENTENCE = "the next sentence"
_IDENTIFIER = re.compile(r"\b\w+(?:[-_]\w+)+")


@dataclass(frozen=True, slots=True)
class Path:
    memories: tuple[Candidate, ...]
    names: tuple[str, ...] = ()  # The name that joins each memory to the next.

    @property
    def end(self) -> Candidate:
        return self.memories[-1]

    def reversed(self) -> "Path":
        return Path(self.memories[::-1], self.names[::-1])


def follow(
    workings: Workings, found: Field, answerer: Answerer, direct: list[Candidate]
) -> list[Candidate]:
    """The answers, led by the end of a path and the memories on it if one answers better."""
    everything = direct
    # What answers only in a rival's place ("We dropped X") may lead on to the real answer.
    direct = [c for c in direct if c.trace.scores.get("answers", 1) > ANSWERS]
    # Two facts side by side sound like a reason, and are none.
    question = answerer.question
    paths = _starts(found, direct) if question.mode == "now" and not question.why else []
    for _ in range(1 if direct else MOST_LINKS):
        if not paths:
            break
        with workings.searching(answerer.question.at) as (index, view):
            paths = _extended(index, view, found, paths)
        # Either of two memories may have matched the question, so only the model can order them.
        read = paths + [
            p.reversed() for p in paths if len(p.names) == 1 and NEXT_SENTENCE not in p.names
        ]
        chances = dict(zip(read, answerer.chances([p.memories for p in read]), strict=True))
        if good := [path for path in read if _answers(found, path, chances[path], direct)]:
            best = max(good, key=lambda path: chances[path] + 0.2 * _covered(found, path.memories))
            _record(found, best, chances[best])
            others = [c for c in direct if c not in best.memories and c.chance > chances[best]]
            return [best.end, *best.memories[:-1], *others]
    return everything


def _answers(found: Field, path: Path, chance: float, direct: list[Candidate]) -> bool:
    """A path must answer better than any one memory that holds as much of the question."""
    start = _covered(found, path.memories[:1])
    needed = ANSWERS if _covered(found, path.memories) > start else ANSWERS_IN_OTHER_WORDS
    if chance < needed or only_points(path.end):
        return False
    if path.end in direct and path.memories[0].chance < BEYOND_DOUBT:
        return True
    rivals = [path.memories[0], *(c for c in direct if _covered(found, [c]) >= start)]
    to_beat = max(c.trace.scores.get("answers", 0) for c in rivals)
    return chance > to_beat + min(BETTER_BY, (1 - to_beat) / 2)


def _record(found: Field, path: Path, chance: float) -> None:
    path.end.chance = path.end.trace.scores["through links"] = chance
    for memory, name in zip(path.memories, path.names, strict=False):
        path.end.trace.via += [memory.text, name]
    for memory in path.memories:
        memory.trace.dropped = None
        if memory not in found.memories:
            found.memories.append(memory)


def _covered(found: Field, memories: Sequence[Candidate]) -> float:
    """The share of the question's wording that they hold, with rare terms counting most."""
    weights = found.scored.weights
    held = (weight for term, weight in weights.items() if any(term in m.terms for m in memories))
    return sum(held) / max(sum(weights.values()), 1e-6)


def _promise(found: Field, path: Path) -> float:
    ranks = fmean(memory.trace.scores["rank"] for memory in path.memories)
    return _covered(found, path.memories) + RANK_WEIGHT * ranks


def _starts(found: Field, direct: list[Candidate]) -> list[Path]:
    """An answer in hand is only improved on from where it falls short of the question."""
    given = _covered(found, direct[:1])

    def could_lead(memory: Candidate) -> bool:
        if memory in direct[:1]:  # It may only say who or what the question is about.
            return memory.chance < BEYOND_DOUBT and given < 1
        return not direct or _covered(found, [direct[0], memory]) > given

    paths = [Path((m,)) for m in found.memories if found.in_time[m.entry] and could_lead(m)]
    return sorted(paths, key=lambda path: -_promise(found, path))[:STARTS]


def _extended(index: Index, view: View, found: Field, paths: Sequence[Path]) -> list[Path]:
    named = names_in(view.ledger, {path.end.entry for path in paths})
    steps: dict[tuple[Path, int], str] = {}
    for path in paths:
        visited = {memory.entry for memory in path.memories}
        for name in _names(path.end.text[:LONGEST_READ], named[path.end.entry]):
            ends = [end for end in _naming(index, view, found, name).tolist() if end not in visited]
            for end in ends[:PER_NAME]:
                steps.setdefault((path, end), name)
        # A subject can also carry over, unsaid, into the next sentence.
        following, sources = path.end.entry + 1, index.entries.source
        holds = following < min(len(found.in_time), len(sources)) and found.in_time[following]
        if holds and sources[following] == sources[path.end.entry] and following not in visited:
            steps.setdefault((path, following), NEXT_SENTENCE)
    known = {memory.entry: memory for memory in found.memories}
    known |= {c.entry: c for c in found.load(view, {end for _, end in steps} - known.keys())}
    longer = [
        Path((*path.memories, known[end]), (*path.names, name))
        for (path, end), name in steps.items()
        if end in known and _needs_its_start(found, (*path.memories, known[end]))
    ]
    longer.sort(key=lambda path: -_promise(found, path))
    distinct: dict[frozenset[Candidate], Path] = {}
    for path in longer:
        distinct.setdefault(frozenset(path.memories), path)
    return list(distinct.values())[:READ]


def _names(text: str, tagged: list[str]) -> list[str]:
    """With those that the tagger may have missed. Case says nothing of a first word."""
    whole = [*tagged, *_IDENTIFIER.findall(text)]
    words = {*specifics(text), *terms(text.partition(" ")[0])}
    return [*whole, *sorted(words - set(terms(" ".join(whole))))]


def _naming(index: Index, view: View, found: Field, name: str) -> Numbers:
    """The best memories that have a name. One that the question has needs no link to reach."""
    words = terms(name)
    if set(words) <= found.scored.weights.keys():
        return np.zeros(0, np.int64)
    lists = [index.postings(view.ledger, word).astype(np.int64) for word in words]
    ends: Numbers = reduce(np.intersect1d, lists)
    ends = ends[ends < len(found.in_time)]
    ends = ends[found.in_time[ends]]
    return ends[np.argsort(-found.total[ends])[: PER_NAME + MOST_LINKS]]


def _needs_its_start(found: Field, memories: Sequence[Candidate]) -> bool:
    """It does not if the rest holds every word of the question that the start does."""
    start, rest = _covered(found, memories[:1]), _covered(found, memories[1:])
    return not start or _covered(found, memories) > rest
