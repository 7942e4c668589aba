"""Follows names from one memory to another, for a question that describes what it does not name.

"When does my son's school close?" needs "My son goes to Hartwell" to reach "Hartwell closes at 4".
"""

from collections import defaultdict
from collections.abc import Sequence
from functools import reduce

import numpy as np

from nowthen.recall.candidates import Candidate, Field
from nowthen.storage.index import Index
from nowthen.storage.schema import mentions
from nowthen.storage.views import View
from nowthen.words import specifics, terms

MOST_LINKS = 2
STARTS, PER_NAME, READ = 3, 3, 4  # Memories to start from, ends for each name, paths to score.

Path = list[Candidate]


def covered(found: Field, path: Sequence[Candidate]) -> float:
    """How much of the question's wording a path holds, with rare terms counting most."""
    held = {term for candidate in path for term in terms(candidate.text)}
    return sum(weight for term, weight in found.scored.weights.items() if term in held)


def starts(found: Field, answers: Sequence[Candidate]) -> list[Path]:
    """The memories that hold a word of the question which the best answer lacks."""
    given = covered(found, answers[:1])
    useful = [
        c
        for c in found.memories
        if found.in_time[c.entry] and covered(found, [*answers[:1], c]) > given
    ]
    return [
        [c]
        for c in sorted(useful, key=lambda c: -covered(found, [c]) - c.trace.scores["rank"])[
            :STARTS
        ]
    ]


def extend(index: Index, view: View, found: Field, paths: Sequence[Path]) -> list[tuple[Path, str]]:
    """Each path one link longer, with the name that makes the link. The most promising come first."""
    names: dict[int, list[str]] = defaultdict(list)
    for mention in view.ledger.select(mentions, "claim", {path[-1].entry for path in paths}):
        names[mention.claim].append(mention.name)
    steps: dict[tuple[int, int], str] = {}
    for place, path in enumerate(paths):
        last = path[-1]
        for name in [*names[last.entry], *sorted(specifics(last.text))]:
            words = terms(name)
            if not words or set(words) <= found.scored.weights.keys():
                continue
            ends = reduce(np.intersect1d, (index.postings(view.ledger, word) for word in words))
            ends = ends[ends < len(found.in_time)]
            ends = ends[
                found.in_time[ends] & ~np.isin(ends, [candidate.entry for candidate in path])
            ]
            for end in ends[np.argsort(-found.total[ends])[:PER_NAME]].tolist():
                steps.setdefault((place, end), name)
    known = {candidate.entry: candidate for candidate in found.memories}
    known |= {c.entry: c for c in found.load(view, {end for _, end in steps} - known.keys())}
    longer = [
        ([*paths[place], known[end]], name) for (place, end), name in steps.items() if end in known
    ]
    # The start has to bring something that the end lacks, or the end could answer alone.
    needed = [
        (path, name) for path, name in longer if covered(found, path) > covered(found, path[1:])
    ]
    return sorted(
        needed, key=lambda step: -covered(found, step[0]) - step[0][-1].trace.scores["rank"]
    )[:READ]
