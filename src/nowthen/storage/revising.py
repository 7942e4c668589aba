"""Reads a stored source back as it was read, and changes what was made of it."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import tzinfo

import numpy as np
from sqlalchemy import bindparam, delete, select

from nowthen.claims import Claim, Link, Message, Reading, Span, Vector
from nowthen.storage import reads
from nowthen.storage.ledger import Ledger, ours
from nowthen.storage.schema import claims, entries, links, mentions, relations, sources

_UNREAD = select(sources.c.id).where(ours(sources), sources.c.unread).order_by(sources.c.number)
_TURN_BEFORE = (
    select(sources.c.text)
    .where(ours(sources), sources.c.conversation == bindparam("conversation"))
    .where(sources.c.number < bindparam("number"))
    .order_by(sources.c.number.desc())
    .limit(1)
)
_UNLINK = delete(links).where(
    ours(links), links.c.earlier == bindparam("one"), links.c.later == bindparam("other")
)


@dataclass(frozen=True, slots=True, kw_only=True)
class Marked:
    """A source that the LLM has yet to read, and the claims that stand on it."""

    id: str
    number: int
    reading: Reading  # Without entries.
    previous_turn: str
    spans: dict[int, Span]  # Of every entry, by its number.
    vectors: dict[int, Vector]
    claims: list[Claim]


def unread(ledger: Ledger) -> list[str]:
    return [row.id for row in ledger.rows(_UNREAD)]


def marked(ledger: Ledger, source_id: str, zone: tzinfo) -> Marked | None:
    row = next(iter(ledger.select(sources, "id", [source_id])), None)
    if row is None or not row.unread:
        return None
    message = Message(
        text=row.text,
        note=row.note,
        recorded_at=row.recorded_at,
        scope=row.scope,
        speaker=row.speaker,
        metadata=json.loads(row.metadata),
    )
    said_at = row.said_at.astimezone(zone)
    before = ledger.rows(_TURN_BEFORE, conversation=row.conversation, number=row.number)
    held = ledger.select(entries, "source", [row.number])
    spans = {entry.number: (entry.start, entry.stop) for entry in held}
    return Marked(
        id=row.id,
        number=row.number,
        reading=Reading(message=message, text=row.text, said_at=said_at, dated=row.dated),
        previous_turn=before[0].text if before else "",
        spans=spans,
        vectors={e.number: np.frombuffer(e.vector, np.int8) for e in held if e.vector},
        claims=[claim for claim in reads.claims_by(ledger, "number", spans) if not claim.forgotten],
    )


def mark_read(ledger: Ledger, source: Marked) -> None:
    ledger.update(sources, "number", [source.number], unread=False)


def unlink(ledger: Ledger, gone: Iterable[Link]) -> None:
    for link in gone:
        ledger.run(_UNLINK, one=link.earlier, other=link.later)


def remove_claims(ledger: Ledger, numbers: Sequence[int]) -> None:
    """An entry that is also a stretch of its turn stays, so that the turn can still be found."""
    if not numbers:
        return
    ledger.delete(mentions, "claim", numbers)
    ledger.delete(relations, "claim", numbers)
    ledger.delete(claims, "number", numbers)
    bare = [row.number for row in ledger.select(entries, "number", numbers) if not row.turn]
    ledger.delete(entries, "number", bare)
    ledger.backend.remove_terms(ledger.connection, ledger.brain, bare)
    ledger.epoch += 1
