"""Sets two reports side by side, over the cases that they share."""

from dataclasses import dataclass

from nowthen.errors import InputError
from nowthen.grader.report import Report, Result, tally
from nowthen.grader.statistics import paired_p, ratio


@dataclass(frozen=True, kw_only=True)
class Comparison:
    measure: str
    cases: int
    first: float
    second: float
    p: float
    changed: list[tuple[Result, Result]]


def compare(first: Report, second: Report) -> Comparison:
    if first.measure != second.measure:
        raise InputError(f"One run measures {first.measure}, and the other {second.measure}.")
    cases = {case.id: case for case in first.record.cases}
    if edited := [case.id for case in second.record.cases if cases.get(case.id, case) != case]:
        raise InputError(f"The case {edited[0]} differs between the runs. Run both on one suite.")
    others = {result.id: result for result in second.results}
    pairs = [(result, others[result.id]) for result in first.results if result.id in others]
    if not pairs:
        raise InputError("The two runs have no case in common. Run both on one suite.")
    left, right = ([_per_run(pair[side], first.measure) for pair in pairs] for side in (0, 1))
    return Comparison(
        measure=first.measure,
        cases=len(pairs),
        first=ratio(left),
        second=ratio(right),
        p=paired_p(left, right),
        changed=[(a, b) for a, b in pairs if a.credit != b.credit],
    )


def _per_run(result: Result, measure: str) -> tuple[float, float]:
    part, whole = tally(result.marks, measure)
    return part / len(result.marks), whole / len(result.marks)
