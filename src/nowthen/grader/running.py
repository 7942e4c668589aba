"""Runs a suite, saving as it goes, so that a run that stops can carry on."""

import platform
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from pathlib import Path

from nowthen import __version__
from nowthen.errors import InputError
from nowthen.grader import record, systems
from nowthen.grader.cases import Case, Timeline
from nowthen.grader.driver import Driver
from nowthen.grader.observing import observe
from nowthen.grader.record import Record, Settings, Trial
from nowthen.grader.variations import other_orders

ERRORS_IN_A_ROW = 5  # By then a server is down or a quota is spent, and more calls only cost.
SECONDS_BETWEEN_SAVES = 5
TIMEOUT = 300.0  # Seconds for one call to the system.
Progress = Callable[[int, int], None]


def planned(cases: Sequence[Case], settings: Settings) -> Iterator[tuple[Case, int, int]]:
    """Each trial's case, run and order."""
    for run_number in range(settings.runs):
        yield from ((case, run_number, 0) for case in cases)
    for case in cases:
        if settings.shuffle and isinstance(case, Timeline):
            yield from ((other, 0, order) for order, other in enumerate(other_orders(case), 1))


def run(
    suite: str,
    cases: list[Case],
    system: str | systems.Factory,
    settings: Settings,
    *,
    timeout: float = TIMEOUT,
    out: Path | None = None,
    resume: bool = False,
    progress: Progress = lambda done, total: None,
) -> Record:
    if (settings.bury or settings.shuffle) and not any(isinstance(c, Timeline) for c in cases):
        raise InputError(
            "Only cases with steps can be buried or shuffled, and this suite has none."
        )
    if resume and out is None:
        raise InputError("To resume, give the file of the earlier run with --out.")
    with closing(Driver(systems.factory(system, settings.options), timeout)) as driver:
        result = Record(
            format=1,
            suite=suite,
            system=systems.name(system),
            about=driver.describe(),
            versions={"nowthen": __version__, "python": platform.python_version()},
            started=datetime.now(UTC).isoformat(timespec="seconds"),
            settings=settings,
            cases=cases,
            trials=[],
        )
        if resume and out and out.exists():
            result.trials.extend(_finished(record.read(out), result))
        _fill(result, driver, out, progress)
    return result


def _finished(earlier: Record, result: Record) -> list[Trial]:
    for part in ("system", "about", "settings", "cases"):
        if getattr(earlier, part) != getattr(result, part):
            raise InputError(
                f"The earlier run differs in its {part}, so it cannot be resumed. It is unchanged. "
                "Repeat its command, or give another --out."
            )
    return [trial for trial in earlier.trials if trial.error is None]


def _fill(result: Record, driver: Driver, out: Path | None, progress: Progress) -> None:
    plan = list(planned(result.cases, result.settings))
    done = {trial.key for trial in result.trials}
    errors, next_save = 0, 0.0
    try:
        for case, run_number, order in plan:
            progress(len(result.trials), len(plan))
            if (case.id, run_number, order) in done:
                continue
            if out and (started := time.monotonic()) >= next_save:
                result.save(out)
                # A long record is saved less often, so that saving stays a twentieth of the run.
                next_save = started + max(SECONDS_BETWEEN_SAVES, 20 * (time.monotonic() - started))
            trial = observe(case, driver, result.settings)
            result.trials.append(trial.model_copy(update={"run": run_number, "order": order}))
            errors = errors + 1 if trial.error else 0
            if errors == ERRORS_IN_A_ROW:
                break
    finally:
        if out:
            result.save(out)
