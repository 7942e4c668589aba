"""Puts judged claims on the timeline, inside a write, and notes what each one changed."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from nowthen.claims import Claim, Judgement, Link, LinkKind, Run
from nowthen.records import Action
from nowthen.storage import reads, schema, summaries, writes
from nowthen.storage.ledger import Ledger
from nowthen.storage.rebuilding import Rebuilt, rebuild
from nowthen.timeline.runs import Timeline, link, values_in


@dataclass(frozen=True, slots=True)
class Outcome:
    action: Action
    claim: int
    previous: str | None = None


class Placer:
    """Most claims touch nothing. Those wait, and are stored together."""

    def __init__(self, ledger: Ledger, claims: Sequence[Claim]) -> None:
        self._ledger = ledger
        self._values = reads.values_of(ledger, {claim.digest for claim in claims})
        self._waiting: list[Claim] = []

    def place(
        self,
        claim: Claim,
        judgements: Sequence[Judgement],
        ends: tuple[str, LinkKind] | None = None,
    ) -> list[Outcome]:
        claim.memory = None
        repeated = next((j.other.value for j in judgements if self._merges(j)), claim.number)
        # An edit is a value of its own, even when it goes back to earlier words.
        fresh = ends is not None and claim.key is None
        claim.value = claim.number if fresh else self._values.setdefault(claim.digest, repeated)
        if claim.value == claim.number and not (judgements or ends or claim.key is not None):
            self._waiting.append(claim)
            return [Outcome("added", claim.number)]
        self.flush()
        writes.add_claims(self._ledger, [claim])
        links = self._explicit(claim, *ends) if ends else self._judged(claim, judgements)
        links = self._new(links + self._under_key(claim))
        writes.add_links(self._ledger, links)
        return _outcomes(claim, rebuild(self._ledger, {claim.value, *values_in(*links)}))

    def flush(self) -> None:
        rows = []
        for claim in self._waiting:
            claim.memory = writes.new_id("m")
            [(run, _)] = Timeline([claim], []).runs(claim.value)
            rows.append({"id": claim.memory, "pinned": False, **writes.run_row(run)})
        writes.add_claims(self._ledger, self._waiting)
        self._ledger.insert(schema.memories, rows)
        self._waiting = []

    def _merges(self, judgement: Judgement) -> bool:
        """A goal that is set anew is no repeat of the record that it was once closed."""
        other = judgement.other
        closed = summaries.closed_goals(self._ledger) if other.kind == "goal" else ()
        return judgement.kind == "same" and other.memory not in closed

    def _judged(self, claim: Claim, judgements: Sequence[Judgement]) -> list[Link]:
        links = []
        for judgement in judgements:
            if judgement.kind != "same":
                earlier, later = (
                    (claim, judgement.other) if judgement.backwards else (judgement.other, claim)
                )
                links.append(link(judgement.kind, earlier, later, began=earlier.valid_from))
        return links

    def _explicit(self, claim: Claim, memory_id: str, kind: LinkKind) -> list[Link]:
        """A corrected memory's place on the timeline passes to the correction, rivals and all."""
        stored = reads.memory(self._ledger, memory_id)
        claims = reads.claims_by(self._ledger, "memory", [memory_id])
        first = min(claims, key=lambda claim: claim.said_at)
        ending = link(kind, first, claim, began=stored.run.valid_from)
        if kind != "retracts":
            return [ending]
        inherited = []
        for old in reads.links_of(self._ledger, [first.value]):
            if old.kind == "replaces" and old.earlier_value == first.value:
                inherited.append(replace(old, earlier=claim.number, earlier_value=claim.value))
            elif old.kind == "replaces":
                inherited.append(replace(old, later=claim.number, later_value=claim.value))
        return [replace(ending, until=stored.run.last_said_at), *inherited]

    def _under_key(self, claim: Claim) -> list[Link]:
        """Linking each value to those next to it in time is enough to order them all."""
        if claim.key is None:
            return []
        before, after = (self._next_true(claim, later=later) for later in (False, True))
        pairs = [(before, claim), (claim, after)]
        return [link("replaces", a, b, began=a.valid_from) for a, b in pairs if a and b]

    def _next_true(self, claim: Claim, *, later: bool) -> Claim | None:
        """A retracted value ends nothing, so the order must not hang on it."""
        other = reads.next_under_key(self._ledger, claim, later=later)
        while other:
            if not Timeline([other], reads.links_of(self._ledger, [other.value])).is_struck(other):
                return other
            other = reads.next_under_key(self._ledger, other, later=later)
        return None

    def _new(self, links: list[Link]) -> list[Link]:
        wanted = [new for new in links if new.earlier_value != new.later_value]
        known = reads.links_of(self._ledger, {new.later_value for new in wanted})
        kept: list[Link] = []
        for new in wanted:
            if not any(_covers(old, new) for old in (*known, *kept)):
                kept.append(new)
        return kept


def _covers(old: Link, new: Link) -> bool:
    """Two values need one link of a kind, though each retraction strikes its own claims."""
    same_claims = (old.earlier, old.later) == (new.earlier, new.later)
    same_effect = new.kind != "retracts" and old.kind in ("replaces", new.kind)
    return values_in(old) == values_in(new) and (same_claims or same_effect)


def _outcomes(claim: Claim, rebuilt: Rebuilt) -> list[Outcome]:
    own = rebuilt.memory_of[claim.number]

    def newly_ended(memory_id: str, run: Run) -> bool:
        return run.ended_by == claim.number and memory_id in rebuilt.before and memory_id != own

    ended = [
        Outcome("retracted" if run.retracted else "replaced", claim.number, memory_id)
        for memory_id, run in rebuilt.after.items()
        if newly_ended(memory_id, run)
    ]
    return ended or [Outcome("merged" if own in rebuilt.before else "added", claim.number)]
