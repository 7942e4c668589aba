"""Regenerates the files in results/, and from them the tables in docs/results.md and README.md.

    python results/regenerate.py                            every system on every suite
    python results/regenerate.py --system nowthen --suite saves --suite saves-blind
    python results/regenerate.py --tables                   the tables alone, with no run

Public data is not in the repository. The suites that need it run when it is given by path.
"""

import argparse
import json
import re
import sys
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from nowthen import InputError, NowthenError
from nowthen.grader import loading, report, running
from nowthen.grader.cases import Case, Save
from nowthen.grader.record import Settings

ROOT = Path(__file__).resolve().parent.parent
PAGES = ("docs/results.md", "README.md")
BLOCK = re.compile(r"(<!-- results:([\w-]+) -->\n).*?(<!-- /results -->)", re.DOTALL)
SYSTEMS = ("nowthen", "mem0", "langgraph", "vector", "file", "none")
ONE_OFF = ("qa_", "weather_", "datetime_", "news_", "iot_", "audio_", "cooking_", "general_joke")
SAMPLE = 40  # Burying writes 500 notes for each case, so it runs on an even sample.
Totals = dict[str, Any]
Results = dict[str, dict[str, Totals]]  # By system, then by the name of the run.


@dataclass(frozen=True)
class Run:
    suite: str
    settings: Settings = field(default_factory=Settings)
    sample: int | None = None
    systems: tuple[str, ...] = SYSTEMS


OURS, SEARCHERS = ("nowthen",), ("nowthen", "vector")
RUNS = {
    "atlas-beacon": Run("atlas-beacon"),
    "timelines": Run("timelines"),
    "timelines-blind": Run("timelines-blind"),
    "timelines-answered": Run("timelines-blind", Settings(answer=True), systems=OURS),
    "timelines-sample": Run("timelines-blind", sample=SAMPLE, systems=SEARCHERS),
    "timelines-buried": Run("timelines-blind", Settings(bury=True), SAMPLE, SEARCHERS),
    "saves": Run("saves"),
    "saves-blind": Run("saves-blind"),
    "people": Run("people"),
    "actions": Run("actions", systems=OURS),
    "actions-blind": Run("actions-blind", systems=OURS),
    "entities": Run("entities", systems=OURS),
    "locomo": Run("locomo"),
    "locomo-rerank": Run("locomo", Settings(options={"rerank": "on"}), systems=OURS),
    "locomo-verdicts": Run("locomo", Settings(verdicts=True), systems=OURS),
}


def people(personas: Path, requests: Path) -> list[Case]:
    """Text that people wrote: self-descriptions to keep, and one-off requests not to."""
    try:
        selves = _json_lines(personas)[::20]
        asked = [row for row in _json_lines(requests) if row["intent"].startswith(ONE_OFF)][::10]
        return [
            Save(id=f"{group}-{number}", group=group, text=row["text"], save=group == "self")
            for group, rows in (("self", selves), ("request", asked))
            for number, row in enumerate(rows)
        ]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"The files for `people` cannot be read: {error!r}. See --help."
        ) from error


def _json_lines(path: Path) -> list[dict[str, str]]:
    return [json.loads(line) for line in path.read_text(encoding="utf-8").split("\n") if line]


def cases_of(run: Run, given: argparse.Namespace) -> list[Case] | None:
    if run.suite == "people":
        return given.personas and given.requests and people(given.personas, given.requests)
    if run.suite == "locomo":
        return given.locomo and loading.load(given.locomo)
    return loading.chosen(loading.load(run.suite), [], run.sample)


def measure(system: str, name: str, cases: list[Case]) -> None:
    run = RUNS[name]
    scored = report.score(running.run(run.suite, cases, system, run.settings))
    if errors := [result.reason for result in scored.results if result.outcome == "error"]:
        raise NowthenError(f"{len(errors)} cases ended in an error. The first: {errors[0]}")
    totals = scored.totals()
    del totals["costs"]  # Timings belong to the benchmarks, which control for load.
    kept = read_results()[system] | {name: totals}
    lines = (f"{json.dumps(key)}: {json.dumps(kept[key])}" for key in RUNS if key in kept)
    path = ROOT / "results" / f"{system}.json"
    path.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"{system} on {name}: {scored.measure} {scored.score:.3f}", flush=True)


def read_results() -> Results:
    paths = {system: ROOT / "results" / f"{system}.json" for system in SYSTEMS}
    return {s: json.loads(path.read_bytes()) if path.exists() else {} for s, path in paths.items()}


def _cell(results: Results, system: str, name: str, metric: str | None, *, spread: bool) -> str:
    if (totals := results[system].get(name)) is None:
        return "not run" if system in RUNS[name].systems else "n/a"
    metric = metric or totals["measure"]
    if (figure := (totals["groups"] | totals["metrics"]).get(metric)) is None:
        return "n/a"
    text = f"{figure['value']:.{3 if metric == 'unrelated retired' else 2}f}"
    return f"{text} ({figure['low']:.2f}–{figure['high']:.2f})" if spread else text


Row = tuple[str, str, str | None]  # Its label, its run, and a metric or group other than the score.


def _table(
    rows: list[Row], systems: tuple[str, ...] = SYSTEMS, *, spread: bool = False
) -> Callable[[Results], list[list[str]]]:
    return lambda results: [
        ["", *systems],
        *(
            [label, *(_cell(results, system, name, metric, spread=spread) for system in systems)]
            for label, name, metric in rows
        ),
    ]


def _each(name: str, metrics: str) -> list[Row]:
    return [(metric, name, metric) for metric in metrics.split(", ")]


def _scores(*names: str) -> list[Row]:
    return [(f"`{name}`", name, None) for name in names]


def _versions(results: Results) -> list[list[str]]:
    rows = [["System", "Run with"]]
    for system, runs in results.items():
        pairs = (pair for run in runs.values() for pair in (run["about"] | run["versions"]).items())
        facts = dict.fromkeys(map(" ".join, pairs))
        rows.append([system, ", ".join(facts) or "not run"])
    return rows


TABLES = {
    "headline": _table(
        [
            ("Right over time, 220 blind scenarios", "timelines-blind", None),
            ("What to save, F1, 300 blind messages", "saves-blind", None),
            ("What to save, F1, text that people wrote", "people", None),
            ("LoCoMo, evidence in the first ten", "locomo", None),
        ],
        SYSTEMS[:4],
    ),
    "scores": _table(
        _scores(
            "timelines-blind",
            "saves-blind",
            "people",
            "locomo",
            "timelines",
            "saves",
            "atlas-beacon",
        ),
        spread=True,
    ),
    "timeline-groups": _table(
        _each("timelines-blind", "update, project, late, retract, coexist, history, unknown, hop")
    ),
    "timeline-scores": _table(
        _each(
            "timelines-blind",
            "answer retrieved, updates, wrongly retired, unknown when never told, "
            "unknown when told, source",
        )
    ),
    "buried": _table(
        [
            ("Alone", "timelines-sample", None),
            ("Among 500 unrelated memories", "timelines-buried", None),
            ("Share of those retired", "timelines-buried", "unrelated retired"),
        ],
        SEARCHERS,
    ),
    "saves": _table(_each("saves-blind", "save F1, save precision, save recall, kind accuracy")),
    "locomo": _table(
        [
            ("Evidence recall at 10", "locomo", None),
            *_each("locomo", "category 1, category 2, category 3, category 4"),
            ("With `rerank=on`", "locomo-rerank", None),
            ("`unknown` on answerable questions", "locomo-verdicts", "unknown when told"),
            ("`unknown` on category 5", "locomo-verdicts", "unknown when never told"),
        ]
    ),
    "agent": _table(
        [
            *_scores("actions-blind"),
            *_each("actions-blind", "restraint, over-calls, missed calls"),
            *_scores("actions"),
            ("`timelines-blind` with `--answer`", "timelines-answered", None),
        ],
        OURS,
        spread=True,
    ),
    "entities": _table(_each("entities", "entity F1, relation F1"), OURS, spread=True),
    "versions": _versions,
}


def with_tables(page: str) -> str:
    results = read_results()

    def filled(block: re.Match[str]) -> str:
        head, *rows = TABLES[block[2]](results)
        lines = ("| " + " | ".join(row) + " |\n" for row in (head, ["---"] * len(head), *rows))
        return block[1] + "".join(lines) + block[3]

    return BLOCK.sub(filled, page)


def arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--system", action="append", choices=SYSTEMS)
    parser.add_argument("--suite", action="append", choices=RUNS)
    parser.add_argument("--tables", action="store_true", help="run nothing")
    parser.add_argument("--locomo", help="LoCoMo's file, or a folder of its conversations")
    parser.add_argument("--personas", type=Path, help="PersonaChat, as JSON Lines with text")
    parser.add_argument("--requests", type=Path, help="HWU64, as JSON Lines with text and intent")
    return parser.parse_args()


def main() -> int:
    given, missed = arguments(), 0
    for name in [] if given.tables else given.suite or RUNS:
        for system in (s for s in given.system or SYSTEMS if s in RUNS[name].systems):
            try:
                if not (cases := cases_of(RUNS[name], given)):
                    raise InputError("Its data was not given: see --help.")
                measure(system, name, cases)
            except NowthenError as error:
                print(f"{system} on {name} is unchanged. {error}", file=sys.stderr)
                missed += 1
    for path in (ROOT / page for page in PAGES):
        before = path.read_text(encoding="utf-8")
        if (after := with_tables(before)) != before:
            path.write_text(after, encoding="utf-8")
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
