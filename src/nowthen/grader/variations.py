"""Harder versions of a timeline: written in another order, or among unrelated memories."""

import random
from collections import defaultdict
from datetime import date, datetime, timedelta
from functools import cache
from itertools import groupby

from nowthen.grader.cases import Ask, Note, Step, Timeline
from nowthen.grader.loading import SUITES

OTHER_ORDERS = 3
UNRELATED = "unrelated"  # The source label of the memories that a timeline is buried among.
LEAD_IN = timedelta(days=90)


def other_orders(case: Timeline) -> list[Timeline]:
    """Reversed, then at random. Only a case whose writes are all dated has other orders."""
    if any(step.at is None for step in case.steps if not isinstance(step, Ask)):
        return []
    orders = [case.steps]
    for attempt in range(OTHER_ORDERS * 4):
        steps = _reordered(case.steps, random.Random(f"{case.id} {attempt}") if attempt else None)
        if steps not in orders:
            orders.append(steps)
    return [case.model_copy(update={"steps": steps}) for steps in orders[1 : OTHER_ORDERS + 1]]


def _reordered(steps: list[Step], chance: random.Random | None) -> list[Step]:
    """No write crosses a question. Writes of one moment keep their order, which is their time."""
    result: list[Step] = []
    for asking, stretch in groupby(steps, lambda step: isinstance(step, Ask)):
        by_moment = defaultdict(list)
        for step in stretch:
            by_moment[None if asking else step.at].append(step)
        blocks = list(by_moment.values())[::-1]
        if chance:
            chance.shuffle(blocks)
        result += [step for block in blocks for step in block]
    return result


@cache
def distractors() -> list[str]:
    return (SUITES / "distractors.txt").read_text(encoding="utf-8").splitlines()


def burial(case: Timeline) -> list[list[Note]]:
    """The unrelated notes to write before each step, up to the first question.

    Their dates run from before the scenario to that question, so either could retire the other.
    """
    steps = case.steps[: case.steps.index(case.asks[0]) + 1]
    days = [datetime.fromisoformat(step.at).date() for step in steps if step.at]
    texts = distractors()
    shares: list[list[Note]] = [[] for _ in steps]
    for number, text in enumerate(texts):
        note = Note(note=text, source=UNRELATED, at=_between(days, number / len(texts)))
        shares[number * len(steps) // len(texts)].append(note)
    return shares


def _between(days: list[date], share: float) -> str | None:
    if not days:
        return None
    start = min(days) - LEAD_IN
    return (start + (days[-1] - start) * share).isoformat()
