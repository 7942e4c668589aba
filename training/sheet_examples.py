"""Draws pairs from the sheets, whose facts share a subject and nothing else.

Those are the pairs that a brain meets most, and that look most like rivals.
"""

import random
from collections.abc import Iterator
from functools import cache

from nowthen.models.labels import BESIDE, REPLACES, SAME
from nowthen.words import terms
from training.pair_examples import NAME, Pair, dated, some, varied

Fact = dict[str, list[str]]
LOOKS = 4  # A negative is the most alike of this many.


def statements(fact: Fact) -> list[str]:
    return fact["says"] + fact.get("rivals", []) + fact.get("joins", [])


def siblings_of(fact: Fact, sheet: dict) -> list[str]:
    return [text for other in sheet["facts"] if other is not fact for text in statements(other)]


@cache
def words(text: str) -> set[str]:
    return set(terms(text))


def look_alike(text: str, others: list[str]) -> str:
    return max(random.sample(others, LOOKS), key=lambda other: len(words(text) & words(other)))


def fact_pairs(fact: Fact, siblings: list[str]) -> Iterator[Pair]:
    says, rivals, own = fact["says"], fact.get("rivals", []), statements(fact)
    for group, relation, pairs in (
        ("sheet same", SAME, some(1.2, says, says)),
        ("sheet plain", REPLACES, some(0.9, says, rivals[:1]) + some(0.4, rivals[:1], says)),
        ("sheet change", REPLACES, some(0.9, says + rivals[:1], dated(rivals[1:]))),
        ("sheet joins", BESIDE, some(1.5, says, fact.get("joins", []))),
    ):
        for earlier, later in pairs:
            yield Pair(group, earlier, later, (relation,), None, True, bool(rivals))
    for text in random.sample(own, 3):
        earlier, later = random.sample([text, look_alike(text, siblings)], 2)
        yield Pair("sheet sibling", earlier, later, (BESIDE,), same_slot=False)
    for question, text in some(1.8, fact["asks"], own):
        yield Pair("sheet ask", question, text, answers=True)
    for question in fact["asks"]:
        yield Pair("sheet ask sibling", question, look_alike(question, siblings), answers=False)
    if random.random() < 0.4:  # Two facts read together answer no more than each does.
        question, answers = random.choice(fact["asks"]), random.random() < 0.3
        last = random.choice(says) if answers else look_alike(question, siblings)
        yield Pair("sheet joined", question, f"{random.choice(siblings)} {last}", answers=answers)


def name_of(sheet: dict) -> str | None:
    subject = sheet["subject"]
    return subject if NAME.fullmatch(subject) and subject != "User" else None


def sheet_pairs(sheets: list[dict]) -> Iterator[Pair]:
    pool = sorted(set(filter(None, map(name_of, sheets))))
    for sheet in sheets:
        for fact in sheet["facts"]:
            for pair in fact_pairs(fact, siblings_of(fact, sheet)):
                yield from varied(pair, name_of(sheet), pool)
