"""The health command."""

from typing import TYPE_CHECKING

import typer

import nowthen
from nowthen.cli import UNKNOWN, options, output
from nowthen.cli.options import JsonOption, StoreOption

if TYPE_CHECKING:
    from nowthen.telemetry import Health, ToolHealth

app = options.commands()


@app.command()
def health(store: StoreOption = None, as_json: JsonOption = False) -> None:
    """Each tool's calls, errors and latency over 24 hours. Exits with 1 while an alert fires."""
    with nowthen.open(store) as opened:
        opened.telemetry.flush()  # So that running this from cron also retries the webhook.
        report = opened.telemetry.health()
    (output.show_json if as_json else _show)(report)
    if report.alerts:
        raise typer.Exit(UNKNOWN)


def _show(report: "Health") -> None:
    style = "bold red" if report.alerts else "bold green"
    output.say((report.status, style), ", over the last 24 hours")
    if not report.tools:
        output.say("No tool was called.")
    else:
        width = max(len(tool.tool) for tool in report.tools) + 2
        headings = "".join(
            f"{h:>11}" for h in ("calls", "success", "median ms", "p95 ms", "context")
        )
        output.say((f"\n{'tool':<{width}}{headings}", "bold"))
        for tool in report.tools:
            _show_tool(tool, width)
    for alert in report.alerts:
        since = f" Since {alert.at:%Y-%m-%d %H:%M} UTC."
        output.say((alert.text + since, "red" if alert.severity == "page" else "yellow"))
    if report.dropped:
        output.say((f"{report.dropped:,} events were dropped, and are not counted.", "yellow"))


def _show_tool(tool: "ToolHealth", width: int) -> None:
    output.say(
        f"{tool.tool:<{width}}{tool.calls:>11,}{tool.success_rate:>11.1%}",
        f"{tool.median_ms:>11,.1f}{tool.p95_ms:>11,.1f}{tool.mean_context_size:>11,.0f}",
    )
    if tool.errors:
        counts = ", ".join(f"{count:,} {name}" for name, count in tool.errors.items())
        output.say((f"  {counts}; last: {tool.last_error}", "dim"))
