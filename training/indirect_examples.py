"""Draws pairs in which a fact is only mentioned in passing, or a question leaves out its subject.

The sheets teach that each attribute has a sentence of its own, and that a question names whom it
is about. People are less tidy.
"""

import random
import re
from collections import Counter
from collections.abc import Iterator

from nowthen.words import first_person
from training.pair_examples import Pair
from training.sheet_examples import look_alike, siblings_of, statements

POSSESSIVES = {"he": "his", "she": "her", "it": "its"}
AUXILIARY = r"\b(does|did|is|was|has|can|will|should) "
FOLLOWED_UP = 0.5  # The share of a sheet's facts.


def mention_pairs(mentions: list[dict]) -> Iterator[Pair]:
    for mention in mentions:
        for question in mention["asks"]:
            yield Pair("mentioned", question, mention["text"], answers=True)
        for question in mention["unanswered"]:
            yield Pair("not mentioned", question, mention["text"], answers=False)


def pronoun_in(texts: list[str]) -> str:
    """The subject's, as far as the texts show it."""
    words = Counter(re.findall(r"\w+", " ".join(texts).lower()))
    uses = {pronoun: words[pronoun] + words[POSSESSIVES[pronoun]] for pronoun in ("he", "she")}
    return max(uses, key=uses.get) if any(uses.values()) else random.choice(list(POSSESSIVES))


def without_subject(question: str, subject: str, pronoun: str) -> str:
    name, owner = re.escape(subject), random.choice([POSSESSIVES[pronoun], "the"])
    question = re.sub(rf"\b{name}'s\b", owner, question, flags=re.IGNORECASE)
    question = re.sub(rf"{AUXILIARY}{name}\b", rf"\1 {pronoun}", question, flags=re.IGNORECASE)
    opening = random.choice(["And", "What about", "and", "How about"])
    shortened = re.sub(rf"^Wh\w+(?:'s| is| are) (?={owner} )", f"{opening} ", question)
    return random.choice([question, shortened])


def about_someone(question: str) -> str:
    pronoun = random.choice(["he", "she"])
    swaps = {
        "my": POSSESSIVES[pronoun],
        "do I": f"does {pronoun}",
        "am I": f"is {pronoun}",
        "I": pronoun,
    }
    for own, other in swaps.items():
        question = re.sub(rf"\b{own}\b", other, question)
    return question


def follow_up_pairs(sheets: list[dict]) -> Iterator[Pair]:
    """A question about "her" is answered for whoever is named, and never for the speaker."""
    for sheet in sheets:
        subject = sheet["subject"]
        pronoun = pronoun_in([text for fact in sheet["facts"] for text in statements(fact)])
        for fact in (fact for fact in sheet["facts"] if random.random() < FOLLOWED_UP):
            asked, text = random.choice(fact["asks"]), random.choice(statements(fact))
            if subject == "I":
                question = about_someone(asked)
                if question != asked and first_person(text) and random.random() < 0.5:
                    yield Pair("follow-up, of the speaker", question, text, answers=False)
            elif (question := without_subject(asked, subject, pronoun)) != asked:
                sibling = look_alike(question, siblings_of(fact, sheet))
                yield Pair("follow-up", question, text, answers=True)
                yield Pair("follow-up sibling", question, sibling, answers=False)
