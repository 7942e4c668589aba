"""Draws labelled pairs from the families, dialogues and chains, afresh for every epoch."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace

from nowthen.models.labels import BESIDE, REPLACES, RETRACTS, SAME
from training.corpus_files import Family
from training.topics import Topics

RELATIVES = "sister brother mum dad wife husband partner boss son daughter friend neighbour".split()
NAME = re.compile(r"(?<![\w-])[A-Z][a-z]{2,}(?![\w-])")


@dataclass(frozen=True)
class Pair:
    """An earlier and a later statement with their `relations`, or a question and a statement."""

    group: str
    first: str
    second: str
    relations: tuple[int, ...] = ()
    answers: bool | None = None
    same_slot: bool | None = None
    one_value: bool | None = None


def some(count: float, firsts: list[str], seconds: list[str]) -> list[tuple[str, str]]:
    """On average `count` pairs of different texts."""
    pairs = [(first, second) for first in firsts for second in seconds if first != second]
    return random.sample(pairs, min(len(pairs), int(count + random.random())))


def statement_pairs(family: Family, strangers: list[str]) -> Iterator[Pair]:
    states, changes, corrections = family["states"], family["changes"], family["corrections"]
    first, others = states[:1] + family["same"], states[1:]
    rival = (REPLACES,) if family.single else (BESIDE,)
    ending = (REPLACES, RETRACTS) if family.single else (BESIDE,)
    unrelated = family["beside"]
    for group, relations, same_slot, pairs in (
        ("plain", rival, True, some(1.3, first + others, others) + some(0.7, others, first)),
        ("same", (SAME,), True, some(1.2, first, first)),
        ("change", (REPLACES,), True, some(1.5, first, changes)),
        ("other change", rival, True, some(1, others, changes)),
        ("after change", rival, True, some(0.6, changes + corrections, others)),
        ("end", (REPLACES,), True, some(0.8, first, family["end"] + family["pointer"])),
        ("resumed", (REPLACES,), True, some(0.2, family["end"], first)),
        ("other end", (BESIDE,), True, some(0.7 * (not family.single), others, family["end"])),
        ("correction", (RETRACTS,), True, some(0.9, first, corrections)),
        ("other correction", ending, True, some(0.2, others, corrections)),
        ("also", (BESIDE,), True, some(0.7, first, family["also"] + family["unchanged"])),
        ("former", (BESIDE,), True, some(0.8, states, family["former"])),
        ("beside", (BESIDE,), False, some(2.3, family.values, unrelated)),
        ("beside", (BESIDE,), False, some(1.7, unrelated, family.statements)),
        ("detail", (BESIDE,), None, some(0.8, first, family["details"])),
        ("stranger", (BESIDE,), False, some(1.5, strangers, family.statements)),
    ):
        one_value = family.single if same_slot else None
        for earlier, later in pairs:
            yield Pair(group, earlier, later, relations, None, same_slot, one_value)


def question_pairs(family: Family, strangers: list[str]) -> Iterator[Pair]:
    asks, first = family["asks"], family["states"][:1] + family["same"]
    about_first = first + family["end"] + family["corrections"] + family["changes"] * family.single
    detailed = list(zip(family["unanswered"], family["details"], strict=False))
    no_answers = family["beside"] + family["unchanged"] + family["pointer"]
    for group, answers, pairs in (
        ("ask", True, some(3, asks, family.values + family["corrections"] + family["also"])),
        ("check", True, some(0.7, family["check"], about_first)),
        ("past", True, some(0.4, family["past"], family["states"] + family["former"])),
        ("ask detail", True, random.sample(detailed, min(len(detailed), random.randint(1, 2)))),
        ("ask beside", False, some(2, asks + family["check"], no_answers)),
        ("ask former", False, some(0.5, asks, family["former"])),
        ("unanswered", False, some(2.3, family["unanswered"], family.values)),
        ("ask stranger", False, some(1, asks + family["unanswered"], strangers)),
    ):
        for question, statement in pairs:
            yield Pair(group, question, statement, answers=answers)


def subject_name(family: Family) -> str | None:
    """The name that the slot, the questions and the states share, such as a project's."""
    counts = Counter(name for text in family["states"] for name in set(NAME.findall(text)))
    asked = set(NAME.findall(" ".join(family["asks"]))) - {"User", "The", "Our"}
    return next((name for name, count in counts.most_common() if count > 1 and name in asked), None)


def about_another(pair: Pair, name: str | None, other_name: str) -> Pair | None:
    """The same pair with one side moved to another subject, so that it no longer connects."""
    texts, side = [pair.first, pair.second], random.randrange(2)
    if name and all(name in text for text in texts):
        texts[side] = texts[side].replace(name, other_name)
    elif (
        not name
        and len(re.findall(r"\b(?:my|i|me|we|our)\b", texts[side], re.IGNORECASE)) == 1
        and not any(relative in " ".join(texts).lower() for relative in RELATIVES)
        and re.search(r"\b[Mm]y\b", texts[side])
    ):
        texts[side] = re.sub(r"\b([Mm]y)\b", rf"\1 {random.choice(RELATIVES)}'s", texts[side])
    else:
        return None
    if pair.answers is None:
        return Pair("other subject", *texts, (BESIDE,), same_slot=False)
    return Pair("ask other subject", *texts, answers=False)


def family_pairs(topics: Topics) -> Iterator[Pair]:
    names = [subject_name(family) for family in topics.families]
    pool = sorted(set(filter(None, names)))
    for number, (family, name) in enumerate(zip(topics.families, names, strict=True)):
        nearby = random.sample(topics.other_topics(number, 40), 4)
        strangers = [random.choice(other.statements) for other in nearby]
        for pair in (*statement_pairs(family, strangers), *question_pairs(family, strangers)):
            renamed, other_name = random.sample(pool, 2)
            connects = pair.answers or pair.relations not in ((), (BESIDE,))
            moved = connects and random.random() < 0.2 and other_name != name
            if moved and (negative := about_another(pair, name, other_name)):
                yield negative
            if name and random.random() < 0.6:
                first, second = (text.replace(name, renamed) for text in (pair.first, pair.second))
                yield replace(pair, first=first, second=second)
            else:
                yield pair


def dialogue_pairs(dialogues: list[dict]) -> Iterator[Pair]:
    for turn in dialogues:
        said = f"{turn['speaker']}: {turn['text']}"
        yield Pair("turn", random.choice(turn["asks"]), said, answers=True)
        if random.random() < 0.7:
            yield Pair("not in turn", random.choice(turn["unanswered"]), said, answers=False)


def chain_pairs(chains: list[dict]) -> Iterator[Pair]:
    for chain in chains:
        question, bridge = random.choice(chain["asks"]), chain["bridge"]
        yield Pair("chain", question, f"{bridge} {chain['answer']}", answers=True)
        wrong = random.choice([f"{bridge} {chain['aside']}", " ".join(chain["decoy"]), bridge])
        yield Pair("broken chain", question, wrong, answers=False)
        yield Pair("chain beside", bridge, chain["answer"], (BESIDE,), same_slot=False)


def carelessly(text: str) -> str:
    """Sometimes the text as people type it: lower case, and no final mark or apostrophes."""
    chance = random.random()
    if chance < 0.12:
        text = text.lower()
    if chance < 0.04:
        text = text.replace("'", "")
    if chance < 0.08 or chance > 0.92:
        text = text.rstrip(".?!") or text
    return text
