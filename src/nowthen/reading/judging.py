"""Decides whether a new claim repeats, replaces or retracts its nearest memories."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence, Set
from dataclasses import dataclass, replace

from nowthen.claims import Claim, Judgement, LinkKind
from nowthen.models.pair import Bearing, pair_model
from nowthen.reading.effect import is_long_past
from nowthen.words import first_person, specifics, terms

# On calibrated chances. Wrongly retiring a fact is worse than keeping two, so doubt is a conflict.
ENDS, CONFLICTS, REPEATS, CORRECTS = 0.58, 0.45, 0.6, 0.6
# A change usually ends one memory, its closest. Any further one must be beyond doubt.
ALSO_ENDS = 0.95
ENDS_AT_ONCE = 0.85  # Notes with one date were usually written to stand together.
ENDS_LAST, ENDS_HEIR = 0.3, 0.1  # Enough where something else already points to the memory.
SAME_SLOT = 0.7  # A cosine.
ENDINGS = ("replaces", "retracts")
_APOLOGY = re.compile(r".{0,40}\b(?:mistake|wrong|meant|typo|correction|misspoke)\b", re.IGNORECASE)
_CALLED_OFF = re.compile(
    r"\b(?:cancel|called off|is off|fell through|after all|postpon|pushed|delayed|brought forward"
    r"|no longer|not \w+ing)",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Neighbour:
    claim: Claim
    closeness: float  # The cosine of the two slot vectors.
    past: bool = False  # Whether its memory has already ended.
    last: bool = False  # Whether it is the last thing that was said.


def comparable(claim: Claim, other: Claim) -> bool:
    """One person's "I" is not another's, and a goal has nothing to do with a fact."""
    personal = first_person(claim.text) or first_person(other.text)
    return (
        other.english
        and (claim.kind == "goal") == (other.kind == "goal")
        and (_recollects(claim) == _recollects(other) or bool(claim.event and other.event))
        and (claim.speaker == other.speaker or not personal)
    )


def _recollects(claim: Claim) -> bool:
    """One that dates a change long ago ("since 2014") does say something about today."""
    return is_long_past(claim) and (claim.valid_from == claim.said_at or claim.kind == "episodic")


class Judge:
    """Remembers its scores, so that a write which has to start again repeats no model call."""

    def __init__(self) -> None:
        self._bearings: dict[tuple[str, str], Bearing] = {}

    def judge(
        self, neighbours: Mapping[Claim, Sequence[Neighbour]]
    ) -> dict[Claim, list[Judgement]]:
        unseen = {
            _texts(claim, near.claim): near.closeness
            for claim, nearest in neighbours.items()
            for near in nearest
            if _texts(claim, near.claim) not in self._bearings
        }
        if unseen:
            scored = pair_model().compare(list(unseen), list(unseen.values()))
            self._bearings.update(zip(unseen, scored, strict=True))
        judged: dict[Claim, list[Judgement]] = {}
        past = {near.claim for nearest in neighbours.values() for near in nearest if near.past}
        for claim, nearest in neighbours.items():
            bearings = {near.claim: self._bearing(claim, near.claim) for near in nearest}
            judged[claim] = decide(claim, bearings, past)
            if all(j.kind == "conflict" for j in judged[claim]):
                judged[claim] = _taken_back(nearest, bearings) or judged[claim]
            judged[claim] += _in_succession(claim, nearest, bearings, judged[claim], past)
            past |= {j.other for j in judged[claim] if j.kind in ENDINGS and not j.backwards}
        return _deferred(_without_asides(judged))

    def _bearing(self, claim: Claim, other: Claim) -> Bearing:
        """What sounds like a repeat, but with another name or number in its place, is a change."""
        bearing = self._bearings[_texts(claim, other)]
        if all(specifics(a.text) - set(terms(b.text)) for a, b in ((claim, other), (other, claim))):
            return replace(bearing, ends=bearing.ends + (1 - bearing.ends) * bearing.same)
        return bearing


def apologises(claim: Claim) -> bool:
    return _APOLOGY.match(claim.text) is not None


def _taken_back(nearest: Sequence[Neighbour], bearings: Mapping[Claim, Bearing]) -> list[Judgement]:
    """A correction that names no topic ("That was a mistake") is about the last thing said."""
    return [
        Judgement(near.claim, "retracts")
        for near in nearest
        if near.last
        and bearings[near.claim].corrects > CORRECTS
        and bearings[near.claim].ends > ENDS_LAST
    ]


def _in_succession(
    claim: Claim,
    nearest: Sequence[Neighbour],
    bearings: Mapping[Claim, Bearing],
    found: Sequence[Judgement],
    past: Set[Claim],
) -> list[Judgement]:
    """What surely rivals a past value also ends the value that holds in that slot now."""
    if not found or not all(j.other in past and bearings[j.other].ends > ALSO_ENDS for j in found):
        return []
    heirs = [
        near
        for near in nearest
        if near.claim not in past
        and near.claim.said_at < claim.said_at
        and near.closeness > SAME_SLOT
        and bearings[near.claim].ends > ENDS_HEIR
    ]
    closest = max(heirs, key=lambda near: near.closeness, default=None)
    return [Judgement(closest.claim, "replaces")] if closest else []


def _without_asides(judged: dict[Claim, list[Judgement]]) -> dict[Claim, list[Judgement]]:
    """Where a source announces a change, the remarks that lean on it end nothing further."""
    announced: dict[int, set[Claim]] = defaultdict(set)
    for claim, judgements in judged.items():
        if claim.subject is None:
            announced[claim.source] |= {j.other for j in judgements if j.kind in ENDINGS}

    def stands(claim: Claim, judgement: Judgement) -> bool:
        ended = announced[claim.source]
        aside = claim.subject is not None and judgement.kind != "same"
        return not (aside and ended) or judgement.other in ended

    return {claim: [j for j in found if stands(claim, j)] for claim, found in judged.items()}


def _deferred(judged: dict[Claim, list[Judgement]]) -> dict[Claim, list[Judgement]]:
    """In "I got the job! I start in May", the old job ends in May, by the second claim alone."""
    ahead = {
        (claim.source, judgement.other): claim
        for claim, judgements in judged.items()
        for judgement in judgements
        if claim.valid_from > claim.said_at and judgement.kind == "replaces"
    }
    return {
        claim: [j for j in judgements if ahead.get((claim.source, j.other), claim) is claim]
        for claim, judgements in judged.items()
    }


def _arrives_late(claim: Claim, other: Claim) -> bool:
    return (claim.dated, claim.said_at) < (other.dated, other.said_at)


def _texts(claim: Claim, other: Claim) -> tuple[str, str]:
    return (claim.text, other.text) if _arrives_late(claim, other) else (other.text, claim.text)


def decide(claim: Claim, bearings: Mapping[Claim, Bearing], past: Set[Claim]) -> list[Judgement]:
    repeated = [o for o, b in bearings.items() if b.same > REPEATS and _adds_nothing(claim, o)]
    same = max(repeated, key=lambda other: bearings[other].same, default=None)
    judgements = [Judgement(same, "same")] if same else []
    if claim.kind == "goal":
        return judgements
    # A claim can arrive between two others, ending the one and being ended by the other.
    sides: dict[tuple[bool, bool], list[Claim]] = defaultdict(list)
    for other in sorted(bearings.keys() - {same}, key=lambda o: (-bearings[o].ends, o.text)):
        sides[other not in past, _arrives_late(claim, other)].append(other)
    needed = ALSO_ENDS if same and same not in past else ENDS
    for (stands, late), others in sorted(sides.items()):
        for rank, other in enumerate(others):
            bearing, pair = bearings[other], (claim, other) if late else (other, claim)
            at_once = other.said_at == claim.said_at
            if bearing.ends > (ALSO_ENDS if rank else max(needed, ENDS_AT_ONCE * at_once)):
                judgements.append(Judgement(other, _ending(*pair, bearing), late))
                if bearing.ends > ALSO_ENDS:  # It is a value of that slot, so the rest may be too.
                    needed = min(needed, CONFLICTS)
            elif bearing.ends > max(CONFLICTS, ENDS * at_once) and stands and not (rank or same):
                judgements.append(Judgement(other, "conflict", late))
    return judgements


def _adds_nothing(claim: Claim, other: Claim) -> bool:
    """Merging hides the newer wording, so it must bring no name, number or date of its own."""
    same_occasion = claim.event in (None, other.event) and (
        claim.kind != "episodic"
        or claim.event is not None
        or claim.said_at.date() == other.said_at.astimezone(claim.said_at.tzinfo).date()
    )
    return same_occasion and specifics(claim.text) - {"user"} <= set(terms(other.text))


def _ending(earlier: Claim, later: Claim, bearing: Bearing) -> LinkKind:
    never_began = later.said_at < earlier.valid_from and _CALLED_OFF.search(later.text)
    return "retracts" if bearing.corrects > CORRECTS or never_began else "replaces"
