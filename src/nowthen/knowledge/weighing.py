"""How important an entity is, and how sure it is. Pure."""

from collections.abc import Collection, Iterable, Sequence
from math import pow, prod

import numpy as np
from numpy.typing import NDArray

from nowthen.storage.statements import Evidence, Said

YEAR = 365 * 86_400 * 10**6  # In microseconds.
PAST = 0.5  # What a memory that has ended counts for, beside one that holds.
CONTRADICTION = 0.5  # The confidence lost if every memory has ended or is in doubt.
AGE = 0.5  # The most confidence that silence can cost. Each year takes half of what is left of it.
BREADTH, EACH_MEMORY = 0.4, 0.25  # The share of importance that comes from being in many memories.


def support(evidence: Iterable[Said]) -> float:
    """Each source is independent evidence; saying it twice in one source adds nothing."""
    best: dict[int, float] = {}
    for said in evidence:
        best[said.source] = max(best.get(said.source, 0), said.confidence)
    return 1 - prod(1 - chance for chance in best.values())


def confidence(evidence: Sequence[Said], in_doubt: Collection[int], at: int) -> float:
    """A mention that has ended or is in doubt adds nothing, and counts against the rest."""
    sound = [said for said in evidence if _stands(said, at) and said.memory not in in_doubt]
    contradicted = 1 - len({s.memory for s in sound}) / len({s.memory for s in evidence})
    years = max(at - max(said.said_at for said in evidence), 0) / YEAR
    given = support(sound) if sound else max(said.confidence for said in evidence)
    return round(given * (1 - CONTRADICTION * contradicted) * (1 - AGE * (1 - pow(0.5, years))), 4)


def importance(entities: NDArray[np.int32], evidence: Evidence, at: int) -> dict[int, float]:
    """Of all entities at once: each row of `evidence` mentions the one in that row of `entities`.

    An entity that only retracted memories name is left out.
    """
    memories, sound = evidence["memory"], ~evidence["retracted"]
    weights = np.where(sound & (at < evidence["valid_to"]), 1, PAST)
    depth = np.zeros(entities.max(initial=0) + 1)
    np.maximum.at(
        depth, entities, np.where(evidence["pinned"], 1, evidence["importance"]) * weights
    )
    _, once = np.unique(entities.astype(np.int64) << 32 | memories, return_index=True)
    breadth = 1 - (1 - EACH_MEMORY) ** np.bincount(entities[once], weights[once], len(depth))
    scores = ((1 - BREADTH) * depth + BREADTH * breadth).tolist()
    named = np.flatnonzero(np.bincount(entities[sound]))
    return {entity: round(scores[entity], 4) for entity in named.tolist()}


def _stands(said: Said, at: int) -> bool:
    return not said.retracted and at < said.valid_to
