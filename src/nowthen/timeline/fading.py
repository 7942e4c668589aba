"""How strongly a memory is held. Fading hides a memory from summaries, and deletes nothing."""

from datetime import datetime

from nowthen.records import Kind

HALF_LIFE_DAYS: dict[Kind, float] = {"episodic": 30, "goal": 365, "preference": 730, "fact": 730}
NEVER_FADES = 0.85  # The importance of names, allergies and the like.
FADED_BELOW = 0.25


def strength(
    kind: Kind, importance: float, mentions: int, last_said_at: datetime, at: datetime
) -> float:
    """1 when just said, halving at a pace that importance and each repeat slow down."""
    if importance >= NEVER_FADES:
        return 1.0
    half_life = HALF_LIFE_DAYS[kind] * (0.5 + importance) * mentions
    days = max((at - last_said_at).total_seconds() / 86_400, 0)
    return float(0.5 ** (days / half_life))
