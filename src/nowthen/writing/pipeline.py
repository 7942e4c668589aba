"""The way of a message into a brain: read it, judge its claims, and commit it all at once."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import count

from nowthen.claims import Claim, Entry, Judgement, Message, Reading
from nowthen.reading import local
from nowthen.reading.judging import Judge
from nowthen.records import Change, Write
from nowthen.storage import reads, writes
from nowthen.storage.ledger import Ledger
from nowthen.workings import Workings
from nowthen.writing.neighbours import nearest
from nowthen.writing.placing import Outcome, Placer

BATCH_MESSAGES, BATCH_CHARACTERS = 128, 100_000
# If other processes keep writing to the brain, go ahead with the judgements so far. Exact repeats
# and keys are settled inside the transaction, so the worst that can follow is a missed link.
FRESH_LOOKS = 4
ALREADY_WRITTEN = "it was written before, under the same idempotency key"


def write(workings: Workings, messages: Iterable[Message]) -> list[Write]:
    """Each batch is one transaction."""
    return [done for batch in _batches(messages) for done in _write_batch(workings, batch)]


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
    readings = read(
        workings, [message for message in messages if message.idempotency_key not in seen]
    )
    written = _commit(workings, readings) if readings else []
    if written is None:  # Another writer used one of the keys meanwhile.
        return _write_batch(workings, messages)
    rest = iter(written)
    return [
        Write(source_id=seen[key], reason=ALREADY_WRITTEN)
        if (key := message.idempotency_key) in seen and key
        else next(rest)
        for message in messages
    ]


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
        for entry, vector in zip(
            entries, workings.shared.embed([e.text for e in entries]), strict=True
        ):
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
    keys = [key for reading in readings if (key := reading.message.idempotency_key)]
    if not keys and not any(reading.entries for reading in readings):
        return [_report(reading, None, []) for reading in readings]
    judge = Judge()
    with workings.write_lock:
        for looks in count(1):
            judged, (brain, epoch, revision) = _judge(workings, readings, judge)
            with workings.writing() as ledger:
                if reads.written_before(ledger, keys):
                    return None
                unchanged = revision is None or ledger.revision == revision + 1
                still_there = (brain, epoch) == (ledger.brain, ledger.epoch) or not any(
                    judged.values()
                )
                if still_there and (unchanged or looks >= FRESH_LOOKS):
                    return _store(workings, ledger, readings, judged)
    raise AssertionError


def _judge(
    workings: Workings, readings: Sequence[Reading], judge: Judge
) -> tuple[dict[Claim, list[Judgement]], tuple[int, int, int | None]]:
    """The judgements, and the state of the brain that they were made against."""
    open_to_judgement: list[Entry] = []
    for place, reading in enumerate(readings):
        for entry in reading.entries:
            claim, message = entry.claim, reading.message
            if claim and claim.english and message.key is None and message.ends is None:
                claim.source = place  # Tells sources apart until storage numbers them.
                open_to_judgement.append(entry)
    if not open_to_judgement:
        return {}, (0, 0, None)
    with workings.searching() as (index, view):
        ledger = view.ledger
        known = set(reads.values_of(ledger, {e.claim.digest for e in open_to_judgement if e.claim}))
        novel = []
        for entry in open_to_judgement:
            if entry.claim and entry.claim.digest not in known:
                known.add(entry.claim.digest)
                novel.append(entry)
        neighbours = nearest(index, ledger, novel)
    return judge.judge(neighbours), (ledger.brain, ledger.epoch, ledger.revision)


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
    changes = _changes(
        workings, ledger, [outcome for some in outcomes.values() for outcome in some]
    )
    return [
        _report(
            reading,
            sources[reading][1] if reading in sources else None,
            [changes[o] for o in outcomes[reading]],
        )
        for reading in readings
    ]


def _changes(workings: Workings, ledger: Ledger, outcomes: list[Outcome]) -> dict[Outcome, Change]:
    memory_of = reads.memory_ids(ledger, {outcome.claim for outcome in outcomes})
    previous = {outcome.previous for outcome in outcomes if outcome.previous}
    memories = workings.view(ledger).memories_by_id({*memory_of.values(), *previous})
    return {
        o: Change(o.action, memories[memory_of[o.claim]], memories.get(o.previous or ""))
        for o in outcomes
    }


def _report(reading: Reading, source_id: str | None, changes: list[Change]) -> Write:
    reason = None if changes else reading.reason or "it holds nothing to keep"
    return Write(source_id=source_id, changes=changes, reason=reason, warnings=reading.warnings)
