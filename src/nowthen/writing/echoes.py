"""Finds the other places where a forgotten claim was said: replies, repeats and names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from math import ceil

from nowthen.claims import Claim, Span
from nowthen.reading import layout
from nowthen.storage import reads, schema
from nowthen.storage.ledger import AnyRow, Ledger
from nowthen.words import specifics, terms

REPEATS = 0.7  # A reply's sentence with this share of a claim's terms repeats the claim.
_WORD = re.compile(r"\w+")


@dataclass(frozen=True, slots=True)
class _Wording:
    terms: frozenset[str]
    private: frozenset[str]  # The names and numbers among them that no surviving claim has.

    def repeated_by(self, shared: frozenset[str]) -> bool:
        # A number alone gives nothing away: "3" is in a great many replies.
        named = any(len(shared) > 1 or not term.isdecimal() for term in shared & self.private)
        return named or len(shared) >= REPEATS * len(self.terms)


class Echoes:
    """Make it once the claims are buried, and before their entries are removed."""

    def __init__(self, ledger: Ledger, buried: set[int], doomed: set[int]) -> None:
        """`doomed` are the sources that go whole, and so need no look."""
        self._ledger, self._doomed = ledger, doomed
        self._postings = cache(lambda term: set(ledger.postings(term)) - buried)
        self._claimed = cache(lambda term: bool(reads.memory_ids(ledger, self._postings(term))))
        self._sentences = cache(_sentences)

    def of(
        self, claim: Claim, names: Sequence[str], *, by_name: bool
    ) -> Iterator[tuple[int, Span]]:
        """Each place, with the number of its source."""
        own = frozenset(terms(claim.text))
        telling = specifics(claim.text).union(*map(terms, names)) & own if by_name else set()
        wording = _Wording(own, frozenset(term for term in telling if not self._claimed(term)))
        [home] = self._ledger.select(schema.sources, "number", [claim.source])
        for source in self._suspects(wording, home):
            beside = source.conversation is not None and source.conversation == home.conversation
            if source.role != "user" and not source.note:
                spans = self._in_reply(source.text, wording)
            else:
                spans = self._in_own_words(source, wording, nearby=beside or source.id == home.id)
            yield from ((source.number, span) for span in spans)

    def _suspects(self, wording: _Wording, home: AnyRow) -> list[AnyRow]:
        lists = sorted(map(self._postings, wording.terms), key=len)
        needed = ceil(REPEATS * len(lists))
        # An entry in that many lists must be in one of the shortest, so long ones are never walked.
        rare: set[int] = set().union(*lists[: len(lists) - needed + 1])
        entries = {entry for entry in rare if sum(entry in held for held in lists) >= needed}
        entries.update(*map(self._postings, wording.private))
        found = {row.source for row in self._ledger.select(schema.entries, "number", entries)}
        return self._ledger.select(schema.sources, "number", (found | {home.number}) - self._doomed)

    def _in_reply(self, text: str, wording: _Wording) -> Iterator[Span]:
        for span, held in self._sentences(text):
            if wording.repeated_by(held & wording.terms):
                yield span

    def _in_own_words(self, source: AnyRow, wording: _Wording, *, nearby: bool) -> Iterator[Span]:
        """What people said loses less: an exact repeat, and nearby, the private names alone."""
        names = {term for term in wording.private if not term.isdecimal()} if nearby else set()
        for span, held in self._sentences(source.text):
            if held and held == wording.terms and not source.note:
                yield span
            elif held & names:
                words = _WORD.finditer(source.text, *span)
                yield from (word.span() for word in words if names.intersection(terms(word[0])))


def _sentences(text: str) -> list[tuple[Span, frozenset[str]]]:
    spans = layout.sentences(text, (0, len(text)))
    return [(span, frozenset(terms(text[slice(*span)]))) for span in spans]
