"""Turns readings, links and runs into rows."""

import hashlib
import json
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import asdict
from typing import Any

from nowthen.claims import Claim, Entry, Link, Reading, Run
from nowthen.storage import schema
from nowthen.storage.ledger import Ledger
from nowthen.words import terms


def new_id(prefix: str) -> str:
    return f"{prefix}{secrets.token_hex(6)}"


def receipt(idempotency_key: str) -> str:
    return hashlib.sha256(idempotency_key.encode()).hexdigest()[:32]


def add_sources(ledger: Ledger, readings: Sequence[Reading]) -> dict[Reading, tuple[int, str]]:
    """Stores each reading that has entries. Gives its source's number and id."""
    stored = {}
    for reading in readings:
        if reading.entries:
            stored[reading] = ledger.next_source, new_id("s")
            ledger.next_source += 1
    ledger.insert(schema.sources, (_source_row(reading, *stored[reading]) for reading in stored))
    ledger.insert(
        schema.receipts,
        (
            {"digest": receipt(key), "source_id": stored[reading][1] if reading in stored else None}
            for reading in readings
            if (key := reading.message.idempotency_key)
        ),
    )
    return stored


def _source_row(reading: Reading, number: int, source_id: str) -> dict[str, Any]:
    message = reading.message
    return {
        "number": number,
        "id": source_id,
        "text": reading.text,
        "note": message.note,
        "role": message.role,
        "speaker": message.speaker,
        "conversation": message.conversation,
        "label": message.label,
        "scope": message.scope,
        "said_at": reading.said_at,
        "dated": reading.dated,
        "recorded_at": message.recorded_at,
        "metadata": json.dumps(message.metadata),
        "answerable": reading.answerable,
        "unread": reading.unread,
    }


def add_entries(ledger: Ledger, entries: Iterable[tuple[int, Entry]]) -> None:
    """Indexes entries, each given with its source's number, and numbers their claims."""
    rows, indexed = [], {}
    for source, entry in entries:
        number, ledger.next_entry = ledger.next_entry, ledger.next_entry + 1
        indexed[number] = terms(entry.text)
        if entry.claim:
            entry.claim.number, entry.claim.source = number, source
        rows.append(
            {
                "number": number,
                "source": source,
                "start": entry.span[0],
                "stop": entry.span[1],
                "turn": entry.turn,
                "asks": "?" in entry.text,
                "length": len(indexed[number]),
                "vector": b"" if entry.vector is None else entry.vector.tobytes(),
            }
        )
    ledger.insert(schema.entries, rows)
    ledger.backend.add_terms(ledger.connection, ledger.brain, indexed)


def add_claims(ledger: Ledger, claims: Sequence[Claim]) -> None:
    ledger.insert(schema.claims, (_claim_row(claim, ledger.revision) for claim in claims))
    named = ({"claim": c.number, **asdict(entity)} for c in claims for entity in c.entities)
    related = ({"claim": c.number, **asdict(triple)} for c in claims for triple in c.relations)
    ledger.insert(schema.mentions, named)
    ledger.insert(schema.relations, related)


def _claim_row(claim: Claim, revision: int) -> dict[str, Any]:
    return {name: getattr(claim, name) for name in CLAIM_FIELDS} | {
        "revision": revision,
        "event_from": claim.event.start if claim.event else None,
        "event_to": claim.event.end if claim.event else None,
        "slot": None if claim.slot is None else claim.slot.tobytes(),
    }


def add_links(ledger: Ledger, links: Sequence[Link]) -> None:
    ledger.insert(
        schema.links, ({name: getattr(link, name) for name in LINK_FIELDS} for link in links)
    )


def run_row(run: Run) -> dict[str, Any]:
    return {name: getattr(run, name) for name in RUN_FIELDS}


# The columns that have a field of the same name.
CLAIM_FIELDS = [name for name in Claim.__slots__ if name in schema.claims.c and name != "slot"]
LINK_FIELDS, RUN_FIELDS = list(Link.__slots__), list(Run.__slots__)
