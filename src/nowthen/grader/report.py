"""Adds a record's marks up into scores, failures and warnings."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from statistics import mean, median
from typing import Any

from nowthen.grader import judging
from nowthen.grader.cases import Extraction, History, Save, Timeline
from nowthen.grader.judging.marks import STAGES, Mark, Tally
from nowthen.grader.record import Record, Seen, Trial
from nowthen.grader.running import planned
from nowthen.grader.statistics import interval, ratio, total

NOT_RUN = "It was not run."


@dataclass(frozen=True, slots=True)
class Figure:
    """A share, its 95% interval, and the number of cases behind it."""

    value: float
    low: float
    high: float
    cases: int


@dataclass(frozen=True, slots=True)
class Result:
    """One case over all runs. `outcome` is passed, failed, flaky, error or unsupported."""

    id: str
    group: str
    outcome: str
    credit: float
    stage: str | None
    reason: str | None
    marks: list[Mark] = field(repr=False)

    @property
    def worst(self) -> Mark:
        return _worst(self.marks)


@dataclass(frozen=True, kw_only=True)
class Report:
    """`score` is the metric named by `measure`, or 0 if the system can take none of the cases."""

    record: Record = field(repr=False)
    measure: str
    score: float
    runs: list[float]
    metrics: dict[str, Figure]
    groups: dict[str, Figure]
    results: list[Result] = field(repr=False)
    costs: dict[str, float]
    lacks: list[str]
    order_changes: list[str]
    warnings: list[str]

    @property
    def failures(self) -> list[Result]:
        return [result for result in self.results if result.outcome != "passed"]

    @property
    def outcomes(self) -> Counter[str]:
        return Counter(result.outcome for result in self.results)

    @property
    def stages(self) -> dict[str, int]:
        return {stage: sum(r.stage == stage for r in self.results) for stage in STAGES}

    def totals(self) -> dict[str, Any]:
        """Everything but the cases, as plain values."""
        record = self.record
        return {
            **record.model_dump(include={"format", "suite", "system", "about", "versions"}),
            "started": record.started,
            "settings": record.settings.model_dump(exclude_defaults=True),
            "measure": self.measure,
            "score": round(self.score, 4) if self.metrics else None,
            "runs": [round(score, 4) for score in self.runs],
            "metrics": {name: _plain(figure) for name, figure in self.metrics.items()},
            "groups": {name: _plain(figure) for name, figure in self.groups.items()},
            "outcomes": dict(self.outcomes),
            "stages": self.stages,
            "costs": self.costs,
            "lacks": self.lacks,
        }


def _plain(figure: Figure) -> dict[str, float]:
    shares = {"value": figure.value, "low": figure.low, "high": figure.high}
    return {name: round(share, 4) for name, share in shares.items()} | {"cases": figure.cases}


def score(record: Record) -> Report:
    runs = [list(_marks_of(record, run)) for run in range(record.settings.runs)]
    by_case = [list(marks) for marks in zip(*runs, strict=True)]
    results = [_result(marks) for marks in by_case if marks[0].credit is not None]
    graded = by_case if any(not mark.lacks for run in runs for mark in run) else []
    measure = _measure(record)
    metrics = _metrics(graded)
    if measure in metrics:
        metrics = {measure: metrics[measure], **metrics}
    groups = defaultdict(list)
    for result in results if graded else []:
        groups[result.group].append(tally(result.marks, "credit"))
    return Report(
        record=record,
        measure=measure,
        score=metrics[measure].value if measure in metrics else 0.0,
        runs=[ratio([tally(run, measure)]) for run in runs],
        metrics=metrics,
        groups={name: _figure(tallies) for name, tallies in sorted(groups.items())},
        results=results,
        costs=_costs(record.trials),
        lacks=_lacks(record),
        order_changes=list(_order_changes(record)),
        warnings=list(_warnings(record, results)),
    )


def tally(marks: Sequence[Mark], metric: str) -> Tally:
    return total(mark.tallies[metric] for mark in marks if metric in mark.tallies)


def _marks_of(record: Record, run: int) -> Iterator[Mark]:
    trials = {trial.key: trial for trial in record.trials}
    for case in record.cases:
        trial = trials.get((case.id, run, 0)) or Trial(case=case.id, error=NOT_RUN)
        yield from judging.judge(case, trial, record.settings)


def _measure(record: Record) -> str:
    cases = record.cases
    saves = [case.save for case in cases if isinstance(case, Save) and not case.reply]
    if len(saves) == len(cases) and any(saves):
        return "save F1"
    if all(isinstance(case, Extraction) for case in cases):
        return "entity F1"
    if all(isinstance(case, History) for case in cases):
        return f"evidence recall at {record.settings.k}"
    return "credit"


def _figure(tallies: list[Tally]) -> Figure:
    # Runs of one case are not independent, so the interval counts each case once.
    share, cases = ratio(tallies), sum(whole > 0 for _, whole in tallies)
    return Figure(share, *interval(share, cases), cases)


def _metrics(by_case: list[list[Mark]]) -> dict[str, Figure]:
    names = dict.fromkeys(name for marks in by_case for mark in marks for name in mark.tallies)
    tallies = {name: [tally(marks, name) for marks in by_case] for name in ("credit", *names)}
    return {name: _figure(found) for name, found in tallies.items() if total(found)[1]}


def _worst(marks: list[Mark]) -> Mark:
    return min(marks, key=lambda mark: (not mark.error, mark.credit))


def _result(marks: list[Mark]) -> Result:
    worst, credits = _worst(marks), [float(mark.credit or 0) for mark in marks]
    stage, reason = (worst.fault.stage, worst.fault.reason) if worst.fault else (None, None)
    if worst.error:
        outcome, reason = "error", worst.error
    elif worst.lacks:
        outcome, reason = "unsupported", f"The system has no {worst.lacks}."
    else:
        outcome = "passed" if min(credits) == 1 else "flaky" if max(credits) == 1 else "failed"
    return Result(worst.id, worst.group, outcome, mean(credits), stage, reason, marks)


def _costs(trials: list[Trial]) -> dict[str, float]:
    samples: dict[str, list[float]] = defaultdict(list)
    for trial in trials:
        for call, times in trial.milliseconds.items():
            samples[f"{call} ms"] += times
        for seen in trial.seen:
            if seen.retrieval and seen.retrieval.prompt is not None:
                samples["prompt characters"].append(len(seen.retrieval.prompt))
    costs = {}
    for name, values in samples.items():
        costs[f"{name}, median"] = round(median(values), 1)
        costs[f"{name}, p95"] = round(sorted(values)[len(values) * 95 // 100], 1)
    return costs


def _lacks(record: Record) -> list[str]:
    """The methods that the system lacks, and the fields that it never filled in."""
    seen = [one for trial in record.trials for one in trial.seen]
    retrievals = [one.retrieval for one in seen if one.retrieval]
    stored = [item for one in seen for item in one.stored]
    chances: dict[str, list[str | None]] = {
        "verdict": [retrieval.verdict for retrieval in retrievals if retrieval.items],
        "prompt": [retrieval.prompt for retrieval in retrievals],
    }
    if any(isinstance(case, Save) and case.kind for case in record.cases):
        chances["kinds"] = [item.kind for item in stored]
    if any(isinstance(c, Timeline) and any(ask.source for ask in c.asks) for c in record.cases):
        chances["sources"] = [item.source for item in stored]
    fields = [name for name, values in chances.items() if values and set(values) == {None}]
    return sorted({trial.lacks for trial in record.trials if trial.lacks}) + fields


def _gist(seen: Seen) -> str:
    if seen.retrieval is None or seen.retrieval.abstains:
        return "unknown"
    first = f'"{seen.retrieval.items[0].text}"'
    return f"{first} (conflict)" if seen.retrieval.verdict == "conflict" else first


def _order_changes(record: Record) -> Iterator[str]:
    trials = defaultdict(list)
    for trial in sorted(record.trials, key=lambda trial: trial.order):
        if trial.seen and trial.run == 0:
            trials[trial.case].append(trial)
    for case in record.cases:
        if isinstance(case, Timeline):
            for number, ask in enumerate(case.asks):
                gists = dict.fromkeys(_gist(trial.seen[number]) for trial in trials[case.id])
                if len(gists) > 1:
                    yield f"{case.id}: {ask.ask} {' or '.join(gists)}"


def _warnings(record: Record, results: list[Result]) -> Iterator[str]:
    finished = sum(trial.error is None for trial in record.trials)
    if unfinished := len(list(planned(record.cases, record.settings))) - finished:
        yield (
            f"{unfinished} trials ended in an error or were not run, and count as wrong. "
            "With --out FILE, --resume runs only those."
        )
    if results and all(result.outcome == "passed" for result in results):
        yield "Every case passed. A suite that scores 100% cannot show a gain: add harder cases."
    needless = [
        case.id
        for case in record.cases
        if isinstance(case, Timeline) and judging.without_memory(case, record.settings)[0].credit
    ]
    if needless:
        yield (
            f"The `none` baseline passes these cases with no memory at all: {', '.join(needless)}. "
            "Give each a question that was answered."
        )
