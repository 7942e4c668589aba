"""Turns a missing optional dependency into the command that installs it."""

from collections.abc import Iterator
from contextlib import contextmanager

from nowthen.errors import NowthenError


class MissingExtraError(NowthenError, ImportError):
    """A feature needs packages that are not installed."""


@contextmanager
def needs(extra: str) -> Iterator[None]:
    """Wrap it around the imports that only the extra provides."""
    try:
        yield
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f'This needs {error.name}, from the "{extra}" extra: pip install "nowthen[{extra}]"'
        ) from error
