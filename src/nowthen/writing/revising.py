"""Carries out the plan for one source inside a write, and reports where its claims stand."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

from nowthen.claims import SPEAKER, Claim, Entry, Judgement, Reading
from nowthen.llm.reader import CONFIDENCE, Bearing, Finding
from nowthen.reading.describing import Draft, describe
from nowthen.reading.judging import comparable
from nowthen.storage import graph, reads, revising, writes
from nowthen.storage.ledger import Ledger
from nowthen.storage.rebuilding import rebuild
from nowthen.storage.revising import Marked
from nowthen.storage.scoring import cosines, scales
from nowthen.timeline.runs import link, values_in
from nowthen.words import specifics, terms
from nowthen.workings import Shared
from nowthen.writing.placing import Outcome, Placer
from nowthen.writing.planning import Plan

# Slots less alike than this are about different things, unless the claims share a word.
RELATED = 0.3


def new_entries(shared: Shared, reading: Reading, plan: Plan) -> dict[Finding, Entry]:
    """Needs the models, so it comes before the transaction."""
    inherited = {finding: old.subject for old, found in plan.removed.items() for finding in found}
    drafts = [
        Draft(
            replace(reading, entries=[]), f.span, f.subject or inherited.get(f), CONFIDENCE, f.kind
        )
        for f in plan.added
    ]
    if not drafts:
        return {}
    describe(drafts)
    entries = [draft.reading.entries[0] for draft in drafts]
    for entry, vector in zip(entries, shared.embed([e.text for e in entries]), strict=True):
        entry.vector = vector
    return dict(zip(plan.added, entries, strict=True))


class Revision:
    """Where the LLM says nothing of two claims, the local judgement of them stands.

    Unless the source is `fresh`, a person may have made its links, so they are only added to.
    """

    def __init__(self, ledger: Ledger, source: Marked, plan: Plan, *, fresh: bool) -> None:
        self._ledger, self._source, self._plan, self._fresh = ledger, source, plan, fresh

    def apply(self, entries: Mapping[Finding, Entry]) -> None:
        added = {finding: entry.claim for finding, entry in entries.items() if entry.claim}
        inherited = self._remove(added)
        for claim, found in self._plan.kept.items():
            if _take_names(claim, found):
                graph.retag(self._ledger, claim.number, claim.entities, claim.relations)
            self._relink(claim, {n: b for finding in found for n, b in finding.bearings.items()})
        writes.add_entries(self._ledger, ((self._source.number, e) for e in entries.values()))
        placer = Placer(self._ledger, list(added.values()))
        for finding, claim in added.items():
            _take_names(claim, [finding])
            said = self._checked(claim, finding.bearings)
            placer.place(claim, self._judgements(claim, inherited.get(claim, {}) | said))
        placer.flush()
        revising.mark_read(self._ledger, self._source)

    def _remove(self, added: Mapping[Finding, Claim]) -> dict[Claim, dict[int, Bearing]]:
        """Each link of a removed claim passes to the nearest of those that take its place."""
        inherited: dict[Claim, dict[int, Bearing]] = {}
        touched: set[int] = set()
        for claim, found in self._plan.removed.items():
            links = reads.links_of(self._ledger, [claim.value])
            kinds = {
                old.later if old.earlier == claim.number else old.earlier: old for old in links
            }
            for other in self._claims(kinds) if found else ():
                heir = max((added[f] for f in found), key=partial(_closeness, other))
                inherited.setdefault(heir, {})[other.number] = kinds[other.number].kind
            revising.unlink(self._ledger, links)
            touched |= {claim.value, *values_in(*links)}
        revising.remove_claims(self._ledger, [claim.number for claim in self._plan.removed])
        rebuild(self._ledger, touched)
        return inherited

    def _relink(self, claim: Claim, bearings: Mapping[int, Bearing]) -> None:
        checked = self._checked(claim, bearings)
        for other in self._claims(checked):
            kind, values = checked[other.number], {claim.value, other.value}
            old = [o for o in reads.links_of(self._ledger, [claim.value]) if values_in(o) == values]
            decided = any(known.kind != "conflict" for known in old) and not self._fresh
            if kind == "same" or len(values) == 1 or decided or [o.kind for o in old] == [kind]:
                continue
            revising.unlink(self._ledger, old)
            if kind != "beside":
                earlier, later = (claim, other) if _is_late(claim, other) else (other, claim)
                made = link(kind, earlier, later, began=earlier.valid_from)
                writes.add_links(self._ledger, [made])
            rebuild(self._ledger, values)

    def _checked(self, claim: Claim, bearings: Mapping[int, Bearing]) -> dict[int, Bearing]:
        """Without what no reader may do. An ending of something unrelated is only a doubt."""
        checked: dict[int, Bearing] = {}
        for other in self._claims(bearings):
            bearing = bearings[other.number]
            if not comparable(claim, replace(other, english=True)):
                continue
            if bearing == "same":
                if _related(claim, other) and specifics(claim.text) <= set(terms(other.text)):
                    checked[other.number] = bearing
            elif claim.kind != "goal":
                stands = bearing == "beside" or _related(claim, other)
                checked[other.number] = bearing if stands else "conflict"
        return checked

    def _judgements(self, claim: Claim, bearings: Mapping[int, Bearing]) -> list[Judgement]:
        return [
            Judgement(other, bearing, _is_late(claim, other))
            for other in self._claims(bearings)
            if (bearing := bearings[other.number]) != "beside"
            and (claim.kind == "goal") == (other.kind == "goal")
        ]

    def _claims(self, numbers: Iterable[int]) -> list[Claim]:
        return [c for c in reads.claims_by(self._ledger, "number", numbers) if not c.forgotten]


def outcomes(ledger: Ledger, numbers: Iterable[int]) -> list[Outcome]:
    """What each of these claims has done, as the timeline now stands."""
    found = []
    for claim in reads.claims_by(ledger, "number", numbers):
        rivals = values_in(*reads.links_of(ledger, [claim.value])) - {claim.value}
        ended = [
            Outcome("retracted" if memory.run.retracted else "replaced", claim.number, memory.id)
            for memory in reads.memories_by(ledger, "value", rivals)
            if memory.run.ended_by == claim.number
        ]
        first = reads.claims_by(ledger, "memory", [claim.memory])[0]
        found += ended or [
            Outcome("merged" if first.number < claim.number else "added", claim.number)
        ]
    return found


def _take_names(claim: Claim, found: Sequence[Finding]) -> bool:
    """The LLM's entities and relations replace the local ones, if it gave any."""
    named = {e.name: e for finding in found for e in finding.entities if e.name in claim.text}
    related = dict.fromkeys(triple for finding in found for triple in finding.relations)
    if named:
        claim.entities = list(named.values())
        claim.relations = [t for t in related if {t.subject, t.object} <= {SPEAKER, *named}]
    return bool(named)


def _is_late(claim: Claim, other: Claim) -> bool:
    """Whether the other was said after it, so that the other ends it."""
    return (claim.dated, claim.said_at, claim.source) < (other.dated, other.said_at, other.source)


def _closeness(claim: Claim, other: Claim) -> float:
    if claim.slot is None or other.slot is None:
        return 0
    return float(cosines(claim.slot, other.slot[None], scales(other.slot[None]))[0])


def _related(claim: Claim, other: Claim) -> bool:
    shared = set(terms(claim.text)) & set(terms(other.text))
    foreign = not (claim.english and other.english)
    return bool(shared) or foreign or _closeness(claim, other) > RELATED
