"""A report as one HTML file, with no scripts and nothing to fetch."""

from collections.abc import Iterable
from html import escape
from pathlib import Path

from nowthen.grader.judging.marks import FAULT_RATES
from nowthen.grader.report import Figure, Report, Result
from nowthen.grader.showing import wording

POLICY = "default-src 'none'; style-src 'unsafe-inline'"
OPENED = 5  # Failures that start unfolded.


def html(report: Report) -> str:
    record, title = report.record, escape(wording.title(report))
    about = {**record.versions, **record.about, "started": record.started}
    failures = [_failure(result, number < OPENED) for number, result in enumerate(report.failures)]
    return f"""<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="{POLICY}">
<title>{title}</title>
<style>{Path(__file__).with_name("page.css").read_text(encoding="utf-8")}</style>
<h1>{title}</h1>
<p class="headline">{escape(wording.headline(report))}</p>
<p>{wording.outcomes(report)}</p>
{"".join(f'<p class="notice">{escape(notice)}</p>' for notice in wording.notices(report))}
<div class="charts">
{_chart("Credit by group", (_share(name, figure) for name, figure in report.groups.items()))}
{_chart("Scores", (_share(n, f, n in FAULT_RATES) for n, f in report.metrics.items()))}
{_chart("Failures by the first stage at fault", _stages(report))}
{_chart("Costs", (_cost(*cost) for cost in wording.costs(report)))}
</div>
{_section("Answers that changed with the order of writing", _list(report.order_changes))}
{_section("Failures", "".join(failures))}
<footer>Lines on bars are 95% intervals. For red bars, less is better.<br>
{escape(" · ".join(f"{name} {value}" for name, value in about.items()))}</footer>
</html>
"""


def _section(heading: str, body: str) -> str:
    return body and f"<section><h2>{heading}</h2>{body}</section>"


def _chart(heading: str, rows: Iterable[str]) -> str:
    body = "".join(rows)
    return _section(heading, body and f"<table>{body}</table>")


def _list(lines: list[str]) -> str:
    return "<ul>" + "".join(f"<li>{escape(line)}</li>" for line in lines) + "</ul>" if lines else ""


def _row(name: str, middle: str, value: str, aside: str = "") -> str:
    cells = f'<td class="middle">{middle}</td><td>{value}</td><td class="aside">{aside}</td>'
    return f'<tr><th scope="row">{escape(name)}</th>{cells}</tr>'


def _bar(share: float, *, bad: bool, over: str = "") -> str:
    bar = f'<div class="bar{" bad" * bad}" style="width:{share:.1%}"></div>'
    return f'<div class="track">{bar}{over}</div>'


def _share(name: str, figure: Figure, bad: bool = False) -> str:
    span = f"left:{figure.low:.1%};width:{figure.high - figure.low:.1%}"
    hint = f"{figure.low:.2f} to {figure.high:.2f}"
    line = f'<div class="interval" style="{span}" title="{hint}"></div>'
    bar = _bar(figure.value, bad=bad, over=line)
    return _row(name, bar, f"{figure.value:.2f}", f"of {figure.cases}")


def _stages(report: Report) -> list[str]:
    most = max(report.stages.values())
    counts = report.stages.items() if most else ()
    return [_row(stage, _bar(count / most, bad=True), str(count)) for stage, count in counts]


def _cost(name: str, median: float, p95: float) -> str:
    return _row(name, "", f"median {median:,g}", f"p95 {p95:,g}")


def _failure(result: Result, opened: bool) -> str:
    mark = result.worst
    columns = "".join(
        f'<div class="stage{" blamed" * (stage == result.stage)}"><h3>{escape(heading)}</h3>'
        f"{_list(lines) or '<p>Nothing.</p>'}</div>"
        for stage, heading, lines in (wording.stages(mark.seen) if result.stage else [])
    )
    labels = dict.fromkeys(filter(None, (result.stage, result.outcome)))
    tags = "".join(f'<span class="tag">{label}</span>' for label in labels if label != "failed")
    return (
        f"<details{' open' * opened}><summary><b>{escape(result.id)}</b>{tags}"
        f"{escape(result.reason or '')}</summary><blockquote>{escape(mark.asked)}</blockquote>"
        f'<div class="stages">{columns}</div></details>'
    )
