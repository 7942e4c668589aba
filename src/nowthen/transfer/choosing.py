"""Which brains an export or a check covers."""

from nowthen.errors import NotFoundError
from nowthen.store import Store


def brains(store: Store, only: str | None) -> list[str]:
    """A mistyped name must not pass for an empty brain."""
    names = store.brains()
    if only is not None and only not in names:
        raise NotFoundError(f"The store has no brain {only!r}. `nowthen brains` lists them.")
    return names if only is None else [only]
