"""Hands items to their brains a batch at a time, and counts what becomes of them."""

from nowthen import checking
from nowthen.brain import Brain, workings
from nowthen.importers.items import Item, Options, Record
from nowthen.importers.report import Report, note
from nowthen.settings import DEFAULT_BRAIN
from nowthen.storage import reads
from nowthen.store import Store, shared
from nowthen.writing.pipeline import ALREADY_WRITTEN, BATCH_CHARACTERS, BATCH_MESSAGES

IMPORTED_BEFORE = "imported before"


class Batches:
    def __init__(self, store: Store, options: Options, report: Report) -> None:
        self._store, self._options, self._report = store, options, report
        self._waiting: dict[str, Record] = {}  # By idempotency key.
        self._size = 0
        self._bound_for: tuple[str, bool] = DEFAULT_BRAIN, True  # A brain; and notes, or turns.
        self._conversation: str | None = None
        self._resumed: set[str] = set()

    def checked(self, item: Item) -> Record:
        """Raises InputError for an item that cannot be stored, which would spoil its batch."""
        arguments = item.arguments(self._options)
        checking.optional_name(item.brain, "The brain's name")
        checking.message(shared(self._store), arguments, note=item.note)
        return arguments

    def put(self, item: Item, arguments: Record) -> None:
        bound_for = item.brain or self._options.brain or DEFAULT_BRAIN, item.note
        overfull = max(len(self._waiting) / BATCH_MESSAGES, self._size / BATCH_CHARACTERS)
        # A reply is read with the turn before it, which may have asked not to be remembered.
        replies = not item.note and arguments["role"] != "user"
        if bound_for != self._bound_for or overfull >= (2 if replies else 1):
            self.flush()
        self._bound_for = bound_for
        if self._waiting.setdefault(arguments["idempotency_key"], arguments) is arguments:
            self._size += len(item.text) + len(str(arguments.get("metadata", "")))
        else:
            self._report.skipped[IMPORTED_BEFORE] += 1

    def flush(self) -> None:
        waiting, self._waiting, self._size = self._waiting, {}, 0
        if not waiting:
            return
        brain, notes = self._store.brain(self._bound_for[0]), self._bound_for[1]
        with workings(brain).viewing() as view:
            seen = reads.written_before(view.ledger, waiting)
        if seen:
            self._report.skipped[IMPORTED_BEFORE] += len(seen)
            self._resume(brain)
        fresh = [arguments for key, arguments in waiting.items() if key not in seen]
        if not self._report.dry_run:
            fresh = self._write(brain, fresh, notes=notes)
        for arguments in fresh:
            self._count(brain.name, arguments.get("conversation"))

    def _write(self, brain: Brain, batch: list[Record], *, notes: bool) -> list[Record]:
        """Gives those that were kept."""
        kept, report = [], self._report
        writes = (brain.remember_many if notes else brain.observe_many)(batch)
        for arguments, write in zip(batch, writes, strict=True):
            report.memories += len({c.memory.id for c in write.changes if c.action != "merged"})
            for warning in write.warnings:
                note(report.warnings, warning)
            if write.reason == ALREADY_WRITTEN:  # By another import, at this moment.
                report.skipped[IMPORTED_BEFORE] += 1
            elif write.source_id is None:
                report.skipped[f"not kept: {write.reason}"] += 1
            else:
                kept.append(arguments)
        return kept

    def _count(self, brain: str, conversation: str | None) -> None:
        self._report.imported += 1
        self._report.conversations += conversation not in (None, self._conversation)
        self._conversation = conversation
        if brain not in self._report.brains:
            self._report.brains.append(brain)

    def _resume(self, brain: Brain) -> None:
        """An earlier run may have stored sources that its LLM failed to read."""
        local = shared(self._store).reader == "local"
        if not (local or self._report.dry_run or brain.name in self._resumed):
            self._resumed.add(brain.name)
            for warning in self._store.reread(brain.name).warnings:
                note(self._report.warnings, warning)
