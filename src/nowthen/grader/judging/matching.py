"""Finds expected words in text, without a model."""

import re
from collections.abc import Iterable
from datetime import datetime

from nowthen.grader.protocol import Item

_MONTHS = "jan feb mar apr may jun jul aug sep oct nov dec".split()
_CLAUSES = re.compile(r"[.!?](?=\s)|[;\n]|, (?=but|and|or|while|though)", re.IGNORECASE)
# These mark a whole clause as past, and the next ones only the words that follow them.
_PAST = re.compile(
    r"\b(was|were|used to|previous(ly)?|former(ly)?|earlier|old|past|until|no longer|anymore"
    r"|replaced|retracted|superseded|before(?=\s*(,|$|\d|th(at|en)\b)))\b",
    re.IGNORECASE,
)
_DISOWNS = re.compile(
    r"(\b(not|never|had|used|instead of|rather than|place of|replac\w+|supersedes"
    r"|(moved|switched|changed|migrated)( \w+)? from)|n't)\b.*",
    re.IGNORECASE,
)
_DECLINES = re.compile(
    r"\b(never|not|no|\w+n't|cannot)\b[^.!?\n]{0,40}?"
    r"\b(told|tell|know|say|said|mention\w*|record\w*|information|stored|memor\w+|find|shared)\b",
    re.IGNORECASE,
)


def _folded(text: str) -> str:
    return " ".join(text.replace("’", "'").split())


def mentions(text: str, words: str) -> bool:
    """From the start of a word, so that "npm test" is not found in "pnpm test"."""
    pattern = rf"(?<![^\W_]){re.escape(_folded(words))}"
    return re.search(pattern, _folded(text), re.IGNORECASE) is not None


def mentions_any(text: str, choices: Iterable[str]) -> bool:
    return any(mentions(text, words) for words in choices)


def holding(items: Iterable[Item], choices: list[str]) -> list[Item]:
    return [item for item in items if mentions_any(item.text, choices)]


def mentions_day(text: str, moment: str) -> bool:
    try:
        day = datetime.fromisoformat(moment).date()
    except ValueError:
        return mentions(text, moment)
    number, month = rf"0?{day.day}(st|nd|rd|th)?", rf"{_MONTHS[day.month - 1]}\w*\.?"
    forms = rf"{day:%Y[-/]%m[-/]%d}|\b{number} (of )?{month}|\b{month} {number}\b"
    return re.search(forms, text, re.IGNORECASE) is not None


def offers(answer: str, words: str) -> bool:
    """Whether a clause gives the words with no sign that they are past or denied."""
    clauses = _CLAUSES.split(answer.replace("’", "'"))
    present = (clause for clause in clauses if not _PAST.search(clause))
    return any(mentions(_DISOWNS.sub("", clause), words) for clause in present)


def declines(answer: str) -> bool:
    return _DECLINES.search(answer.replace("’", "'")) is not None
