"""Text as search terms, and the few things that single words can tell."""

import re
import threading
import unicodedata
from collections.abc import Set

import Stemmer

BLANK = "█"  # Takes the place of each forgotten character, so that other spans stay where they are.

_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af"
_WORD = re.compile(rf"([{_UNSPACED}]+)|((?:[^\W_{_UNSPACED}]|[\u0900-\u0dff])+(?:\+\+|#(?!\w))?)")
_ACCENTS = re.compile("[\u0300-\u036f]")
_CLITICS = re.compile(r"(?<=\w)['’](?:s|m|d|t|re|ve|ll)\b")
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_UNACCENTED = str.maketrans({"đ": "d", "ł": "l", "ø": "o", "ı": "i", "æ": "ae", "œ": "oe"})
_LONGEST_TERM = 48
_FIRST_PERSON = re.compile(r"\b(?:i|im|ive|me|my|mine|myself)\b|^(?:the )?user\b", re.IGNORECASE)
STOP_WORDS = frozenset(
    """a about also am an and any are as at be been being but by can could did do does doing don
    for from had has have having he her hers him his how i if im in into is it its just me mine my
    of on or our ours she should so some than that the their theirs them then there these they
    this those to too us was we were what whats when where which who whom whose why will with
    would you your yours""".split()
)
_stemmers = threading.local()  # A stemmer keeps state between calls.


def stems(words: list[str]) -> list[str]:
    if not hasattr(_stemmers, "english"):
        _stemmers.english = Stemmer.Stemmer("english")
    stemmed: list[str] = _stemmers.english.stemWords(words)
    return stemmed


def fold(text: str) -> str:
    """Without case or accents."""
    if text.isascii():
        return text.lower()
    bare = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return unicodedata.normalize("NFC", bare).translate(_UNACCENTED)


def terms(text: str) -> list[str]:
    """Distinct stems. Scripts without spaces give each character and each pair of neighbours."""
    words, characters = [], []
    for unspaced, word in _WORD.findall(_CLITICS.sub("", fold(text))):
        if unspaced:
            characters += [*unspaced, *(unspaced[n : n + 2] for n in range(len(unspaced) - 1))]
        elif word not in STOP_WORDS:
            words.append(word.replace("+", "plus").replace("#", "sharp")[:_LONGEST_TERM])
    return list(dict.fromkeys(stems(words) + characters))


def specifics(text: str) -> set[str]:
    """The terms of names, numbers and code, which a true repeat cannot add."""
    found = re.findall(r"`[^`]+`|(?<!\S)\S*\d\S*|(?<=[\w,;] )[A-Z][\w-]+", text)
    return set(terms(" ".join(found)))


def overlap(one: Set[str], other: Set[str]) -> float:
    """The share of the shorter text's terms that the longer has too."""
    return len(one & other) / max(min(len(one), len(other)), 1)


def first_person(text: str) -> bool:
    return _FIRST_PERSON.search(text) is not None


def visible(text: str) -> str:
    return re.sub(f"{BLANK}+", "[forgotten]", text) if BLANK in text else text


def plain(text: str) -> str:
    """With control characters spelt out, so that they cannot act on a terminal."""
    return _CONTROL.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))
