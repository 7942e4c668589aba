"""The way of a message into a brain: read it, judge its claims, and commit it all at once."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from nowthen.claims import Claim, Entry, Judgement, Message, Reading
from nowthen.reading import local
from nowthen.reading.judging import Judge
from nowthen.records import Change, Write
from nowthen.storage import reads, writes
from nowthen.storage.ledger import NO_BRAIN, Ledger, OvertakenError
from nowthen.workings import Workings
from nowthen.writing import rereading
from nowthen.writing.neighbours import nearest
from nowthen.writing.placing import Placer
from nowthen.writing.reporting import changes_of

BATCH_MESSAGES, BATCH_CHARACTERS = 128, 100_000
# If other processes keep writing to the brain, go ahead with the judgements so far. Exact repeats
# and keys are settled inside the transaction, so the worst that can follow is a missed link.
FRESH_LOOKS = 4
ALREADY_WRITTEN = "it was written before, under the same idempotency key"


def write(workings: Workings, messages: Iterable[Message]) -> list[Write]:
    """Each batch is one transaction. An LLM reads its sources only after that has committed."""
    return [done for batch in _batches(messages) for done in _write_batch(workings, batch)]


def write_values(workings: Workings, messages: Iterable[Message]) -> None:
    """For a program's keyed data, which holds from when it is written, whatever dates it names."""
    for batch in _batches(messages):
        readings = read(workings, batch)
        for claim in (claim for reading in readings for claim in reading.claims):
            claim.valid_from = claim.attested_at = claim.said_at
        _commit(workings, readings)


def _batches(messages: Iterable[Message]) -> Iterator[list[Message]]:
    batch: list[Message] = []
    size = 0
    for message in messages:
        key = message.idempotency_key
        repeats = key is not None and any(other.idempotency_key == key for other in batch)
        if batch and (repeats or len(batch) == BATCH_MESSAGES or size > BATCH_CHARACTERS):
            yield batch
            batch, size = [], 0
        batch.append(message)
        size += len(message.text)
    if batch:
        yield batch


def _write_batch(workings: Workings, messages: Sequence[Message]) -> list[Write]:
    keys = [message.idempotency_key for message in messages if message.idempotency_key]
    seen: dict[str, str | None] = {}
    if keys:
        with workings.viewing() as view:
            seen = reads.written_before(view.ledger, keys)
    unseen = [message for message in messages if message.idempotency_key not in seen]
    readings = read(workings, unseen)
    written = _commit(workings, readings) if readings else []
    if written is None:
        return _write_batch(workings, messages)
    rest = iter(written)
    return [
        _written_before(workings, seen[key])
        if (key := message.idempotency_key) in seen and key
        else rereading.finish(workings, next(rest), message)
        for message in messages
    ]


def _written_before(workings: Workings, source_id: str | None) -> Write:
    """An import that is run again goes on with the sources that the LLM missed."""
    repeat = Write(source_id=source_id, reason=ALREADY_WRITTEN)
    return replace(repeat, warnings=rereading.finish(workings, repeat).warnings)


def read(workings: Workings, messages: Sequence[Message]) -> list[Reading]:
    """Everything that needs a model and does not depend on other memories."""

    def previous_turn(message: Message) -> str | None:
        if message.conversation is None:
            return None
        with workings.viewing() as view:
            return reads.last_turn(view.ledger, message.conversation)

    readings = local.read(messages, previous_turn)
    if not workings.shared.transcripts:
        for reading in readings:
            _keep_only_claims(reading)
    if entries := [entry for reading in readings for entry in reading.entries]:
        vectors = workings.shared.embed([entry.text for entry in entries])
        for entry, vector in zip(entries, vectors, strict=True):
            entry.vector = vector
    return readings


def _keep_only_claims(reading: Reading) -> None:
    reading.entries = [entry for entry in reading.entries if entry.claim]
    if reading.message.note:
        return
    quotes, start = [], 0
    for entry in reading.entries:
        quotes.append(reading.text[slice(*entry.span)])
        entry.span, entry.turn = (start, start + len(quotes[-1])), False
        start = entry.span[1] + len(" … ")
    reading.text = " … ".join(quotes)


def _commit(workings: Workings, readings: Sequence[Reading]) -> list[Write] | None:
    """None if another writer has used one of the idempotency keys meanwhile."""
    keys = [key for reading in readings if (key := reading.message.idempotency_key)]
    if not keys and not any(reading.entries for reading in readings):
        return [_report(reading, None, []) for reading in readings]
    judge, looks = Judge(), 0
    with workings.write_lock:
        while True:
            look, looks = _look(workings, readings, judge), looks + 1
            for reading in readings:
                rereading.mark(workings.shared, reading, look.judged)
            with suppress(OvertakenError), workings.writing() as ledger:
                repeated = reads.written_before(ledger, keys)
                recent = look.is_fresh(ledger) or looks >= FRESH_LOOKS
                if repeated or not (recent and look.is_usable(ledger)):
                    raise OvertakenError
                return _store(workings, ledger, readings, look.judged)
            if repeated:
                return None


@dataclass(frozen=True, slots=True)
class _Look:
    """Judgements, and the snapshot that they were made against, outside any write."""

    judged: dict[Claim, list[Judgement]]
    snapshot: Ledger | None = None

    def is_fresh(self, ledger: Ledger) -> bool:
        return self.snapshot is None or ledger.revision == self.snapshot.revision + 1

    def is_usable(self, ledger: Ledger) -> bool:
        """Forgetting or erasing may have taken away the claims that the judgements point at."""
        if (
            self.snapshot is None
            or self.snapshot.brain == NO_BRAIN
            or not any(self.judged.values())
        ):
            return True
        return ledger.still_has(self.snapshot)


def _look(workings: Workings, readings: Sequence[Reading], judge: Judge) -> _Look:
    entries = _open_to_judgement(readings)
    if not entries:
        return _Look({})
    with workings.searching() as (index, view):
        known = reads.values_of(view.ledger, entries)  # An exact repeat needs no judgement.
        novel = [entry for digest, entry in entries.items() if digest not in known]
        neighbours = nearest(index, view.ledger, novel)
    return _Look(judge.judge(neighbours), view.ledger)


def _open_to_judgement(readings: Sequence[Reading]) -> dict[str, Entry]:
    """The first entry with each digest. Keys and edits say for themselves what they end."""
    entries: dict[str, Entry] = {}
    for place, reading in enumerate(readings):
        for entry in reading.entries:
            claim, message = entry.claim, reading.message
            if claim and claim.english and message.key is None and message.ends is None:
                claim.source = place  # Tells sources apart until storage numbers them.
                entries.setdefault(claim.digest, entry)
    return entries


def _store(
    workings: Workings,
    ledger: Ledger,
    readings: Sequence[Reading],
    judged: dict[Claim, list[Judgement]],
) -> list[Write]:
    sources = writes.add_sources(ledger, readings)
    writes.add_entries(ledger, ((sources[r][0], entry) for r in sources for entry in r.entries))
    placer = Placer(ledger, [claim for reading in readings for claim in reading.claims])
    outcomes = {
        reading: [
            outcome
            for claim in reading.claims
            for outcome in placer.place(claim, judged.get(claim, ()), reading.message.ends)
        ]
        for reading in readings
    }
    placer.flush()
    changes = changes_of(workings.view(ledger), [o for some in outcomes.values() for o in some])
    ids = {reading: source_id for reading, (_, source_id) in sources.items()}
    return [_report(r, ids.get(r), [changes[o] for o in outcomes[r]]) for r in readings]


def _report(reading: Reading, source_id: str | None, changes: list[Change]) -> Write:
    reason = None if changes else reading.reason or "it holds nothing to keep"
    return Write(source_id=source_id, changes=changes, reason=reason, warnings=reading.warnings)
