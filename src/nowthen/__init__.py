"""Long-term memory for AI agents: what is true now, what was true then, and what was never told."""

from importlib import import_module
from typing import TYPE_CHECKING

from nowthen.errors import InputError, ModelError, NotFoundError, NowthenError, StoreError

if TYPE_CHECKING:
    from nowthen.brain import Brain
    from nowthen.records import (
        Briefing,
        Change,
        Entity,
        Expiry,
        Goal,
        GoalChange,
        Hit,
        Memory,
        Profile,
        Recall,
        Relation,
        Source,
        Write,
    )
    from nowthen.store import Store, open, reembed

__version__ = "0.1.0"
__all__ = [
    "Brain",
    "Briefing",
    "Change",
    "Entity",
    "Expiry",
    "Goal",
    "GoalChange",
    "Hit",
    "InputError",
    "Memory",
    "ModelError",
    "NotFoundError",
    "NowthenError",
    "Profile",
    "Recall",
    "Relation",
    "Source",
    "Store",
    "StoreError",
    "Write",
    "open",
    "reembed",
]

_HOMES = {"Brain": "brain", "Store": "store", "open": "store", "reembed": "store"}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        """NumPy and SQLAlchemy load when a store is first needed, and not with the package."""
        if name not in __all__:
            raise AttributeError(f"module 'nowthen' has no attribute {name!r}")
        return getattr(import_module(f"nowthen.{_HOMES.get(name, 'records')}"), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
