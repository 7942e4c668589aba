"""Scores whether each candidate answers the question. Being on its topic is not enough."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from nowthen.models.pair import pair_model
from nowthen.reading import dates, layout
from nowthen.reading.language import is_english
from nowthen.recall.candidates import Candidate
from nowthen.recall.question import Question
from nowthen.words import first_person, fold, terms

LONGEST_READ = 500  # Characters. Of a longer text, the part nearest the question is read.


@dataclass(frozen=True, slots=True)
class Answerer:
    question: Question
    owner: str  # The brain's name, which may be the name of the person who says "I".
    speakers: Sequence[str | None]

    def score(self, candidates: Sequence[Candidate]) -> None:
        english = is_english(self.question.text)
        readable = []
        for candidate in candidates:
            if self._someone_else(candidate):
                candidate.trace.dropped = f"{candidate.speaker} said it, of themselves"
            elif self._only_restates(candidate):
                candidate.trace.dropped = "it says no more than the question does"
            elif english and (
                candidate.claim.english if candidate.claim else is_english(candidate.text)
            ):
                readable.append(candidate)
            else:
                asked = set(terms(self.question.plain))
                asked = {term for term in asked if len(term) > 1} or asked
                shared = len(asked & candidate.terms) / max(len(asked), 1)
                candidate.chance = candidate.trace.scores["keywords"] = min(1.5 * shared, 0.9)
        for candidate, chance in zip(readable, self.chances([[c] for c in readable]), strict=True):
            # Reasons are seldom given, and a made-up one misleads, so it takes more to find one.
            candidate.chance = chance**2 if self.question.why else chance
            candidate.trace.scores["answers"] = candidate.chance

    def chances(self, groups: Sequence[Sequence[Candidate]]) -> list[float]:
        """The chance that each group of candidates, read together, answers."""
        pairs = [(self.question.plain, " ".join(map(self._worded, group))) for group in groups]
        return pair_model().answers(pairs, [max(c.closeness for c in group) for group in groups])

    def _is_owner(self, speaker: str | None) -> bool:
        alone = len(self.speakers) == 1
        return speaker is None or fold(speaker) in (fold(self.owner), "user", "me") or alone

    def _someone_else(self, candidate: Candidate) -> bool:
        """Another person's "I" does not answer a question about the owner's."""
        return (
            not self._is_owner(candidate.speaker)
            and first_person(self.question.plain)
            and first_person(candidate.text)
            and not self._names(candidate.speaker)
        )

    def _only_restates(self, candidate: Candidate) -> bool:
        """A reason takes words of its own, beyond the question's and a date."""
        text = candidate.text[:LONGEST_READ]
        if not self.question.why:
            return False
        for dated in reversed(dates.find(text, candidate.said_at)):
            text = text[: dated.span[0]] + text[dated.span[1] :]
        return set(terms(text)) <= set(terms(self.question.plain))

    def _names(self, name: str | None) -> bool:
        first_name = fold(name or "").split()[:1]
        return bool(first_name) and first_name[0] in re.findall(r"\w+", fold(self.question.plain))

    def _worded(self, candidate: Candidate) -> str:
        text = self._focused(candidate.text)
        speaker = candidate.speaker
        if speaker is None and first_person(text) and self._names(self.owner):
            speaker = self.owner.capitalize()
        if speaker is not None and any(map(self._names, (self.owner, *self.speakers))):
            text = f"{speaker}: {text}"
        return text

    def _focused(self, text: str) -> str:
        if len(text) <= LONGEST_READ:
            return text
        asked = set(terms(self.question.plain))
        groups = layout.packed(layout.sentences(text, (0, len(text))), LONGEST_READ)
        parts = (text[group[0][0] : group[-1][1]] for group in groups)
        return max(parts, key=lambda part: len(asked & set(terms(part))))
