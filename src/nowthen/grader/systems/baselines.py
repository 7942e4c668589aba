"""What a memory has to beat: nothing at all, a file, and the nearest vectors."""

from collections.abc import Sequence

import numpy as np

from nowthen.grader.protocol import Item, Message, Question, Retrieval
from nowthen.models.embedder import LocalEmbedder


def verbatim(message: Message) -> Item:
    """The message as a system with no reader keeps it. Its speaker is part of the text."""
    text = f"{message.speaker}: {message.text}" if message.speaker else message.text
    return Item(text=text, source=message.source, at=message.at)


def _listed(items: list[Item]) -> Retrieval:
    lines = (f"- {item.text} [{', '.join(filter(None, (item.at, item.source)))}]" for item in items)
    return Retrieval(items=items, prompt="\n".join(lines))


class File:
    """Appends everything, and hands all of it to the model, the last written first."""

    def __init__(self) -> None:
        self._items: list[Item] = []

    def reset(self) -> None:
        self._items = []

    def write(self, messages: Sequence[Message]) -> None:
        self._items += map(verbatim, messages)

    def wait(self) -> None:
        pass

    def stored(self, at: str | None) -> list[Item]:
        return self._items

    def retrieve(self, question: Question) -> Retrieval:
        return _listed(self._items[::-1][: question.limit if question.ranking else None])


class NoMemory(File):
    def write(self, messages: Sequence[Message]) -> None:
        pass


class Vector(File):
    """Keeps everything, and retrieves the nearest by cosine."""

    def __init__(self) -> None:
        self._embedder = LocalEmbedder()
        self.reset()

    def describe(self) -> dict[str, str]:
        return {"embedder": self._embedder.name}

    def reset(self) -> None:
        super().reset()
        self._vectors: list[np.ndarray] = []

    def write(self, messages: Sequence[Message]) -> None:
        super().write(messages)
        self._vectors += list(self._embedder.embed([verbatim(m).text for m in messages]))

    def retrieve(self, question: Question) -> Retrieval:
        if not self._items:
            return _listed([])
        scores = np.array(self._vectors) @ self._embedder.embed([question.text])[0]
        best = np.argsort(-scores, kind="stable")[: question.limit]
        return _listed([self._items[number] for number in best])
