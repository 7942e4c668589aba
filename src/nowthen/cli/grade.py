"""`nowthen grade`: run a suite, and rescore, compare or start one."""

import json
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress
from typer.core import TyperGroup

from nowthen.cli import FAILED, UNKNOWN
from nowthen.cli.options import JsonOption, commands
from nowthen.cli.output import say, show_json
from nowthen.errors import InputError
from nowthen.grader import comparing, loading, record, running
from nowthen.grader.judging.marks import FAULT_RATES
from nowthen.grader.report import Figure, Report, Result, score
from nowthen.grader.showing import junit, page, wording

BAR = 20
MOST_LISTED = 8
SIGNIFICANT = 0.05


class _RunByDefault(TyperGroup):
    """`grade SUITE` is short for `grade run SUITE`."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        named = not args or args[0] in (*self.commands, *ctx.help_option_names)
        return super().parse_args(ctx, args if named else ["run", *args])


app = commands()
grade = typer.Typer(cls=_RunByDefault, no_args_is_help=True)
app.add_typer(
    grade,
    name="grade",
    help="Score any memory system. `nowthen grade SUITE` is short for `nowthen grade run SUITE`.",
)

Html = Annotated[Path | None, typer.Option("--html", help="Write a report to open in a browser.")]
Junit = Annotated[Path | None, typer.Option("--junit", help="Write JUnit XML.")]
FailUnder = Annotated[
    float | None, typer.Option(min=0, max=1, help="Exit with 1 if the score is lower.")
]
Verbose = Annotated[bool, typer.Option("--verbose", "-v", help="Show every failure in full.")]


@grade.command()
def run(
    suite: Annotated[str, typer.Argument(help=f"A path, or {', '.join(loading.built_in())}.")],
    system: Annotated[
        str,
        typer.Option(help="nowthen, none, file, vector, mem0, langgraph, module:factory or a URL."),
    ] = "nowthen",
    options: Annotated[
        list[str] | None,
        typer.Option("--set", help="NAME=VALUE for the system. nowthen takes rerank=on and model."),
    ] = None,
    answer: Annotated[bool, typer.Option("--answer", help="Grade the agent's replies.")] = False,
    verdicts: Annotated[
        bool, typer.Option("--verdicts", help="On a long history, count `unknown` verdicts too.")
    ] = False,
    bury: Annotated[bool, typer.Option("--bury", help="Add 500 unrelated memories.")] = False,
    shuffle: Annotated[bool, typer.Option("--shuffle", help="Try other write orders.")] = False,
    runs: Annotated[int, typer.Option(min=1, help="Times to run each case.")] = 1,
    k: Annotated[int, typer.Option("--k", min=1, help="Items that evidence must be among.")] = 10,
    only: Annotated[list[str] | None, typer.Option(help="A case or group to run.")] = None,
    sample: Annotated[int | None, typer.Option(min=1, help="Run this many, evenly spread.")] = None,
    timeout: Annotated[
        float, typer.Option(min=0.001, max=86_400, help="Seconds for one call to the system.")
    ] = running.TIMEOUT,
    out: Annotated[Path | None, typer.Option(help="Save everything observed, as JSON.")] = None,
    resume: Annotated[bool, typer.Option("--resume", help="Carry on the run in --out.")] = False,
    html: Html = None,
    xml: Junit = None,
    fail_under: FailUnder = None,
    verbose: Verbose = False,
    as_json: JsonOption = False,
) -> None:
    """Run a suite against a system."""
    cases = loading.chosen(loading.load(suite), only or [], sample)
    _check_outputs(Path(suite), out, html, xml)
    switches = {"answer": answer, "verdicts": verdicts, "bury": bury, "shuffle": shuffle}
    settings = record.Settings(options=_pairs(options or []), runs=runs, k=k, **switches)
    with _progress() as progress:
        result = running.run(
            suite,
            cases,
            system,
            settings,
            timeout=timeout,
            out=out,
            resume=resume,
            progress=progress,
        )
    _finish(score(result), html, xml, fail_under, verbose=verbose, as_json=as_json)


@grade.command()
def rescore(
    file: Annotated[Path, typer.Argument(help="A file from --out.")],
    html: Html = None,
    xml: Junit = None,
    fail_under: FailUnder = None,
    verbose: Verbose = False,
    as_json: JsonOption = False,
) -> None:
    """Score a saved run again, with no system and no model."""
    _check_outputs(file, html, xml)
    _finish(score(record.read(file)), html, xml, fail_under, verbose=verbose, as_json=as_json)


@grade.command()
def compare(first: Path, second: Path, as_json: JsonOption = False) -> None:
    """Set two saved runs side by side, case by case."""
    reports = score(record.read(first)), score(record.read(second))
    found = comparing.compare(*reports)
    if as_json:
        changed = [{"id": a.id, "first": a.credit, "second": b.credit} for a, b in found.changed]
        show_json({**vars(found), "changed": changed})
        return
    for label, value, report in zip("AB", (found.first, found.second), reports, strict=True):
        say(f"{label}  {found.measure} ", (f"{value:.3f}", "bold"), f"  {wording.title(report)}")
        for warning in report.warnings:
            say((f"   {warning}", "yellow"))
    verdict = "unlikely to be chance" if found.p < SIGNIFICANT else "could be chance"
    gap = f"B - A = {found.second - found.first:+.3f} over {found.cases} cases"
    say(f"\n{gap}; paired permutation test, p = {found.p:.2g}: ", (verdict, "bold"), "\n")
    width = max((len(a.id) for a, _ in found.changed), default=0)
    for a, b in sorted(found.changed, key=lambda pair: pair[1].credit - pair[0].credit):
        better = b.credit > a.credit
        change = (f"{a.credit:.2f} → {b.credit:.2f}", "green" if better else "red")
        reason = f"A: {a.reason}" if better else f"B: {b.reason}"
        say(f"{a.id:<{width}}  ", change, (f"  {reason}", "dim"))


@grade.command()
def init(file: Annotated[Path, typer.Argument()] = Path("suite.yaml")) -> None:
    """Write a small suite to start from, and its schema for your editor."""
    if file.exists():
        raise InputError(f"{file} exists, and is unchanged. Give another name.")
    if file.suffix not in (".yaml", ".yml"):
        raise InputError(f"The suite is YAML, so {file} should end in .yaml.")
    record.write_whole(file, loading.SUITES.with_name("starter.yaml").read_text(encoding="utf-8"))
    record.write_whole(file.with_name("suite.schema.json"), json.dumps(loading.schema(), indent=2))
    say(f"Wrote {file} and its schema. Run it with: nowthen grade {file}")


@grade.command()
def schema() -> None:
    """Print the JSON Schema of a suite."""
    show_json(loading.schema())


def _pairs(options: list[str]) -> dict[str, str]:
    if malformed := [option for option in options if "=" not in option]:
        raise InputError(f"--set takes NAME=VALUE, not {malformed[0]!r}.")
    return dict(option.split("=", 1) for option in options)


def _check_outputs(source: Path, *outputs: Path | None) -> None:
    """Before the run, which may be long."""
    taken = {source.resolve()}
    for path in filter(None, outputs):
        if path.is_dir() or not path.parent.is_dir():
            raise InputError(f"{path} cannot be written. Give a file in a folder that exists.")
        if path.resolve() in taken:
            raise InputError(f"{path} is given twice, and would be overwritten. Use another name.")
        taken.add(path.resolve())


@contextmanager
def _progress() -> Iterator[running.Progress]:
    console = Console(stderr=True)
    columns = *Progress.get_default_columns(), MofNCompleteColumn()
    with Progress(
        *columns, console=console, transient=True, disable=not console.is_terminal
    ) as bar:
        task = bar.add_task("Grading", total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)


def _finish(
    report: Report,
    html: Path | None,
    xml: Path | None,
    fail_under: float | None,
    *,
    verbose: bool,
    as_json: bool,
) -> None:
    if html:
        record.write_whole(html, page.html(report))
    if xml:
        record.write_whole(xml, junit.xml(report))
    if as_json:
        fields = ("id", "group", "outcome", "credit", "stage", "reason")
        failures = [{name: getattr(result, name) for name in fields} for result in report.failures]
        more = {"order_changes": report.order_changes, "warnings": report.warnings}
        show_json({**report.totals(), "failures": failures, **more})
    else:
        _show(report, verbose)
    if report.outcomes["error"]:
        raise typer.Exit(FAILED)
    if fail_under is not None and report.score < fail_under:
        raise typer.Exit(UNKNOWN)


def _show(report: Report, verbose: bool) -> None:
    say((wording.title(report), "bold"))
    width = max(map(len, ["prompt characters", *report.groups, *report.metrics]))
    if report.groups:
        say((f"\n{'group':<{width}}  {'credit':<{BAR + 5}}  95%        cases", "dim"))
        for name, figure in report.groups.items():
            _show_figure(name.ljust(width), figure, "green")
        say((f"\n{'score':<{width}}  {'':<{BAR + 5}}  95%        cases", "dim"))
        for name, figure in report.metrics.items():
            _show_figure(name.ljust(width), figure, "red" if name in FAULT_RATES else "green")
        say((f"\n{'cost':<{width}}  {'median':>9}{'p95':>9}", "dim"))
        for name, median, p95 in wording.costs(report):
            say(f"{name:<{width}}  {median:>9,g}{p95:>9,g}")
        _show_failures(report, verbose)
    if report.record.settings.shuffle:
        changed = len(report.order_changes)
        say((f"\nanswers that changed with the order of writing: {changed}", "bold"))
        for change in report.order_changes:
            say("  ", change)
    say()
    for notice in wording.notices(report):
        say((notice, "yellow"))
    say((wording.headline(report), "bold"), f"  {wording.outcomes(report)}")


def _show_figure(name: str, figure: Figure, style: str) -> None:
    filled = round(figure.value * BAR)
    bar = ("█" * filled, style), ("·" * (BAR - filled), "dim")
    spread = f"  {figure.low:.2f}-{figure.high:.2f}  {figure.cases:>5}"
    say(f"{name}  {figure.value:.2f} ", *bar, (spread, "dim"))


def _show_failures(report: Report, verbose: bool) -> None:
    kinds = defaultdict(list)
    for result in report.failures:
        outcome = result.outcome
        kinds[f"{outcome} at {result.stage}" if result.stage else outcome].append(result)
    for kind, results in kinds.items():
        say((f"\n{kind}: {len(results)}", "bold red"))
        for result in results if verbose else results[:MOST_LISTED]:
            say(f"  {result.id}  ", (result.reason or "", "dim"))
            if verbose and result.stage:
                _show_stages(result)
        if not verbose and (rest := [result.id for result in results[MOST_LISTED:]]):
            ids = ", ".join(rest[: 4 * MOST_LISTED]) + ", …" * (len(rest) > 4 * MOST_LISTED)
            say((f"  and {len(rest)} more (-v shows all): {ids}", "dim"))


def _show_stages(result: Result) -> None:
    say(f"    {result.worst.asked}")
    for stage, heading, lines in wording.stages(result.worst.seen):
        say((f"    {heading}", "red" if stage == result.stage else "bold"))
        for line in lines or ["Nothing."]:
            say((f"      {line}", "dim"))
