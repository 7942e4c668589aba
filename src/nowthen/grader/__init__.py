"""Scores any agent memory, and names the stage that failed."""

import os
from collections.abc import Mapping

from nowthen.errors import InputError
from nowthen.grader import loading, report, running, systems
from nowthen.grader.protocol import (
    Answer,
    Entity,
    Graph,
    Item,
    Message,
    Question,
    Retrieval,
    System,
    ToolCall,
)
from nowthen.grader.record import Settings
from nowthen.grader.report import Report

__all__ = [
    "Answer",
    "Entity",
    "Graph",
    "Item",
    "Message",
    "Question",
    "Report",
    "Retrieval",
    "System",
    "ToolCall",
    "grade",
]


def grade(
    suite: str | os.PathLike[str],
    system: str | systems.Factory = "nowthen",
    *,
    options: Mapping[str, str] | None = None,
    answer: bool = False,
    runs: int = 1,
    timeout: float = running.TIMEOUT,
) -> Report:
    """Run a suite, given by name or path.

    `system` is a built-in name, "package.module:factory", a URL, or the factory itself, which is
    called with `options` as keyword arguments.
    """
    if runs < 1 or timeout <= 0:
        raise InputError("runs and timeout must be above zero.")
    if not all(isinstance(value, str) for value in (options or {}).values()):
        raise InputError("The values of options are strings, as they are from --set.")
    name = os.fspath(suite)
    settings = Settings(options=dict(options or {}), answer=answer, runs=runs)
    return report.score(running.run(name, loading.load(name), system, settings, timeout=timeout))
