"""Scores whole brains on the parts of the corpus that the adapters were not trained on.

    python -m benchmarks.held_out [--failures]

A sheet's facts share a subject and are written to look alike, so this is harder than most use.
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from itertools import count
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import nowthen
from training import corpus_files

START = datetime(2025, 1, 1, tzinfo=UTC)
Check = tuple[str, bool, str]  # The measure, whether it passed, and what happened.


class Listener:
    """A brain that is told one thing a day."""

    def __init__(self, brain: nowthen.Brain) -> None:
        self._brain, self._days = brain, count()

    def tell(self, text: str) -> set[str]:
        """The ids of the memories that hold the text."""
        write = self._brain.remember(text, at=START + timedelta(days=next(self._days)))
        return {change.memory.id for change in write.changes}

    def current(self) -> set[str]:
        return {memory.id for memory in self._brain.memories()}

    def ask(self, measure: str, question: str, answers: set[str] | None) -> Check:
        recall = self._brain.recall(question)
        first = recall.hits[0] if recall.status != "unknown" else None
        right = first is not None and first.memory_id in answers if answers else first is None
        return measure, right, f"{question} -> {first and first.text}"


def sheet_checks(listener: Listener, sheet: dict) -> Iterator[Check]:
    untold = sheet["facts"][2::3]
    told = [(fact, listener.tell(fact["says"][0])) for fact in sheet["facts"] if fact not in untold]
    for fact, ids in told:
        yield "a fact outlives its look-alikes", ids <= listener.current(), fact["says"][0]
        yield from (listener.ask("told: the first hit answers", q, ids) for q in fact["asks"])
    for fact in untold:
        yield from (listener.ask("never told: unknown", q, None) for q in fact["asks"])
    for number, (fact, ids) in enumerate(told):
        if not ids <= listener.current():
            continue
        if number % 3 == 0:
            later = fact["says"][1]
            yield "a rewording merges", listener.tell(later) == ids, f"{fact['says'][0]} / {later}"
            continue
        ends = "rivals" in fact
        later = fact["rivals"][number % 3 - 1] if ends else fact["joins"][0]
        listener.tell(later)
        measure = "a new value replaces" if ends else "a further value stands beside"
        yield measure, ends != (ids <= listener.current()), f"{fact['says'][0]} / {later}"


def chain_checks(listener: Listener, chain: dict) -> Iterator[Check]:
    for text in (*chain["decoy"], chain["bridge"]):
        listener.tell(text)
    listener.tell(chain["aside"])
    yield listener.ask("two hops, never told: unknown", chain["asks"][0], None)
    answer = listener.tell(chain["answer"])
    yield from (listener.ask("two hops: the first hit answers", q, answer) for q in chain["asks"])


def mention_checks(listener: Listener, mention: dict) -> Iterator[Check]:
    ids = listener.tell(mention["text"])
    yield from (listener.ask("in passing: found", q, ids) for q in mention["asks"])
    for question in mention["unanswered"]:
        yield listener.ask("in passing, never told: unknown", question, None)


def checks(store: nowthen.Store) -> Iterator[Check]:
    listeners = (Listener(store.brain(f"case {number}")) for number in count())
    for rows, checks_of in (
        (corpus_files.sheets(hard=True), sheet_checks),
        (corpus_files.chains(hard=True), chain_checks),
        (corpus_files.mentions(), mention_checks),
    ):
        for row in corpus_files.part(rows, held=True):
            yield from checks_of(next(listeners), row)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--failures", action="store_true", help="print each one")
    failures, results = parser.parse_args().failures, defaultdict(list)
    with TemporaryDirectory() as folder, nowthen.open(Path(folder) / "memory.db") as store:
        for measure, passed, what in checks(store):
            results[measure].append(passed)
            if failures and not passed:
                print(f"{measure}: {what}")
    for measure, passes in sorted(results.items()):
        print(f"{fmean(passes):.3f} of {len(passes):4}  {measure}")


if __name__ == "__main__":
    main()
