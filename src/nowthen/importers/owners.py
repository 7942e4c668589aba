"""Decides where the memories of a file go when it says whose they are."""

from collections.abc import Collection

from nowthen.errors import InputError

OTHERS = "memories of other brains or users"
NAMED_IN_ERRORS = 5


def destinations(owners: Collection[str], chosen: str | None) -> dict[str, str]:
    """The brain for each owner who is to be imported. Two owners never share one."""
    if chosen is None:
        return {owner: owner for owner in owners}
    if len(owners) <= 1:
        return dict.fromkeys(owners, chosen)
    if chosen not in owners:
        some = ", ".join(repr(owner[:40]) for owner in sorted(owners)[:NAMED_IN_ERRORS])
        raise InputError(
            f"It holds {len(owners)} brains or users, such as {some}, and none is {chosen!r}. "
            "Name one of them with --brain, or leave --brain out to give each its own."
        )
    return {chosen: chosen}
