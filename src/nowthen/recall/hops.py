"""Follows names from one memory to another, for a question that describes what it does not name.

"When does my son's school close?" needs "My son goes to Hartwell" to reach "Hartwell closes at 4".
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import reduce

import numpy as np

from nowthen.recall.answering import LONGEST_READ, Answerer
from nowthen.recall.candidates import Candidate, Field
from nowthen.recall.choosing import ANSWERS, only_points
from nowthen.storage.index import Index, Numbers
from nowthen.storage.schema import mentions
from nowthen.storage.views import View
from nowthen.words import specifics, terms
from nowthen.workings import Workings

MOST_LINKS = 2
STARTS, PER_NAME, READ = 3, 3, 2  # Memories to start from, ends for each name, paths to score.
ANSWERS_IN_OTHER_WORDS = 0.55  # For a path whose later steps share no word with the question.
ON_TOPIC = 0.2  # The least closeness of an end that shares no word with the question.
BETTER_BY = 0.1  # A path adds nothing unless it answers better than its start does alone.
NEXT_SENTENCE = "the next sentence"
_IDENTIFIER = re.compile(r"\b\w+(?:[-_]\w+)+")


@dataclass(frozen=True, slots=True)
class Path:
    memories: tuple[Candidate, ...]
    names: tuple[str, ...] = ()  # The name that joins each memory to the next.

    @property
    def end(self) -> Candidate:
        return self.memories[-1]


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
        chances = dict(zip(paths, answerer.chances([p.memories for p in paths]), strict=True))
        if good := [path for path in paths if _answers(found, path, chances[path], direct)]:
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
    if path.end in direct:
        return True
    rivals = [path.memories[0], *(c for c in direct if _covered(found, [c]) >= start)]
    return chance > max(c.trace.scores.get("answers", 0) for c in rivals) + BETTER_BY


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
    return _covered(found, path.memories) + path.end.trace.scores["rank"] / 2


def _starts(found: Field, direct: list[Candidate]) -> list[Path]:
    """The memories that hold a word of the question which the best answer lacks."""
    given = _covered(found, direct[:1])
    paths = [
        Path((memory,))
        for memory in found.memories
        if found.in_time[memory.entry] and _covered(found, [*direct[:1], memory]) > given + 1e-6
    ]
    return sorted(paths, key=lambda path: -_promise(found, path))[:STARTS]


def _extended(index: Index, view: View, found: Field, paths: Sequence[Path]) -> list[Path]:
    named: dict[int, list[str]] = defaultdict(list)
    for mention in view.ledger.select(mentions, "claim", {path.end.entry for path in paths}):
        named[mention.claim].append(mention.name)
    steps: dict[tuple[Path, int], str] = {}
    for path in paths:
        text, visited = path.end.text[:LONGEST_READ], {memory.entry for memory in path.memories}
        for name in [*named[path.end.entry], *_IDENTIFIER.findall(text), *sorted(specifics(text))]:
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
        if end in known and _needs_each_step(found, (*path.memories, known[end]))
    ]
    return sorted(longer, key=lambda path: -_promise(found, path))[:READ]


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


def _needs_each_step(found: Field, memories: Sequence[Candidate]) -> bool:
    """The start must hold a part of the question that the rest lacks, and the end be about it."""
    whole = _covered(found, memories) - 1e-6
    relevant = whole > _covered(found, memories[:-1]) or memories[-1].closeness > ON_TOPIC
    return relevant and whole > _covered(found, memories[1:])
