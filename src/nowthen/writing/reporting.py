"""Turns what placing a claim did into the changes that a write reports."""

from collections.abc import Sequence

from nowthen.records import Change
from nowthen.storage import reads
from nowthen.storage.views import View
from nowthen.writing.placing import Outcome


def changes_of(view: View, outcomes: Sequence[Outcome]) -> dict[Outcome, Change]:
    memory_of = reads.memory_ids(view.ledger, {outcome.claim for outcome in outcomes})
    previous = {outcome.previous for outcome in outcomes if outcome.previous}
    memories = view.memories_by_id({*memory_of.values(), *previous})
    return {
        o: Change(o.action, memories[memory_of[o.claim]], memories.get(o.previous or ""))
        for o in outcomes
    }
