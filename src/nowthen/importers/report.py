"""What an import did, and what it left out."""

from collections import Counter
from dataclasses import dataclass, field

MOST_LISTED = 50


@dataclass(kw_only=True)
class Report:
    """`imported` counts notes and turns, and `memories` the new memories that they gave.

    `skipped` counts by reason. `problems` names the first of the items that could not be read,
    and `refused` the files. In a dry run, `imported` is what would be, and `memories` is 0.
    """

    dry_run: bool = False
    files: int = 0
    imported: int = 0
    conversations: int = 0
    memories: int = 0
    brains: list[str] = field(default_factory=list)
    skipped: dict[str, int] = field(default_factory=Counter)
    problems: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    refused: list[str] = field(default_factory=list)


def note(lines: list[str], line: str) -> None:
    """A file with a million broken rows must not fill memory with its report."""
    if len(lines) < MOST_LISTED and line not in lines:
        lines.append(line)
