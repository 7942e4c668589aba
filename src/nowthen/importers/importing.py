"""Takes each file from its format's reader to the store. One bad file does not stop the rest."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing, contextmanager

from nowthen import checking
from nowthen.brain import workings
from nowthen.errors import InputError
from nowthen.importers import files, formats, owners
from nowthen.importers.batching import IMPORTED_BEFORE, Batches
from nowthen.importers.files import File
from nowthen.importers.items import Found, Item, Notice, Options, Skipped, UnknownFormatError
from nowthen.importers.report import Report, note
from nowthen.reading import moments
from nowthen.reading.moments import When
from nowthen.store import Store, shared
from nowthen.transfer import restoring
from nowthen.transfer.format import starts_an_export

Location = str | os.PathLike[str]
Progress = Callable[[Report, float], object]


def import_files(
    store: Store,
    paths: Location | Iterable[Location],
    *,
    brain: str | None = None,
    scope: str | None = None,
    at: When | None = None,
    day_first: bool | None = None,
    dry_run: bool = False,
    progress: Progress | None = None,
) -> Report:
    """Import files, folders and ZIP archives. What was imported before is skipped.

    With no `brain`, a file of several brains or users gives each its own, and all else goes to
    the default brain. `at` dates documents, and items with no date. `progress` is called with the
    report so far and the share done. If a file is refused, the others are still imported, and
    then InputError is raised.
    """
    zone = shared(store).zone
    options = Options(
        now=shared(store).now(),
        zone=zone,
        brain=checking.optional_name(brain, "The brain's name"),
        scope=checking.optional_name(scope, "scope"),
        at=None if at is None else moments.start_of(at, zone, "at"),
        day_first=day_first,
    )
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    found = [file for path in given for file in files.under(path)]
    report = Report(dry_run=dry_run)
    _Import(store, options, report, progress).take_all(found, 0, 1)
    if report.refused:
        safe = "Nothing was imported."
        if report.imported and not dry_run:
            safe = f"Imported so far: {report.imported:,}. A second run skips those."
        raise InputError("\n".join([*report.refused, safe]))
    return report


class _Import:
    def __init__(
        self, store: Store, options: Options, report: Report, progress: Progress | None
    ) -> None:
        self._store, self._options, self._report = store, options, report
        self._progress = progress or (lambda *_: None)
        self._batches = Batches(store, options, report)

    def take_all(self, found: Sequence[File | Skipped], start: float, width: float) -> None:
        """These files are the share of the whole import from `start` to `start + width`."""
        total = sum(file.size for file in found if isinstance(file, File)) or 1
        for file in found:
            self._progress(self._report, start)
            if isinstance(file, Skipped):
                self._report.skipped[file.reason] += file.count
                continue
            own = width * file.size / total
            with self._refusing(file):
                self._take(file, start, own)
            self._batches.flush()
            start += own
        self._progress(self._report, start)

    @contextmanager
    def _refusing(self, file: File) -> Iterator[None]:
        try:
            yield
        except InputError as error:
            if isinstance(error, UnknownFormatError) and not file.named:
                self._report.skipped["files in no known format"] += 1
                note(self._report.warnings, f"{file.name} is in no known format.")
            else:
                note(self._report.refused, f"{file.name}: {error}")

    def _take(self, file: File, start: float, width: float) -> None:
        def advance() -> None:
            self._progress(self._report, start + width * file.position / (file.size or 1))

        if file.path and files.is_archive(file):
            with files.unpacked(file) as members:
                known = self._report.files + len(self._report.refused)
                self.take_all(members, start, width)
            if self._report.files + len(self._report.refused) == known:
                raise UnknownFormatError("The archive holds no file of a known format.")
            return
        head = formats.head_of(file)
        if starts_an_export(head):
            self._restore(file, advance)
        else:
            for where, found in formats.read(file, head, self._options):
                self._accept(f"{file.name}, {where}" if where else file.name, found)
                advance()
        self._report.files += 1

    def _accept(self, where: str, found: Found) -> None:
        if isinstance(found, Item):
            try:
                arguments = self._batches.checked(found)
            except InputError as error:
                self._unreadable(where, str(error).rstrip("."))
            else:
                self._batches.put(found, arguments)
        elif isinstance(found, Skipped):
            self._report.skipped[found.reason] += found.count
        elif isinstance(found, Notice):
            note(self._report.warnings, f"{where}: {found.text}")
        else:
            self._unreadable(where, found.why)

    def _unreadable(self, where: str, why: str) -> None:
        self._report.skipped["unreadable"] += 1
        note(self._report.problems, f"{where}: {why}.")

    def _restore(self, file: File, advance: Callable[[], None]) -> None:
        report = self._report
        if self._options.scope or self._options.at:
            raise InputError(
                "An export keeps its own scopes and dates. Leave out --scope and --at."
            )
        with closing(restoring.Staged()) as staged:
            with file.text() as text:
                staged.load(text, advance)
            chosen = owners.destinations(staged.parts, self._options.brain)
            brains = {owner: workings(self._store.brain(name)) for owner, name in chosen.items()}
            needed = {o for o in brains if restoring.is_needed(brains[o], staged, staged.parts[o])}
            for owner, part in staged.parts.items():
                if owner not in needed:
                    reason = IMPORTED_BEFORE if owner in chosen else owners.OTHERS
                    report.skipped[reason] += part.counts["source"]
                    continue
                if not report.dry_run:
                    restoring.restore(brains[owner], staged, part)
                    report.memories += part.counts["memory"]
                report.imported += part.counts["source"]
                report.brains.append(chosen[owner])
