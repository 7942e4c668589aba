"""Writes brains to a file: whole as JSON Lines, or their memories as Markdown or CSV."""

import os
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TextIO, get_args

from nowthen import checking
from nowthen.brain import workings
from nowthen.errors import InputError
from nowthen.records import Memory
from nowthen.storage import listing, transfer, vectors
from nowthen.storage.transfer import Fields
from nowthen.store import Store, shared
from nowthen.transfer import choosing, readable
from nowthen.transfer import format as layout
from nowthen.transfer.targets import replacing

Format = Literal["jsonl", "markdown", "csv"]
_BY_SUFFIX: dict[str, Format] = {".md": "markdown", ".markdown": "markdown", ".csv": "csv"}


@dataclass(frozen=True, slots=True)
class Export:
    format: Format
    brains: list[str]
    memories: int


def export(
    store: Store,
    to: str | os.PathLike[str] | TextIO,
    *,
    brain: str | None = None,
    format: Format | None = None,
) -> Export:
    """Write one brain, or all of them, to a path or an open text file.

    The format follows the path's suffix, and is otherwise JSON Lines, the one that restores.
    """
    names = choosing.brains(store, brain)
    if format is not None:
        checking.one_of(format, "format", get_args(Format))
    if not isinstance(to, str | os.PathLike):
        return _write(store, names, format or "jsonl", to)
    target = Path(os.path.realpath(Path(to).expanduser()))
    _refuse_a_store(target)
    chosen = format or _BY_SUFFIX.get(Path(to).suffix.lower(), "jsonl")
    encoding = "utf-8-sig" if chosen == "csv" else "utf-8"  # Or Excel reads it as Windows-1252.
    with replacing(target) as partial, partial.open("w", encoding=encoding, newline="") as file:
        return _write(store, names, chosen, file)


def _refuse_a_store(target: Path) -> None:
    """A store in use is known by its -shm file: to open and close it would drop its locks."""
    main = Path(str(target).removesuffix("-wal").removesuffix("-shm"))
    with suppress(OSError):
        if Path(f"{main}-shm").exists() or (main.is_file() and _is_sqlite(main)):
            raise InputError(f"{target} is a database, and was left as it is. Give another name.")


def _is_sqlite(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(16) == b"SQLite format 3\0"


def _write(store: Store, names: list[str], format: Format, file: TextIO) -> Export:
    counts: Counter[str] = Counter()
    if format == "jsonl":
        file.writelines(layout.lines(_records(store, names, counts)))
    else:
        write = readable.as_csv if format == "csv" else readable.as_markdown
        write(file, _memories(store, names, counts))
    return Export(format, names, counts["memory"])


def _records(store: Store, names: list[str], counts: Counter[str]) -> Iterator[tuple[str, Fields]]:
    """Each brain is one snapshot."""
    database = shared(store).database
    with database.transaction() as connection:
        made_by = vectors.makers(connection)
    yield layout.NAME, {"embedder": made_by[vectors.SEARCH], "slots": made_by[vectors.SLOTS]}
    for name in names:
        with database.reading(name) as ledger:
            shared(store).check_vectors(ledger)
            numbering = {"next_source": ledger.next_source, "next_entry": ledger.next_entry}
            yield "brain", {"name": name, **numbering}
            for kind in transfer.TABLES:
                for page in transfer.pages(ledger, kind):
                    counts[kind] += len(page)
                    yield from ((kind, row) for row in page)


def _memories(store: Store, names: list[str], counts: Counter[str]) -> Iterator[tuple[str, Memory]]:
    """Current memories first, and each brain from one snapshot."""
    for name in names:
        with workings(store.brain(name)).viewing() as view:
            for status in readable.STATUSES:
                query, after = listing.selected(status, view.at), None
                while leads := listing.page(view.ledger, query, after, transfer.PAGE):
                    counts["memory"] += len(leads)
                    yield from ((name, memory) for memory in view.memories(leads))
                    after = leads[-1]
