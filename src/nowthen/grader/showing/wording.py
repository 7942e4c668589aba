"""The lines that every form of a report shares."""

from collections.abc import Iterator

from nowthen.grader.protocol import Item
from nowthen.grader.record import Seen
from nowthen.grader.report import Report

_LACKS = {
    "answer": "`answer`, so replies and tool choice cannot be graded",
    "graph": "`graph`, so entities cannot be graded",
    "tool calls": "tool calls, so tool choice cannot be graded",
    "verdict": "verdict, so it says `unknown` only by retrieving nothing",
    "prompt": "prompt, so that stage is not graded",
    "kinds": "kinds, so their accuracy is not graded",
    "sources": "sources, so it fails the questions that check one",
}


def title(report: Report) -> str:
    record = report.record
    llm = record.about.get("llm")
    details = [
        *(["without an LLM" if llm == "none" else f"with {llm}"] if llm else []),
        *(f"{name}={value}" for name, value in record.settings.options.items() if value != llm),
        *["answers graded"] * record.settings.answer,
        *["buried"] * record.settings.bury,
    ]
    return f"{record.system} on {record.suite}" + (f" ({', '.join(details)})" if details else "")


def headline(report: Report) -> str:
    if report.measure not in report.metrics:
        return "Not scored: the system can take none of these cases."
    figure = report.metrics[report.measure]
    line = f"{report.measure} {figure.value:.3f} (95%: {figure.low:.2f} to {figure.high:.2f})"
    if len(report.runs) > 1:
        low, high = min(report.runs), max(report.runs)
        line += f", over {len(report.runs)} runs of {low:.3f} to {high:.3f}"
    return line


def outcomes(report: Report) -> str:
    order = ("passed", "failed", "flaky", "error", "unsupported")
    return ", ".join(f"{count} {name}" for name in order if (count := report.outcomes[name]))


def notices(report: Report) -> list[str]:
    lacks = [f"The system has no {_LACKS.get(name, name)}." for name in report.lacks]
    return [*lacks, *report.warnings]


def costs(report: Report) -> Iterator[tuple[str, float, float]]:
    """Each cost's name, median and 95th percentile."""
    for key, value in report.costs.items():
        name, _, statistic = key.partition(", ")
        if statistic == "median":
            yield name, value, report.costs[f"{name}, p95"]


def stages(seen: Seen) -> list[tuple[str, str, list[str]]]:
    """Each stage that was observed: its name, a heading, and what it held."""
    retrieval = seen.ranking or seen.retrieval
    found = [("write", "Stored", [_item(item) for item in seen.stored])]
    if seen.graph:
        entities = [f"{entity.name} ({entity.type})" for entity in seen.graph.entities]
        found.append(("write", "Graph", [*entities, *map(" > ".join, seen.graph.relations)]))
    if retrieval:
        heading = f"Retrieved ({retrieval.verdict})" if retrieval.verdict else "Retrieved"
        found.append(("retrieval", heading, [_item(item) for item in retrieval.items]))
    if seen.retrieval and seen.retrieval.prompt is not None:
        found.append(("prompt", "Sent to the model", seen.retrieval.prompt.splitlines()))
    if seen.answer:
        calls = [f"{call.name} {call.arguments}" for call in seen.answer.tool_calls or []]
        found.append(("answer", "Answer", [*calls, *seen.answer.text.splitlines()]))
    return found


def _item(item: Item) -> str:
    details = [None if item.current else "not current", item.at and item.at[:10], item.source]
    return f"{item.text} [{', '.join(filter(None, details))}]" if any(details) else item.text
