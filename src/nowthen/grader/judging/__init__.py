"""Pure: from a case and what was seen, to credit and blame. No system or model is called."""

from nowthen.grader.cases import Action, Case, Extraction, History, Save, Timeline
from nowthen.grader.judging import actions, extractions, histories, saves, timelines
from nowthen.grader.judging.marks import FAULT_RATES, Mark
from nowthen.grader.record import Seen, Settings, Trial


def judge(case: Case, trial: Trial, settings: Settings) -> list[Mark]:
    if trial.error is None and trial.lacks is None:
        marks = _marks(case, trial.seen, settings)
        if trial.unrelated:
            marks[0].count("unrelated retired", *trial.unrelated)
    else:
        marks = [_forfeited(mark, trial) for mark in without_memory(case, settings)]
        if isinstance(case, Save) and not case.save:
            marks[0].count_f1("save", right=0, extra=1, missed=0)
        elif isinstance(case, Save) and case.kind:
            marks[0].count("kind accuracy", 0)
    for mark in marks:
        if mark.credit is not None:
            mark.count("credit", mark.credit)
    return marks


def without_memory(case: Case, settings: Settings) -> list[Mark]:
    """The marks of the `none` baseline, which stores nothing and retrieves nothing."""
    count = len(case.asks) if isinstance(case, Timeline) else 1
    count = len(case.questions) if isinstance(case, History) else count
    return _marks(case, [Seen()] * count, settings)


def _marks(case: Case, seen: list[Seen], settings: Settings) -> list[Mark]:
    match case:
        case Timeline():
            return [timelines.judge(case, seen)]
        case Save():
            return [saves.judge(case, seen[0])]
        case Action():
            return [actions.judge(case, seen[0])]
        case Extraction():
            return [extractions.judge(case, seen[0])]
        case History():
            return list(histories.judge(case, seen, settings))


def _forfeited(mark: Mark, trial: Trial) -> Mark:
    """The worst result on every count: leaving the case out would let a crash raise a score."""
    mark.fault, mark.error, mark.lacks = None, trial.error, trial.lacks
    mark.credit = None if mark.credit is None else 0.0
    mark.tallies = {
        name: (whole * (name in FAULT_RATES), whole) for name, (_, whole) in mark.tallies.items()
    }
    return mark
