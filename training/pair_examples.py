"""Draws labelled pairs from the families, dialogues and chains, afresh for every epoch."""

import random
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import permutations

from nowthen.models.labels import BESIDE, REPLACES, RETRACTS, SAME
from training.corpus_files import Family
from training.topics import Remarks, Topics

RELATIVES = "sister brother mum dad wife husband partner boss son daughter friend neighbour".split()
# Words of one group name different subjects, and the spellings within an entry the same one.
CONTRASTS = [
    [entry.split("/") for entry in group.split()]
    for group in (
        "mum/mother/mom dad/father sister brother aunt uncle grandmother/gran grandfather/grandad "
        "son daughter niece nephew cousin wife husband boss/manager neighbour",
        "staging production/prod dev/development",
        "dog cat rabbit horse parrot",
        "dentist GP/doctor vet therapist optician physio accountant",
        "car bike/bicycle van boat",
        "phone/mobile laptop tablet printer",
        "frontend backend",
        "morning evening",
    )
]
OPENERS = (
    "Oh,|So|btw|By the way,|FYI|Also,|Well,|ok so|Note:|Reminder:|Remember,|Remember that|Again,"
    "|For context,|For the record,|Just so you know,|Like I said,|As I mentioned,|As I said,"
    "|Anyway,|Right,|Heads up,|Keep in mind|Please note that|In case it helps,|Fun fact:"
).split("|")
CLOSERS = (
    ", btw| lol|, you know.|, if that helps.|!|, for what it's worth.|, I think.|, FYI|, of course."
    "|, as you know.|, by the way.|, apparently.|, remember?|, in case you forgot.| haha"
).split("|")
NAME = re.compile(r"(?<![\w-])[A-Z][a-z]{2,}(?![\w-])")
VALUE = re.compile(r"`[^`]+`|\d+|(?<=[a-z,] )[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})?")
DATES = "1 March|Monday|today|June 12|next month|2026-04-02|last week|the 3rd of May|9 Oct".split(
    "|"
)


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


def with_other_value(family: Family, names: list[str]) -> list[tuple[str, str]]:
    """A state, and the same sentence with another value, which the corpus rarely has."""
    state = random.choice(family["states"])
    shared = " ".join([family.slot, *family["asks"], *(s for s in family["states"] if s != state)])
    values = [found for found in VALUE.finditer(state) if found[0] not in shared]
    if len(values) != 1:
        return []
    old = values[0][0]
    if old.isdecimal():
        new = str(random.randrange(1, 2 * int(old) + 9)).zfill(len(old) * old.startswith("0"))
    else:
        ours = VALUE.findall(" ".join(family.values))
        alike = [v for v in ours if v[0].isalpha() == old[0].isalpha() and not v.isdecimal()]
        fresh = [value for value in alike if value not in state and shared.count(value) < 2]
        new = random.choice(fresh or names * old[0].isalpha() or [old])
    changed = state[: values[0].start()] + new + state[values[0].end() :]
    return some(1, [state, changed], [state, changed])


def dated(texts: list[str]) -> list[str]:
    """Sometimes with the date of the change, which must not affect the judgement."""

    def with_date(text: str) -> str:
        date = f"{random.choice(['As of', 'From', 'Starting', 'Since'])} {random.choice(DATES)}"
        return random.choice(
            [f"{date}, {text}", f"{text.rstrip('.')} {date[0].lower()}{date[1:]}."]
        )

    return [with_date(text) if random.random() < 0.07 else text for text in texts]


def statement_pairs(family: Family, strangers: list[str], names: list[str]) -> Iterator[Pair]:
    states, changes, corrections = family["states"], dated(family["changes"]), family["corrections"]
    first, others = states[:1] + family["same"], states[1:]
    rival = (REPLACES,) if family.single else (BESIDE,)
    ending = (REPLACES, RETRACTS) if family.single else (BESIDE,)
    unrelated = dated(family["beside"])
    for group, relations, same_slot, pairs in (
        ("plain", rival, True, some(1.3, first + others, others) + some(0.7, others, first)),
        ("same frame", rival, True, with_other_value(family, names)),
        ("same", (SAME,), True, some(1, first, first)),
        ("change", (REPLACES,), True, some(1.5, first, changes)),
        ("other change", rival, True, some(1, others, changes)),
        ("after change", rival, True, some(0.6, changes + corrections, others)),
        ("end", (REPLACES,), True, some(0.7, first, family["end"] + family["pointer"])),
        ("resumed", (REPLACES,), True, some(0.2, family["end"], first)),
        ("other end", (BESIDE,), True, some(0.7 * (not family.single), others, family["end"])),
        ("correction", (RETRACTS,), True, some(0.9, first, corrections)),
        ("other correction", ending, True, some(0.2, others, corrections)),
        ("also", (BESIDE,), True, some(0.6, first, family["also"])),
        ("unchanged", (BESIDE,), True, some(1, states, family["unchanged"])),
        ("former", (BESIDE,), True, some(0.8, states, family["former"])),
        ("beside", (BESIDE,), False, some(2.3, family.values, unrelated)),
        ("beside", (BESIDE,), False, some(1.7, unrelated, family.statements)),
        ("detail", (BESIDE,), None, some(0.5, first, family["details"])),
        ("stranger", (BESIDE,), False, some(1.2, strangers, family.statements)),
    ):
        one_value = family.single if same_slot else None
        for earlier, later in pairs:
            yield Pair(group, earlier, later, relations, None, same_slot, one_value)


def question_pairs(family: Family, strangers: list[str]) -> Iterator[Pair]:
    asks, first = family["asks"], family["states"][:1] + family["same"]
    about_first = first + family["end"] + family["corrections"] + family["changes"] * family.single
    detailed = list(zip(family["unanswered"], family["details"], strict=False))
    crossed = [(one[0], other[1]) for one, other in permutations(detailed, 2)]
    for group, answers, pairs in (
        (
            "ask",
            True,
            some(3.3, asks, dated(family.values) + family["corrections"] + family["also"]),
        ),
        ("check", True, some(0.7, family["check"], about_first)),
        ("past", True, some(0.4, family["past"], family["states"] + family["former"])),
        ("ask detail", True, random.sample(detailed, min(len(detailed), random.randint(1, 2)))),
        ("ask beside", False, some(2, asks + family["check"], family["beside"])),
        ("ask no value", False, some(1, asks, family["unchanged"] + family["pointer"])),
        (
            "ask other detail",
            False,
            random.sample(crossed, min(len(crossed), random.randint(0, 1))),
        ),
        ("ask former", False, some(0.5, asks, family["former"])),
        ("unanswered", False, some(2.3, family["unanswered"], family.values)),
        ("ask stranger", False, some(0.8, asks + family["unanswered"], strangers)),
    ):
        for question, statement in pairs:
            yield Pair(group, question, statement, answers=answers)


def subject_name(family: Family) -> str | None:
    """The name that the slot, the questions and the states share, such as a project's."""
    counts = Counter(name for text in family["states"] for name in set(NAME.findall(text)))
    inside = " ".join(ask.partition(" ")[2] for ask in family["asks"])
    asked = {name for name in NAME.findall(inside) if not name.endswith(("User", "day", "Day"))}
    return next((name for name, count in counts.most_common() if count > 1 and name in asked), None)


def swapped(pair: Pair, *, contrast: bool) -> tuple[str, str] | None:
    """A word that both sides have, changed on one side to its contrast or to a synonym."""
    texts, side = [pair.first, pair.second], random.randrange(2)
    for group in CONTRASTS:
        found = [[e for e in group if re.search(rf"\b({'|'.join(e)})\b", t, re.I)] for t in texts]
        if len(found[0]) == 1 and found[0] == found[1]:
            [entry] = found[0]
            new = random.choice(random.choice([e for e in group if (e != entry) == contrast]))
            texts[side] = re.sub(rf"\b({'|'.join(entry)})\b", new, texts[side], flags=re.I)
            return texts[0], texts[1]
    return None


def about_another(pair: Pair, name: str | None, other_name: str) -> Pair | None:
    """The same pair with one side moved to another subject, so that it no longer connects."""
    texts, side = [pair.first, pair.second], random.randrange(2)
    if name and all(name in text for text in texts):
        texts[side] = texts[side].replace(name, other_name)
        if random.random() < 0.4:
            texts = list(swapped(pair, contrast=True) or texts)
    elif contrasted := swapped(pair, contrast=True):
        texts = list(contrasted)
    elif (
        not name
        and len(re.findall(r"\b(?:my|i|me|we|our)\b", texts[side], re.IGNORECASE)) == 1
        and not any(relative in " ".join(texts).lower() for relative in RELATIVES)
        and re.search(r"\b[Mm]y\b", texts[side][:20])
    ):
        texts[side] = re.sub(r"\b([Mm]y)\b", rf"\1 {random.choice(RELATIVES)}'s", texts[side])
    else:
        return None
    if pair.answers is None:
        return Pair("other subject", *texts, (BESIDE,), same_slot=False)
    return Pair("ask other subject", *texts, answers=False)


def varied(pair: Pair, name: str | None, pool: list[str]) -> Iterator[Pair]:
    """The pair, often under another name, and sometimes a twin that is about someone else."""
    renamed, other_name = random.sample(pool, 2)
    connects = pair.answers or pair.relations not in ((), (BESIDE,))
    moved = connects and random.random() < 0.27 and other_name != name
    if moved and (negative := about_another(pair, name, other_name)):
        yield negative
    if name and random.random() < 0.6 and name.lower() not in pair.first + pair.second:
        first, second = (text.replace(name, renamed) for text in (pair.first, pair.second))
        yield replace(pair, first=first, second=second)
    elif random.random() < 0.3 and (synonyms := swapped(pair, contrast=False)):
        yield replace(pair, first=synonyms[0], second=synonyms[1])
    else:
        yield pair


def family_pairs(topics: Topics) -> Iterator[Pair]:
    names = [subject_name(family) for family in topics.families]
    pool = sorted(set(filter(None, names)))
    # A family with more states has more to teach, and is drawn from more often.
    turns = [
        n for n, f in enumerate(topics.families) for _ in range(max(len(f["states"]) // 2 - 1, 1))
    ]
    for number in turns:
        family, name = topics.families[number], names[number]
        nearby = random.sample(topics.other_topics(number, 40), 4)
        strangers = [random.choice(other.statements) for other in nearby]
        for pair in (*statement_pairs(family, strangers, pool), *question_pairs(family, strangers)):
            yield from varied(pair, name, pool)


def namesake_pairs(topics: Topics) -> Iterator[Pair]:
    """Different attributes of one subject, made by giving another family this one's name."""
    names = {family: name for family in topics.families if (name := subject_name(family))}
    for number, family in enumerate(topics.families):
        if family not in names:
            continue
        others = [other for other in topics.other_topics(number, 250) if other in names]
        for other in random.sample(others, min(len(others), 6)):
            ours = [text for text in family["states"] + family["same"] if names[family] in text]
            theirs = [
                text for text in other["states"] + other["changes"][:1] if names[other] in text
            ]
            for own, text in some(1, ours, theirs):
                moved = text.replace(names[other], names[family])
                yield Pair("namesake", own, moved, (BESIDE,), same_slot=False)
                if random.random() < 0.3:
                    yield Pair("ask namesake", random.choice(family["asks"]), moved, answers=False)


def with_fillers(pair: Pair) -> Pair:
    """Words that only keep talk going, and are easily taken for a cue of change."""

    def padded(text: str) -> str:
        if random.random() < 0.12:
            text = f"{random.choice(OPENERS)} {text}"
        return f"{text.rstrip('.')}{random.choice(CLOSERS)}" if random.random() < 0.08 else text

    first = padded(pair.first) if pair.answers is None else pair.first
    return replace(pair, first=first, second=padded(pair.second))


def dialogue_pairs(dialogues: list[dict]) -> Iterator[Pair]:
    for turn in dialogues:
        said = f"{turn['speaker']}: {turn['text']}"
        yield Pair("turn", random.choice(turn["asks"]), said, answers=True)
        if random.random() < 0.7:
            yield Pair("not in turn", random.choice(turn["unanswered"]), said, answers=False)


def remark_pairs(remarks: Remarks) -> Iterator[Pair]:
    """Most of what people say repeats, ends and answers nothing, however close it sounds."""
    for remark, near_remarks, near_facts, near_questions in remarks:
        other = random.choice(near_remarks if random.random() < 0.65 else near_facts)
        earlier, later = random.sample([remark, other], 2)
        yield Pair("remark", earlier, later, (BESIDE,))
        if random.random() < 0.3:
            yield Pair("ask remark", random.choice(near_questions), remark, answers=False)


def chain_pairs(chains: list[dict]) -> Iterator[Pair]:
    """A chain answers only if it is whole, and ends on the answer."""
    for chain in chains:
        bridge, answer, (other_bridge, other_answer) = (
            chain[part] for part in ("bridge", "answer", "decoy")
        )
        broken = [
            f"{bridge} {chain['aside']}",
            f"{other_bridge} {other_answer}",
            f"{bridge} {other_answer}",
            f"{other_bridge} {answer}",
            f"{answer} {bridge}",
            other_answer,
        ]
        for question in [*chain["asks"], chain["asks"][0]]:
            yield Pair("chain", question, f"{bridge} {answer}", answers=True)
        for text in [bridge, *random.sample(broken, 3)]:
            yield Pair("broken chain", random.choice(chain["asks"]), text, answers=False)
        earlier, later = random.sample([bridge, answer, chain["aside"]], 2)
        yield Pair("chain beside", earlier, later, (BESIDE,), same_slot=False)


def carelessly(text: str) -> str:
    """Sometimes the text as people type it: lower case, with no final mark, apostrophes or "I"."""
    chance = random.random()
    if chance < 0.12:
        text = text.lower()
    if chance < 0.04:
        text = text.replace("'", "")
    if chance < 0.08 or chance > 0.92:
        text = text.rstrip(".?!") or text
    if 0.5 < chance < 0.58:  # As the second clause of "I live here and work there" is stored.
        text = text.removeprefix("I ")
    return text
