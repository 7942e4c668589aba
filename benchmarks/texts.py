"""Varied texts for the speed benchmarks, drawn from the training corpus with a fixed seed."""

import random
from itertools import count, islice

from training import corpus_files

SYLLABLES = "ba ke lo mi nu ra so ti ve wen dor fal gar hil jun mar nor pel quin tas".split()


def _distinct(texts: list[str], size: int) -> list[str]:
    """Past the corpus's size, texts come again under the name of an invented person or project."""
    chance = random.Random(0)
    pool = sorted(set(texts))
    chance.shuffle(pool)

    def name() -> str:
        return "".join(chance.choices(SYLLABLES, k=3)).capitalize()

    rounds = (f"{name()}: {text}" if lap else text for lap in count() for text in pool)
    return list(islice(rounds, size))


def facts(size: int) -> list[str]:
    families = corpus_files.families()
    return _distinct(
        [t for f in families for t in f["states"][:1] + f["beside"] + f["details"]], size
    )


def new_facts(size: int) -> list[str]:
    """None of these is among `facts`, and many replace one."""
    return _distinct([text for f in corpus_files.families() for text in f["changes"]], size)


def questions(size: int) -> list[str]:
    return _distinct([text for f in corpus_files.families() for text in f["asks"]], size)


def chat(size: int) -> list[dict[str, str]]:
    """A person's turns of every kind, each followed by a reply."""
    said = _distinct([text for _, text in corpus_files.messages()], size // 2)
    replies = _distinct([turn["text"] for turn in corpus_files.dialogues()], size // 2)
    return [
        {"text": text, "role": role, "conversation": f"chat {number // 10}"}
        for number, exchange in enumerate(zip(said, replies, strict=True))
        for role, text in zip(("user", "assistant"), exchange, strict=True)
    ]
