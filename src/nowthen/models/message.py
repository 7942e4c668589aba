"""The message model: what a short text is, and what each of its words is part of."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nowthen.models import labels, tokens
from nowthen.models.encoder import Encoder, Floats, once, sigmoid, softmax, unit, vocabulary
from nowthen.models.hub import SENTENCE_BASE

WINDOW = 400  # Pieces. Readers pass at most a few sentences; this only guards the encoder.


@dataclass(frozen=True, slots=True)
class Analysis:
    """Probabilities for a text. The arrays from `claim_tags` on have a row for each offset."""

    text: str
    labels: dict[str, float]
    slot: Floats  # Near other texts about the same attribute, whatever its value.
    offsets: list[tuple[int, int]]
    claim_tags: Floats
    leans: Floats
    subject: Floats
    entity_tags: Floats
    states: Floats  # The first token's, then a row for each offset.

    @property
    def label(self) -> str:
        return max(self.labels, key=self.labels.__getitem__)

    def chance(self, *names: str) -> float:
        return sum(self.labels[name] for name in names)

    def within(self, start: int, end: int) -> list[int]:
        return [n for n, (first, last) in enumerate(self.offsets) if start < last and first < end]

    def words(self) -> list[list[int]]:
        """The rows of each word."""
        words: list[list[int]] = []
        for row, (start, _) in enumerate(self.offsets):
            if words and self.text[start - 1 : start + 1].isalnum():
                words[-1].append(row)
            else:
                words.append([row])
        return words

    def whole_words(self, first_row: int, last_row: int) -> tuple[int, int]:
        touched = [word for word in self.words() if word[0] <= last_row and first_row <= word[-1]]
        return self.offsets[touched[0][0]][0], self.offsets[touched[-1][-1]][1]


class MessageModel:
    def __init__(self) -> None:
        self._encoder = Encoder(SENTENCE_BASE, "message")
        self._label, self._token, self._slot = map(self._encoder.head, ("label", "token", "slot"))
        self._subject, self._object = map(self._encoder.head, ("subject", "object"))
        self._predicate = self._encoder.head("predicate")

    def analyse(self, texts: Sequence[str]) -> list[Analysis]:
        split = [vocabulary().split(text).first(WINDOW) for text in texts]
        encoded = self._encoder.states([tokens.single(pieces) for pieces in split])
        return [self._analysis(*parts) for parts in zip(texts, split, encoded, strict=True)]

    def _analysis(self, text: str, pieces: tokens.Pieces, states: Floats) -> Analysis:
        average, tags = states.mean(axis=0), self._token(states[1:-1])
        chances = softmax(self._label(np.concatenate([states[0], average])))
        return Analysis(
            text,
            dict(zip(labels.MESSAGE_LABELS, chances.tolist(), strict=True)),
            unit(self._slot(average)),
            pieces.offsets,
            softmax(tags[:, labels.CLAIM_TAGS]),
            sigmoid(tags[:, labels.LEANS]),
            sigmoid(tags[:, labels.SUBJECT]),
            softmax(tags[:, labels.ENTITY_TAGS]),
            states,
        )

    def relate(self, analysis: Analysis, spans: Sequence[tuple[int, int]]) -> Floats:
        """Chances of each predicate for [subject, object]: 0 is the speaker, then the spans."""
        words = analysis.states[1:]
        things = np.stack(
            [analysis.states[0], *(words[analysis.within(*s)].mean(0) for s in spans)]
        )
        left, right = self._subject(things)[:, None], self._object(things)[None]
        parts = [left * right, np.maximum(left + right, 0), np.maximum(left - right, 0)]
        return softmax(self._predicate(np.concatenate(parts, axis=-1)))


@once
def message_model() -> MessageModel:
    return MessageModel()
