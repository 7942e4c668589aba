"""Weighs the LLM's findings against the local claims of the same source. Pure.

The source's text is never touched, and no statement is lost unless the LLM may decline it.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from nowthen.claims import Claim, Span
from nowthen.llm.quotes import overlap
from nowthen.llm.reader import Finding
from nowthen.reading.splitting import with_subject
from nowthen.words import terms

COVERS = 0.8  # The share of a claim's terms that the quotes which take its place must hold.
SURE = 0.75  # A local claim with more confidence than this stays, though the LLM passes it over.


@dataclass(slots=True)
class Plan:
    kept: dict[Claim, list[Finding]] = field(default_factory=dict)  # With what was found in each.
    removed: dict[Claim, list[Finding]] = field(default_factory=dict)  # With what takes its place.
    added: list[Finding] = field(default_factory=list)


def plan(
    text: str,
    local: Mapping[Claim, Span],
    findings: Sequence[Finding],
    *,
    settled: Collection[Claim],
    may_decline: bool,
) -> Plan:
    """A `settled` claim keeps its words, kind and id."""
    within = {c: [f for f in findings if overlap(f.span, span)] for c, span in local.items()}

    def stays(claim: Claim) -> bool:
        found = within[claim]
        if claim in settled:
            return True
        if not found:
            return not may_decline or claim.confidence > SURE
        return _agrees(text, claim, found) or not _covers(text, local[claim], found)

    kept = set(filter(stays, local))
    # A quote across two claims cannot take the place of one while the other stays.
    while tied := {c for c in local.keys() - kept for k in kept if {*within[c]} & {*within[k]}}:
        kept |= tied
    return Plan(
        {claim: found for claim, found in within.items() if claim in kept},
        {claim: found for claim, found in within.items() if claim not in kept},
        [finding for finding in findings if not any(finding in within[claim] for claim in kept)],
    )


def _agrees(text: str, claim: Claim, found: Sequence[Finding]) -> bool:
    first = found[0]
    _, worded = with_subject(first.subject or claim.subject, text[slice(*first.span)])
    alike = len(found) == 1 and terms(worded) == terms(claim.text)
    return alike and first.kind in (None, claim.kind) and "same" not in first.bearings.values()


def _covers(text: str, span: Span, found: Sequence[Finding]) -> bool:
    own = set(terms(text[slice(*span)]))
    quoted = {term for finding in found for term in terms(text[slice(*finding.span)])}
    return len(own & quoted) >= COVERS * len(own)
