"""Works out which goals some loose words point at. In doubt it gives several, or none."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from nowthen.claims import Vector
from nowthen.knowledge.goal_steps import aim
from nowthen.records import Goal
from nowthen.storage.scoring import cosines, scales
from nowthen.words import fold, terms

# On the cosine between a goal and the words of a reference that shares none with it.
ALIKE, CLEARLY_CLOSER = 0.4, 0.1
# Words for handling a goal, which say nothing of which goal is meant.
_HANDLING = frozenset(
    terms(
        """goal target aim resolution one thing mark set tick cross check off done finish complete
        achieve accomplish reach hit made manage succeed abandon drop cancel scrap remove delete
        quit stop give gave given up out longer anymore more update change move push back extend
        postpone edit progress note due deadline date next last day week month year today yesterday
        tomorrow please thanks ok okay yes no not now finally already actually all well going good
        great want like let go got get never mind forget still keep yet instead rather except
        january february march april may june july august september october november december"""
    )
)
_CLAUSES = re.compile(
    r"[,;:!?()—–]|\.(?!\w)| - |\bbut\b|\b(?=not (?:the|my)\b|rather than|instead of|except\b)"
    r"|\band (?=(?:i(?:'m| am)? )?(?:still|keep|leave)\b)"
)
_RULES_OUT = re.compile(r"^\s*(?:not (?:the|my|that)|rather than|instead of|except)\b")
_AN_ASIDE = re.compile(r"\b(?:not|still|yet|keep|leave)\b|n['’]t\b")
_STILL_OPEN = re.compile(r"\b(?:still|yet|keep|leave)\b|(?:not|n['’]t) (?:done|finish|complet)")

Embed = Callable[[Sequence[str]], Vector]


def fitting(reference: str, goals: Sequence[Goal], embed: Embed) -> list[Goal]:
    if not any(map(str.isalpha, reference)):
        return []
    if exact := [goal for goal in goals if same_words(goal.text, reference)]:
        return exact
    clauses = _CLAUSES.split(fold(reference))
    ruled_out = [g for c in clauses if _RULES_OUT.match(c) for g in _by_words([c], goals)]
    clauses = [clause for clause in clauses if not _RULES_OUT.match(clause)]
    # "The course isn't done" names a goal only if the rest of the message names none.
    main = [clause for clause in clauses if not _AN_ASIDE.search(clause)]
    left = [goal for goal in goals if goal not in ruled_out]
    if any(map(_telling, main)):
        clauses = [clause for clause in clauses if not _STILL_OPEN.search(clause)]
    named = _by_words(main, left) or _by_words(clauses, left)
    return named or _by_meaning(clauses, left, embed)


def same_words(one: str, other: str) -> bool:
    return re.findall(r"\w+[+#]*", fold(aim(one))) == re.findall(r"\w+[+#]*", fold(aim(other)))


def _by_words(clauses: Sequence[str], goals: Sequence[Goal]) -> list[Goal]:
    """The goals that share words with the clauses, unless another has those words and more."""
    shared = [set[str]().union(*(_shared(clause, goal) for clause in clauses)) for goal in goals]
    return [
        goal
        for goal, own in zip(goals, shared, strict=True)
        if own and not any(own < other for other in shared)
    ]


def _shared(clause: str, goal: Goal) -> set[str]:
    said, own = terms(clause), terms(aim(goal.text))
    shared = set(said) & set(own) - _HANDLING
    if len(own) > 1 and shared == {own[0]}:
        # "Learn French" is not "learn Spanish", though "the learning one" is.
        following = said[said.index(own[0]) + 1 :][:1]
        if following and following[0].isalpha() and following[0] not in _HANDLING:
            return set()
    # A number alone is as likely to be a new target or a date.
    return shared if not all(map(str.isdecimal, shared)) else set()


def _telling(text: str) -> str:
    """The words that could say which goal is meant."""
    words = re.findall(r"[^\W\d]+(?:['’]\w+)?", text)
    return " ".join(word for word in words if set(terms(word)) - _HANDLING)


def _by_meaning(clauses: Sequence[str], goals: Sequence[Goal], embed: Embed) -> list[Goal]:
    telling = _telling(" ".join(clauses))
    if not telling or not goals:
        return list(goals)
    vectors = embed([telling, *(aim(goal.text) for goal in goals)])
    closeness = cosines(vectors[0], vectors[1:], scales(vectors[1:]))
    # A goal with a word in common was turned down above, and that word would make it seem close.
    said = set(terms(telling))
    closeness[[bool(said & set(terms(aim(goal.text)))) for goal in goals]] = 0
    floor = max(ALIKE, float(closeness.max()) - CLEARLY_CLOSER)
    return [goals[place] for place in np.flatnonzero(closeness >= floor).tolist()]
