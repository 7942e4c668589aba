"""Keeps the table of memories true to the claims and links that it follows from."""

from collections.abc import Iterable
from dataclasses import dataclass

from nowthen.claims import Claim, Link, Run
from nowthen.storage import reads, schema
from nowthen.storage.ledger import Ledger
from nowthen.storage.reads import Stored
from nowthen.storage.writes import new_id, run_row
from nowthen.timeline.runs import Timeline, rivals


@dataclass(frozen=True, slots=True)
class Rebuilt:
    before: dict[str, Run]
    after: dict[str, Run]
    memory_of: dict[int, str]  # By claim.


def rebuild(ledger: Ledger, touched: Iterable[int]) -> Rebuilt:
    """Call it with each value whose claims changed, and with both ends of each changed link."""
    values = set(touched)
    links = set(reads.links_of(ledger, values))
    affected = values | rivals(values, links)
    links |= set(reads.links_of(ledger, affected - values))
    needed = affected | rivals(affected, links)
    links |= set(reads.links_of(ledger, needed - affected))
    timeline = Timeline(reads.claims_by(ledger, "value", needed), sorted(links, key=_ends))
    old = {stored.id: stored for stored in reads.memories_by(ledger, "value", affected)}
    found = [run for value in affected for run in timeline.runs(value)]
    new: dict[str, Stored] = {}
    memory_of: dict[int, str] = {}
    # A memory's id stays with the claim that has had it longest.
    for run, claims in sorted(found, key=lambda pair: min(claim.number for claim in pair[1])):
        had = [c.memory for c in sorted(claims, key=lambda claim: claim.number) if c.memory]
        memory_id = next((known for known in had if known not in new), None) or new_id("m")
        new[memory_id] = Stored(
            memory_id, run, any(old[known].pinned for known in had if known in old)
        )
        memory_of.update((claim.number, memory_id) for claim in claims)
        _join(ledger, claims, memory_id)
    _replace(ledger, old, new)
    return Rebuilt(_runs(old), _runs(new), memory_of)


def _ends(link: Link) -> tuple[int, int]:
    return link.earlier, link.later


def _runs(memories: dict[str, Stored]) -> dict[str, Run]:
    return {memory_id: stored.run for memory_id, stored in memories.items()}


def _join(ledger: Ledger, claims: list[Claim], memory_id: str) -> None:
    moved = [claim.number for claim in claims if claim.memory != memory_id]
    ledger.update(schema.claims, "number", moved, memory=memory_id, revision=ledger.revision)


def _replace(ledger: Ledger, old: dict[str, Stored], new: dict[str, Stored]) -> None:
    outdated = [stored for stored in old.values() if new.get(stored.id) != stored]
    fresh = [stored for stored in new.values() if old.get(stored.id) != stored]
    ledger.delete(schema.memories, "id", (stored.id for stored in outdated))
    ledger.insert(
        schema.memories, ({"id": s.id, "pinned": s.pinned, **run_row(s.run)} for s in fresh)
    )
    leads = {stored.run.lead for stored in outdated + fresh}
    ledger.update(schema.claims, "number", leads, revision=ledger.revision)
