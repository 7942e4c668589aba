"""Writes a file whole or not at all."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nowthen.errors import InputError, StoreError


@contextmanager
def replacing(target: Path) -> Iterator[Path]:
    """A new file that only its owner can read. It takes the target's place if all goes well."""
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{target} is not a regular file. Give a file's name.")
        if not target.parent.is_dir():
            raise InputError(f"The folder {target.parent} does not exist. Nothing was written.")
        handle, name = tempfile.mkstemp(".partial", ".nowthen-", target.parent)
        try:
            with os.fdopen(handle, "wb") as file:
                yield Path(name)
                os.fsync(file)
            Path(name).replace(target)
        finally:
            Path(name).unlink(missing_ok=True)
    except OSError as error:
        raise StoreError(f"Cannot write {target}: {error.strerror}. It was not changed.") from error
