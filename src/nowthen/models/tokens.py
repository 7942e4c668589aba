"""Text to model input. Training imports this too, so both sides see the same thing.

The bases are uncased and see two texts only as one sequence. Marks give back what they would
struggle to work out: which words are capitalised, and which appear on both sides of a pair.
"""

from dataclasses import dataclass
from pathlib import Path

from tokenizers import Tokenizer

from nowthen.words import stems

SECOND_TEXT, SHARED_WORD, CAPITALISED, QUESTION_PAIR = 1, 2, 4, 8
MARK_BITS = 4
START, SEPARATOR = 101, 102


@dataclass(frozen=True, slots=True)
class Pieces:
    """The word pieces of one text. For each: its id, its place, and the stem of its word."""

    ids: list[int]
    offsets: list[tuple[int, int]]
    stems: list[str]
    capitals: list[int]

    def first(self, n: int) -> "Pieces":
        return Pieces(self.ids[:n], self.offsets[:n], self.stems[:n], self.capitals[:n])


@dataclass(frozen=True, slots=True)
class Input:
    ids: list[int]
    marks: list[int]


class Vocabulary:
    def __init__(self, path: Path) -> None:
        self._tokenizer = Tokenizer.from_file(str(path))
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        self._tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is only text.

    def ids(self, text: str) -> list[int]:
        ids: list[int] = self._tokenizer.encode(text, add_special_tokens=False).ids
        return ids

    def split(self, text: str) -> Pieces:
        encoding = self._tokenizer.encode(text, add_special_tokens=False)
        offsets, owners = encoding.offsets, encoding.word_ids
        words: dict[int | None, str] = {}
        for owner, (start, end) in zip(owners, offsets, strict=True):
            words[owner] = words.get(owner, "") + text[start:end]
        stemmed = dict(zip(words, stems([word.lower() for word in words.values()]), strict=True))
        return Pieces(
            encoding.ids,
            offsets,
            [stemmed[owner] for owner in owners],
            [CAPITALISED * words[owner][:1].isupper() for owner in owners],
        )


def single(pieces: Pieces) -> Input:
    return Input([START, *pieces.ids, SEPARATOR], [0, *pieces.capitals, 0])


def pair(first: Pieces, second: Pieces, *, question: bool) -> Input:
    task = QUESTION_PAIR * question
    shared = {stem for stem in set(first.stems) & set(second.stems) if stem.isalnum()}

    def marks(pieces: Pieces, side: int) -> list[int]:
        return [
            side | capital | SHARED_WORD * (stem in shared)
            for stem, capital in zip(pieces.stems, pieces.capitals, strict=True)
        ] + [side]

    return Input(
        [START, *first.ids, SEPARATOR, *second.ids, SEPARATOR],
        [task, *marks(first, task), *marks(second, task | SECOND_TEXT)],
    )
