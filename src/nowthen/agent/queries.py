"""Works out, with no LLM, what to ask the web, and what memory must supply first."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, takewhile

from nowthen.claims import Span
from nowthen.models.message import Analysis, message_model
from nowthen.reading import layout
from nowthen.reading.entities import extract
from nowthen.words import STOP_WORDS, first_person, terms

LONGEST_PHRASE, MOST_PHRASES, MOST_SENTENCES = 8, 48, 12
LONGEST_QUERY, LONGEST_VALUE = 300, 150
SHORT_ANSWER = 4  # Words in an answer such as "It's Leeds".
STAND_IN = "Denver"  # Any name: with it in the gap, a question should need no memory.
# A question that needs memory and names nothing of the user's depends on where they are.
HERE = "where I live"

_WORD = re.compile(r"\w+(?:['’.+#-]+\w+)*")
_OPENER = re.compile(r"my|our|the|that|where|(?!(?:what|how|who|it)\W)\w+['’]s", re.IGNORECASE)
_UNFINISHED = re.compile(r"(?:i|we|he|she|they)(?:['’]\w+)?|\w+['’]s", re.IGNORECASE)
_AFTER_THE_NOUN = STOP_WORDS | {"near", "round", "around", "right"}


@dataclass(frozen=True, slots=True)
class Gap:
    """The words in a question that only memory can put a name to, such as "my car"."""

    sentence: str
    span: Span | None

    @property
    def phrase(self) -> str:
        return self.sentence[slice(*self.span)] if self.span else HERE

    @property
    def question(self) -> str:
        first, rest = self.phrase.split(maxsplit=1)
        if first.lower() != "where":
            return f"What is {self.phrase}?"
        return f"Where do {rest}?" if rest.lower().startswith(("i ", "we ")) else f"Where {rest}?"

    def replaced(self, words: str) -> str:
        if self.span is None:
            return f"{self.sentence} {words}"
        return f"{self.sentence[: self.span[0]]}{words}{self.sentence[self.span[1] :]}"

    def filled(self, value: str) -> str:
        """The phrase's noun stays, since "my nearest airport" may be filled with a town."""
        opening = takewhile(lambda w: w.lower() not in _AFTER_THE_NOUN, self.phrase.split()[1:])
        noun = [w for w in opening if w.isalpha() and w.islower()][-1:]
        new = [word for word in noun if not set(terms(word)) <= set(terms(value))]
        return self.replaced(" ".join([value[:LONGEST_VALUE], *new]))[:LONGEST_QUERY]


def _sentences(text: str) -> list[Analysis]:
    spans = layout.sentences(text, (0, len(text)))[-MOST_SENTENCES:]
    return message_model().analyse([text[slice(*span)] for span in spans])


def web_query(text: str) -> str:
    """The sentence that asks, with the others' names if it has none. The rest stays private."""
    sentences = _sentences(text)
    asking = max(sentences, key=lambda sentence: sentence.chance("web", "recall_web"))
    others = [] if extract(asking)[0] else sentences
    names = (e.name for other in others for e in extract(other)[0] if e.type != "person")
    return " ".join([asking.text, *dict.fromkeys(names)])[:LONGEST_QUERY]


def find_gap(text: str) -> Gap:
    """The phrase that is most a question for memory, and leaves most a question for the web."""
    sentence = max(_sentences(text), key=lambda sentence: sentence.chance("recall_web")).text
    gaps = [Gap(sentence, span) for span in islice(_phrases(sentence), MOST_PHRASES)]
    if not gaps:
        return Gap(sentence, None)
    inner = message_model().analyse([gap.question for gap in gaps])
    outer = message_model().analyse([gap.replaced(STAND_IN) for gap in gaps])
    scores = [a.chance("recall") * b.chance("web") for a, b in zip(inner, outer, strict=True)]
    return gaps[scores.index(max(scores))]


def _phrases(sentence: str) -> Iterator[Span]:
    """Runs of words within a clause that open like a noun phrase, and are tied to someone."""
    for first in _WORD.finditer(sentence):
        if not _OPENER.fullmatch(first[0]):
            continue
        words = _rest_of_clause(sentence, first.end())
        for place, last in enumerate(words[:LONGEST_PHRASE]):
            after = [word[0].lower() for word in words[place + 1 :]]
            dangles = _UNFINISHED.fullmatch(last[0]) or last[0].lower() in STOP_WORDS - {"me", "us"}
            strands = all(word in STOP_WORDS for word in after)
            if not (after and (dangles or strands)) and _tied(sentence[first.start() : last.end()]):
                yield first.start(), last.end()


def _rest_of_clause(sentence: str, start: int) -> list[re.Match[str]]:
    words = []
    for word in _WORD.finditer(sentence, start):
        between = sentence[start : word.start()]
        if not between.isspace():
            break
        words.append(word)
        start = word.end()
    return words


def _tied(phrase: str) -> bool:
    """To the speaker or to a name: "the weather" is nothing that memory could identify."""
    ours = re.search(r"\b(?:we|our|us)\b|\w['’]s\b", phrase, re.IGNORECASE)
    return bool(first_person(phrase) or ours or not phrase[1:].islower())


def value_in(memory: str, phrase: str) -> str:
    """The names that a memory adds to the phrase, or all of its text if there are none."""
    entities, relations = extract(message_model().analyse([memory])[0])
    known = set(terms(phrase))
    new = [entity for entity in entities if not known >= set(terms(entity.name))]
    things = [entity for entity in new if entity.type != "person"] or new
    held = [entity for entity in things if any(r.object == entity.name for r in relations)]
    return " ".join(entity.name for entity in held or things) or memory.rstrip(".")


def bare_name(answer: str) -> str | None:
    """The name in an answer that is little else, such as "Leeds" or "it's a Volvo"."""
    if len(answer.split()) > SHORT_ANSWER or first_person(answer):
        return None
    framed = message_model().analyse([answer, f"I like {answer}"])
    names = (e.name for a in framed for e in extract(a)[0] if e.type != "preference")
    return next(names, None)
