"""Lets a person overrule the reader: edit a memory, settle a conflict, or undo a link."""

from dataclasses import replace

from nowthen.claims import Link, LinkKind, Message
from nowthen.errors import InputError
from nowthen.records import Memory
from nowthen.storage import reads, schema, writes
from nowthen.storage.ledger import Ledger
from nowthen.storage.reads import Stored
from nowthen.storage.rebuilding import rebuild
from nowthen.storage.revising import unlink
from nowthen.timeline.runs import link, order, values_in
from nowthen.workings import Workings
from nowthen.writing.pipeline import write

BOTH = "both"


def supersede(workings: Workings, old: Memory, message: Message, kind: LinkKind) -> Memory:
    """Writes `message` in the place of `old`, whatever the reader would make of the two."""
    fitted = replace(message, scope=old.scope, key=old.key, kind=old.kind, ends=(old.id, kind))
    [written] = write(workings, [replace(fitted, speaker=old.sources[0].speaker)])
    if not written.changes:
        raise InputError(f"The text was not kept: {written.reason}. Nothing was changed.")
    new = written.changes[0].memory
    if old.pinned:
        pin(workings, new.id, pinned=True)
    return replace(new, pinned=old.pinned)


def edit(workings: Workings, old: Memory, message: Message) -> Memory:
    """The correction takes the place in time of what it corrects, so a past memory stays past."""
    if old.status == "retracted":
        raise InputError(
            f"The memory {old.id} was retracted. Edit its correction, or undo that first."
        )
    if message.text == old.text:
        return old
    return supersede(workings, old, replace(message, at=old.sources[-1].said_at), "retracts")


def pin(workings: Workings, memory_id: str, *, pinned: bool) -> None:
    with workings.writing() as ledger:
        lead = reads.memory(ledger, memory_id).run.lead
        ledger.update(schema.memories, "id", [memory_id], pinned=pinned)
        ledger.update(schema.claims, "number", [lead], revision=ledger.revision)


def settle(workings: Workings, memory_id: str, keep: str) -> None:
    with workings.writing() as ledger:
        stored = reads.memory(ledger, memory_id)
        open_with = workings.view(ledger).memories_by_id([memory_id])[memory_id].conflicts_with
        if not open_with:
            raise InputError(f"The memory {memory_id} is in no open conflict.")
        if keep not in (BOTH, memory_id, *open_with):
            choices = ", ".join([memory_id, *open_with])
            raise InputError(f"keep must be one of {choices} or {BOTH!r}, not {keep!r}.")
        for other in reads.memories_by(ledger, "id", [keep] if keep in open_with else open_with):
            values = {stored.run.value, other.run.value}
            between = reads.links_of(ledger, [stored.run.value])
            unlink(ledger, [old for old in between if values_in(old) == values])
            if keep != BOTH:
                winner, loser = (stored, other) if keep == memory_id else (other, stored)
                writes.add_links(ledger, [_defeat(ledger, winner, loser)])
            rebuild(ledger, values)


def _defeat(ledger: Ledger, winner: Stored, loser: Stored) -> Link:
    """A newer winner replaces the loser. An older one shows that the loser was never true."""
    [kept] = reads.claims_by(ledger, "number", [winner.run.lead])
    lost = reads.claims_by(ledger, "memory", [loser.id])
    first, last = min(lost, key=lambda claim: claim.said_at), max(lost, key=order)
    if order(last) < order(kept):
        return link("replaces", first, kept, began=loser.run.valid_from)
    struck = link("retracts", first, kept, began=winner.run.valid_from)
    return replace(struck, until=loser.run.last_said_at + schema.MICROSECOND)


def undo(workings: Workings, memory_id: str) -> None:
    """Takes back the first of: what ended it, what it ended, its conflicts, its last repeat."""
    with workings.writing() as ledger:
        stored = reads.memory(ledger, memory_id)
        claims = reads.claims_by(ledger, "memory", [memory_id])
        if claims[0].key is not None:
            raise InputError(
                "A key has one value at a time. Write the value that you want under it."
            )
        value, links = stored.run.value, reads.links_of(ledger, [stored.run.value])
        enders = {c.value for c in reads.claims_by(ledger, "number", [stored.run.ended_by])}
        numbers = {claim.number for claim in claims}
        linked = reads.memories_by(ledger, "value", values_in(*links) - {value})
        ended = {other.run.value for other in linked if other.run.ended_by in numbers}
        doubted = values_in(*(old for old in links if old.kind == "conflict")) - {value}
        if apart := enders or ended or doubted:
            unlink(ledger, [old for old in links if values_in(old) & apart])
            rebuild(ledger, {value, *apart})
        elif (last := claims[-1].number) not in (value, claims[0].number):
            ledger.update(schema.claims, "number", [last], value=last, memory=None)
            rebuild(ledger, {value, last})
        else:
            raise InputError(f"The memory {memory_id} has no link to undo.")
