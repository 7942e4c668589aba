"""Cuts the claims of each value into memories, and works out when each held.

Nothing here depends on the order in which claims arrived, except to break exact ties.
"""

from bisect import bisect
from collections import defaultdict
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import groupby
from math import prod

from nowthen.claims import Claim, Link, LinkKind, Run
from nowthen.records import Status


def status(
    valid_from: datetime, valid_to: datetime | None, retracted: bool, at: datetime
) -> Status:
    if retracted:
        return "retracted"
    if valid_to is not None and valid_to <= at:
        return "replaced"
    return "upcoming" if at < valid_from else "current"


def rivals(values: Iterable[int], links: Iterable[Link]) -> set[int]:
    """The values that cannot hold together with one of `values`."""
    wanted = set(values)
    return {
        other
        for link in links
        if link.kind != "conflict"
        for one, other in (
            (link.earlier_value, link.later_value),
            (link.later_value, link.earlier_value),
        )
        if one in wanted
    }


def values_in(*links: Link) -> set[int]:
    return {value for link in links for value in (link.earlier_value, link.later_value)}


def order(claim: Claim) -> tuple[bool, datetime, datetime, int]:
    """Undated claims come first, so that they never displace a dated one."""
    return claim.dated, claim.attested_at, claim.said_at, claim.number


class Timeline:
    """Needs the claims and links of each value that it is asked about, and of its rivals."""

    def __init__(self, claims: Iterable[Claim], links: Sequence[Link]) -> None:
        self._links = links
        self._claims: dict[int, list[Claim]] = defaultdict(list)
        for claim in claims:
            self._claims[claim.value].append(claim)
        self._struck_by: dict[int, int] = {}
        self._backdated: dict[int, datetime] = {}
        for link in links:
            self._retract(link)

    def _retract(self, link: Link) -> None:
        if link.since is None or link.until is None:
            return
        for claim in self._claims[link.earlier_value]:
            in_window = (claim.said_at, claim.number) < (link.until, link.later)
            if link.since <= claim.said_at and (in_window or claim.number == link.earlier):
                self._struck_by.setdefault(claim.number, link.later)
        if link.valid_from is not None:
            known = self._backdated.get(link.later, link.valid_from)
            self._backdated[link.later] = min(known, link.valid_from)

    def is_struck(self, claim: Claim) -> bool:
        return claim.number in self._struck_by

    def _start(self, claim: Claim) -> datetime:
        return min(claim.valid_from, self._backdated.get(claim.number, claim.valid_from))

    def runs(self, value: int) -> list[tuple[Run, list[Claim]]]:
        """A run of claims is broken wherever a rival's claim lies between two of them."""
        rival_claims = (c for rival in rivals([value], self._links) for c in self._claims[rival])
        enders = sorted((c for c in rival_claims if not self.is_struck(c)), key=order)
        places = [order(claim) for claim in enders]

        def run_of(claim: Claim) -> tuple[int | None, int]:
            correction = self._struck_by.get(claim.number)
            return correction, 0 if correction is not None else bisect(places, order(claim))

        found = []
        own = sorted((claim for claim in self._claims[value] if not claim.forgotten), key=order)
        for (correction, place), grouped in groupby(own, key=run_of):
            claims = list(grouped)
            start = min(map(self._start, claims))
            end, ended_by = None, correction
            if correction is not None:
                end = start
            elif place < len(enders):
                end, ended_by = max(start, self._start(enders[place])), enders[place].number
            run = Run(
                lead=claims[0].number,
                value=value,
                valid_from=start,
                valid_to=end,
                ended_by=ended_by,
                retracted=correction is not None,
                confidence=confidence(claims),
                last_said_at=max(claim.said_at for claim in claims),
            )
            found.append((run, claims))
        return found


def confidence(claims: Iterable[Claim]) -> float:
    """Each source is independent evidence; saying it twice in one source adds nothing."""
    doubts = {claim.source: 1 - claim.confidence for claim in claims}
    return 1 - prod(sorted(doubts.values()))


def link(kind: LinkKind, earlier: Claim, later: Claim, *, began: datetime) -> Link:
    """`began` is when the earlier claim's memory began, which a correction inherits."""
    retracts = kind == "retracts"
    return Link(
        kind=kind,
        earlier=earlier.number,
        later=later.number,
        earlier_value=earlier.value,
        later_value=later.value,
        since=earlier.said_at if retracts else None,
        until=later.said_at if retracts else None,
        valid_from=began if retracts else None,
    )
