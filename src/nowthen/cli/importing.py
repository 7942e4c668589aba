"""The command that imports files."""

import glob
import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

import nowthen
from nowthen import settings
from nowthen.cli import options, output
from nowthen.cli.options import JsonOption, ScopeOption, StoreOption
from nowthen.errors import InputError

if TYPE_CHECKING:
    from nowthen.importers import Report
    from nowthen.importers.importing import Progress

app = options.commands()

BRAINS_SHOWN = 5
Brain = Annotated[
    str | None,
    typer.Option(
        envvar="NOWTHEN_BRAIN",
        help="Whose memory. From a file of several brains or users, it takes only this one's.",
    ),
]
Order = Annotated[
    bool | None,
    typer.Option("--day-first/--month-first", help="How to read a date such as 03/04/2026."),
]


@app.command("import")
def import_(
    paths: Annotated[list[str], typer.Argument(help="Files, folders and ZIP archives.")],
    at: Annotated[str | None, typer.Option(help="The date of documents and undated items.")] = None,
    scope: ScopeOption = None,
    day_first: Order = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Only count; write nothing.")] = False,
    store: StoreOption = None,
    brain: Brain = None,
    as_json: JsonOption = False,
) -> None:
    """Import exports of ChatGPT, Claude, mem0 and nowthen, Claude Code transcripts, MCP memory
    files, Markdown, text, CSV and JSON Lines. Run it again to resume: nothing is added twice."""
    from nowthen.importers import import_files

    with _opened(store, dry_run=dry_run) as opened, _watching(as_json=as_json) as progress:
        report = import_files(
            opened,
            _expanded(paths) if sys.platform == "win32" else paths,
            brain=brain,
            scope=scope,
            at=at,
            day_first=day_first,
            dry_run=dry_run,
            progress=progress,
        )
    if not (report.files or report.imported):
        raise InputError("There is no file of a known format there. Nothing was imported.")
    if set(report.skipped) == {"unreadable"} and not report.imported:
        raise InputError("No item could be read. Nothing was imported.")


def _expanded(paths: list[str]) -> list[str]:
    """The shells of Windows leave wildcards to the program."""
    found: list[str] = []
    for path in paths:
        matches = [] if os.path.lexists(path) else glob.glob(path)  # noqa: PTH207
        found += sorted(matches) or [path]
    return found


@contextmanager
def _opened(store: str | None, *, dry_run: bool) -> Iterator["nowthen.Store"]:
    """A dry run does not create the store."""
    where = settings.default_store() if store is None else store
    with tempfile.TemporaryDirectory() as folder:
        if dry_run and "://" not in where and not os.path.lexists(Path(where).expanduser()):
            where = str(Path(folder, "empty.db"))
        with nowthen.open(where) as opened:
            yield opened


@contextmanager
def _watching(*, as_json: bool) -> Iterator["Progress"]:
    """Shows a bar on a terminal, and then what landed, even after an error or Ctrl-C."""
    from rich import progress
    from rich.console import Console

    columns = progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeRemainingColumn()
    bar = progress.Progress(
        *columns,
        "{task.description}",
        console=Console(stderr=True),
        transient=True,
        disable=not sys.stderr.isatty(),
    )
    task, latest = bar.add_task("", total=1), None

    def advance(report: "Report", share: float) -> None:
        nonlocal latest
        latest = report
        bar.update(task, completed=share, description=f"{report.imported:,} items")

    try:
        with bar:
            yield advance
    finally:
        if latest:
            (output.show_json if as_json else _show)(latest)


def _show(report: "Report") -> None:
    counts = [counted(report.imported, "item", "items")]
    if report.conversations:
        counts.append(f"in {counted(report.conversations, 'conversation', 'conversations')}")
    counts.append(f"from {counted(report.files, 'file', 'files')}")
    if report.brains:
        more = len(report.brains) - BRAINS_SHOWN
        names = ", ".join(report.brains[:BRAINS_SHOWN]) + (f" and {more:,} more" * (more > 0))
        counts.append(f"into {names}")
    if report.dry_run:
        output.say(("dry run   ", "cyan"), f"would import {' '.join(counts)}")
    elif report.files or report.imported:
        memories = counted(report.memories, "new memory", "new memories")
        output.say(("imported  ", "green"), f"{' '.join(counts)}: {memories}")
    for reason, count in sorted(report.skipped.items(), key=lambda pair: -pair[1]):
        output.say(("skipped   ", "dim"), f"{count:,} · {reason}")
    for problem in report.problems:
        output.say(("problem   ", "red"), problem)
    for warning in report.warnings:
        output.say(("warning   ", "yellow"), warning)


def counted(count: int, one: str, many: str) -> str:
    return f"{count:,} {one if count == 1 else many}"
