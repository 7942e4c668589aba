"""Copies a SQLite store while it is in use."""

import os
from pathlib import Path

from nowthen.errors import InputError
from nowthen.storage import transfer
from nowthen.store import Store, shared
from nowthen.transfer.targets import replacing


def backup(store: Store, path: str | os.PathLike[str]) -> None:
    """The copy is itself a store, with everything that had been written when it began."""
    database, target = shared(store).database, Path(path).expanduser()
    if transfer.file_of(database) is None:
        raise InputError(
            "`backup` copies SQLite files. For PostgreSQL, use pg_dump or `nowthen export`."
        )
    # SQLite would apply a log that an earlier file of this name left behind.
    for taken in (target, Path(f"{target}-wal")):
        if os.path.lexists(taken):
            raise InputError(f"{taken} exists, and a backup overwrites nothing. Give a new name.")
    with replacing(target) as partial:
        transfer.copy_file(database, partial)
