"""Has the LLM read sources that are already safe in the store, and marked as waiting for it."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from nowthen.claims import Claim, Judgement, Message, Reading
from nowthen.errors import InputError, NowthenError, StoreError
from nowthen.llm import doubt, reader
from nowthen.records import Change, Write
from nowthen.storage import reads, revising
from nowthen.storage.index import Index, best
from nowthen.storage.ledger import Ledger
from nowthen.storage.revising import Marked
from nowthen.storage.schema import microseconds
from nowthen.workings import Adviser, Shared, Workings
from nowthen.writing import planning
from nowthen.writing.reporting import changes_of
from nowthen.writing.revising import Revision, new_entries, outcomes

SHOWN, SHOWN_PAST = 8, 2  # The nearest memories that stand, and that had ended.
TOO_LONG = f"The LLM does not read texts of over {reader.LONGEST_SOURCE:,} characters."
STANDS = "The source is saved and the local reading stands. `nowthen reread` tries again."
CHANGED = "The source was changed while it was being read."
DECLINED = "the LLM found nothing lasting in it"


@dataclass(frozen=True, slots=True)
class Reread:
    """How many marked sources were read, how many are still marked, and what went wrong."""

    read: int
    left: int
    warnings: list[str]


def mark(shared: Shared, reading: Reading, judged: Mapping[Claim, Sequence[Judgement]]) -> None:
    """Decides whether the LLM is to read it. What the caller has decided is not put to the LLM."""
    message = reading.message
    decided = message.key is not None or message.ends or message.kind or message.save is False
    if shared.reader == "local" or decided or not reading.entries:
        return
    if not (message.note or message.role == "user"):
        return
    if len(reading.text) > reader.LONGEST_SOURCE:
        if shared.reader == "llm" and TOO_LONG not in reading.warnings:
            reading.warnings.append(TOO_LONG)
        return
    conflict = any(j.kind == "conflict" for claim in reading.claims for j in judged.get(claim, ()))
    reading.unread = shared.reader == "llm" or conflict or doubt.doubtful(reading)


def finish(workings: Workings, local: Write, message: Message | None = None) -> Write:
    """The write as it stands once the LLM has read its source. A failure is only a warning.

    `message` is given while the write is under way, and its caller has not yet seen its memories.
    """
    adviser = workings.shared.adviser
    if adviser is None or workings.shared.reader == "local" or local.source_id is None:
        return local
    try:
        done = _read(workings, adviser, local.source_id, message)
    except NowthenError as error:
        failure = f"The LLM did not read it. {error} {STANDS}"
        return replace(local, warnings=[*local.warnings, failure])
    if done is None:
        return local
    changes, rejected = done
    warnings = list(local.warnings)
    if rejected:
        warnings.append(f"Claims that the source does not support were rejected: {rejected}.")
    reason = None if changes else local.reason or DECLINED
    return replace(local, changes=changes, reason=reason, warnings=warnings)


def reread(shared: Shared, brains: Sequence[str]) -> Reread:
    """Oldest first. It stops at an outage, and leaves the rest marked."""
    if shared.adviser is None or shared.reader == "local":
        raise InputError('Reading again needs an LLM reader: open the store with reader="llm".')
    shared.adviser.wake()
    marked, warnings = _unread(shared, brains), list[str]()
    for brain, source_id in marked:
        warnings += finish(Workings(shared, brain), Write(source_id=source_id)).warnings
        if shared.adviser.resting():
            break
    left = _unread(shared, brains)
    return Reread(len({*marked} - {*left}), len(left), list(dict.fromkeys(warnings)))


def _unread(shared: Shared, brains: Sequence[str]) -> list[tuple[str, str]]:
    marked = []
    for brain in brains:
        with shared.database.reading(brain) as ledger:
            marked += [(brain, source_id) for source_id in revising.unread(ledger)]
    return marked


def _read(
    workings: Workings, adviser: Adviser, source_id: str, message: Message | None
) -> tuple[list[Change], int] | None:
    """The source's changes, and the number of rejected claims. None if it is not marked."""
    shared = workings.shared
    with workings.searching() as (index, view):
        if (source := revising.marked(view.ledger, source_id, shared.zone)) is None:
            return None
        nearest = _nearest(index, view.ledger, source)
    sent = [source.reading.text, source.previous_turn, *(claim.text for claim in nearest)]
    with shared.telemetry.call("llm_reader", surface="reader", inputs=sent):
        findings = reader.read(adviser, source.reading, source.previous_turn, nearest)
    with workings.write_lock:
        return _revise(workings, source, findings, message), findings.rejected


def _nearest(index: Index, ledger: Ledger, source: Marked) -> list[Claim]:
    """The memories of other sources that are nearest to any part of this one."""
    entries, scope = index.entries, index.scopes[source.reading.message.scope]
    parts = [
        index.similarity(ledger, v) + index.closeness(entries.slot[n])
        for n, v in source.vectors.items()
    ]
    scores = np.max([np.zeros(entries.size, np.float32), *parts], axis=0)
    allowed = entries.leads & ~entries.keyed & ~entries.retracted
    allowed &= (entries.scope == scope) & (entries.source != source.number)
    stands = entries.valid_to >= microseconds(source.reading.said_at)
    leads = [*best(scores, SHOWN, allowed & stands), *best(scores, SHOWN_PAST, allowed & ~stands)]
    own = {claim.value for claim in source.claims}
    return [c for c in reads.claims_by(ledger, "number", map(int, leads)) if c.value not in own]


def _revise(
    workings: Workings, sent: Marked, findings: reader.Findings, message: Message | None
) -> list[Change]:
    shared, fresh = workings.shared, message is not None
    with workings.viewing() as view:
        source = _unchanged(view.ledger, sent, shared)
        settled = _settled(view.ledger, source) if fresh else source.claims
    # A turn that gives no memory stays searchable, so declining its claims loses no words.
    searchable = message is not None and shared.transcripts and not (message.note or message.save)
    plan = planning.plan(
        source.reading.text,
        {claim: source.spans[claim.number] for claim in source.claims},
        findings.supported,
        settled=settled,
        may_decline=searchable and not findings.rejected,
    )
    entries = new_entries(shared, source.reading, plan)
    with workings.writing() as ledger:
        now = _unchanged(ledger, sent, shared)
        if {c.number for c in _settled(ledger, now)} & {c.number for c in plan.removed}:
            raise StoreError(CHANGED)
        Revision(ledger, source, plan, fresh=fresh).apply(entries)
        standing = [*plan.kept, *(entry.claim for entry in entries.values() if entry.claim)]
        done = outcomes(ledger, (claim.number for claim in standing))
        return list(changes_of(workings.view(ledger), done).values())


def _unchanged(ledger: Ledger, sent: Marked, shared: Shared) -> Marked:
    """The source as it is now, provided that nobody has read it or forgotten part of it."""
    now = revising.marked(ledger, sent.id, shared.zone)
    if now is None or _state(now) != _state(sent):
        raise StoreError(CHANGED)
    return now


def _state(source: Marked) -> object:
    return source.reading.text, source.spans, [(c.number, c.value) for c in source.claims]


def _settled(ledger: Ledger, source: Marked) -> list[Claim]:
    """The claims whose memory is not this source's alone to change: repeated or pinned ones."""
    values = [claim.value for claim in source.claims]
    mentions = Counter(claim.value for claim in reads.claims_by(ledger, "value", values))
    pinned = {m.run.value for m in reads.memories_by(ledger, "value", values) if m.pinned}
    return [claim for claim in source.claims if mentions[claim.value] > 1 or claim.value in pinned]
