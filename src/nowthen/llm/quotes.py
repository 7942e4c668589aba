"""Finds an LLM's words in the text it read, whatever it did to case, spaces and quote marks."""

import re

from nowthen.claims import Span
from nowthen.reading import layout
from nowthen.words import terms

_MARKS = "'‘’\"“”"


def locate(quote: str, text: str) -> Span | None:
    """Widened to whole clauses, so that "I don't live in Leeds" cannot lose its "don't"."""
    found = _search(quote, text)
    if found is None:
        return None
    touched = [
        clause
        for block in layout.blocks(text)
        for sentence in layout.sentences(text, block.span)
        for clause in layout.clauses(text, sentence)
        if overlap(clause, found.span())
    ]
    return (touched[0][0], touched[-1][1]) if touched else None


def name_in(name: str | None, text: str, longest: int) -> str | None:
    """The name as the text spells it."""
    found = _search(name or "", text)
    return found[0] if found and len(found[0]) <= longest else None


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def _search(words: str, text: str) -> re.Match[str] | None:
    bare = words.strip(f" \n.,;:!?。{_MARKS}")
    if len(bare) > 2 * len(text) or not terms(bare):
        return None
    loose = (
        "".join(f"[{_MARKS}]" if mark in _MARKS else re.escape(mark) for mark in word)
        for word in bare.split()
    )
    return re.search(r"(?<![a-z\d])" + r"\s+".join(loose) + r"(?![a-z\d])", text, re.IGNORECASE)
