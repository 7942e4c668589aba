"""When a memory fades. Fading hides a memory from summaries, and deletes nothing."""

from typing import Any

from nowthen.records import Kind

HALF_LIFE_DAYS: dict[Kind, float] = {"episodic": 30, "goal": 365, "preference": 730, "fact": 730}
NEVER_FADES = 0.85  # The importance of names, allergies and the like.
HALF_LIVES = 2


def has_faded(half_life: Any, importance: Any, mentions: Any, silent_days: Any) -> Any:
    """Of one memory, or of arrays. Importance and each repeat stretch the kind's half-life."""
    lasts = HALF_LIVES * half_life * (0.5 + importance) * mentions
    return (importance < NEVER_FADES) & (silent_days > lasts)
