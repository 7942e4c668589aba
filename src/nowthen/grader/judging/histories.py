"""Judges the questions about a long history: each by the share of its evidence in the first k."""

from collections.abc import Iterator

from nowthen.grader.cases import History, Query
from nowthen.grader.judging.marks import Fault, Mark
from nowthen.grader.judging.matching import declines, mentions_any
from nowthen.grader.protocol import Item
from nowthen.grader.record import Seen, Settings


def judge(case: History, seen: list[Seen], settings: Settings) -> Iterator[Mark]:
    conversations = {turn.source: turn.conversation for turn in case.turns}

    def labels(items: list[Item]) -> set[str | None]:
        """Evidence names a turn's source, or its whole conversation."""
        return {label for item in items for label in (item.source, conversations.get(item.source))}

    stored = seen[0].stored
    # A turn can be searchable and not listed as a memory, so one that ever came back is held.
    held = labels([*stored, *(item for one in seen if one.ranking for item in one.ranking.items)])
    for number, (query, one) in enumerate(zip(case.questions, seen, strict=True), 1):
        relevant = [item for item in stored if item.source in query.evidence]
        mark = Mark(
            id=f"{case.id}/{number}",
            group=query.group,
            asked=query.ask,
            seen=one.model_copy(update={"stored": relevant}),
            credit=None,
        )
        if query.evidence:
            found = labels(one.ranking.items[: settings.k] if one.ranking else [])
            _count_evidence(mark, set(query.evidence), found, held, settings.k)
        if settings.verdicts or settings.answer:
            _count_verdict(mark, query, one)
        yield mark


def _count_evidence(
    mark: Mark, evidence: set[str], found: set[str | None], held: set[str | None], k: int
) -> None:
    missing = {label for label in evidence if label not in found}
    mark.credit = 1 - len(missing) / len(evidence)
    mark.count(f"evidence recall at {k}", mark.credit)
    if lost := sorted(label for label in missing if label not in held):
        mark.fault = Fault("write", f"Nothing stored is from {', '.join(lost)}.", mark.credit)
    elif missing:
        reason = f"Not in the first {k}: {', '.join(sorted(missing))}."
        mark.fault = Fault("retrieval", reason, mark.credit)


def _count_verdict(mark: Mark, query: Query, seen: Seen) -> None:
    if seen.answer:
        abstained = declines(seen.answer.text)
    else:
        abstained = seen.retrieval is None or seen.retrieval.abstains
    mark.count("unknown when told" if query.evidence else "unknown when never told", abstained)
    if seen.answer and query.reply:
        mark.count("answer has the reference", mentions_any(seen.answer.text, query.reply))
