"""Draws pairs in which a change is itself changed, or only an apology marks a correction."""

import random
from collections.abc import Iterator

from nowthen.models.labels import BESIDE, REPLACES, RETRACTS
from training.corpus_files import Family
from training.pair_examples import Pair, some
from training.sheet_examples import look_alike, siblings_of

PRESENTLY = ["", "", " now", " now", " these days", " nowadays", " at the moment"]
APOLOGIES = (
    "Correction:|Sorry, I got that wrong,|My mistake,|That's wrong,|I misspoke,|oops typo,"
    "|That was never right,|I gave you bad info,|Scratch that, it was an error.|No, sorry, I meant:"
    "|What I said was a mistake.|I mixed that up,|That was incorrect.|my bad, wrong info."
).split("|")


def presently(text: str) -> str:
    return text.rstrip(".!") + random.choice(PRESENTLY)


def corrected(text: str) -> str:
    return f"{random.choice(APOLOGIES)} {text}"


def sequels(plain: list[str], changes: list[str], others: list[str]) -> Iterator[Pair]:
    """Each of `plain` and `changes` is another value of one attribute, and `others` are not."""
    for group, relation, reword, pairs in (
        ("sequel plain", REPLACES, presently, some(0.5, changes, plain)),
        ("sequel change", REPLACES, str, some(0.5, changes, changes)),
        ("sequel corrected", RETRACTS, corrected, some(0.1, plain, plain)),
        ("sequel beside", BESIDE, presently, some(0.4, changes, others)),
        ("sequel beside", BESIDE, corrected, some(0.05, plain, others)),
    ):
        for earlier, later in pairs:
            yield Pair(group, earlier, reword(later), (relation,), same_slot=relation != BESIDE)


def sequel_pairs(families: list[Family], sheets: list[dict]) -> Iterator[Pair]:
    for family in families:
        for _ in range(family.single * max(len(family["changes"]) // 2, 1)):
            yield from sequels(family["states"], family["changes"], family["beside"])
    for sheet in sheets:
        for fact in (fact for fact in sheet["facts"] if "rivals" in fact):
            plain, changes = [random.choice(fact["says"]), fact["rivals"][0]], fact["rivals"][1:]
            yield from sequels(plain, changes, [look_alike(plain[0], siblings_of(fact, sheet))])
