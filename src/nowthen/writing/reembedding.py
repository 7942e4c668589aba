"""Remakes a store's vectors for another model, in steps that survive an interruption.

Until the last step, the setting that names the maker holds the place reached instead. It then
matches no model, so no process reads or writes a mixture.
"""

import logging
import re
from collections.abc import Callable, Iterator, Sequence

import numpy as np
from sqlalchemy import Connection

from nowthen.claims import Vector
from nowthen.errors import StoreError
from nowthen.extras import command_line
from nowthen.llm import embedders
from nowthen.models.embedder import Embedder
from nowthen.models.encoder import fingerprint, quantised
from nowthen.models.message import message_model
from nowthen.reading.describing import LONGEST_ANALYSED
from nowthen.storage import vectors
from nowthen.storage.database import Database, set_setting
from nowthen.storage.vectors import SEARCH, SLOTS, START, Place
from nowthen.words import visible
from nowthen.workings import embed

log = logging.getLogger("nowthen")

PAGE = 256
_UNFINISHED = re.compile(r"unfinished at (-?\d+) (-?\d+): (.*)", re.DOTALL)


def make_ready(database: Database, embedder: Embedder) -> None:
    """Refuses another embedder's store. Slots follow this release's adapter by themselves."""
    wanted = {SEARCH: embedder.name, SLOTS: fingerprint("message")}
    made_by = database.settings()
    if wanted.keys() - made_by.keys():
        with database.transaction(write=True) as connection:
            made_by = wanted | vectors.makers(connection)
            for kind in wanted:
                set_setting(connection, kind, made_by[kind])
    if made_by[SEARCH] != embedder.name:
        raise _mismatch(database.backend.description, made_by[SEARCH], embedder)
    if made_by[SLOTS] != wanted[SLOTS]:
        log.warning("nowthen: bringing the store up to this release's reader (once)")
        for _ in _remake(database, SLOTS, wanted[SLOTS], slots_of):
            pass


def reembed(database: Database, embedder: Embedder) -> Iterator[int]:
    """Gives the size of each page as it is done."""
    return _remake(database, SEARCH, embedder.name, lambda texts: embed(embedder, texts))


def _mismatch(where: str, made_by: str, embedder: Embedder) -> StoreError:
    if setting := embedders.setting_for(embedder):
        how = f"`{command_line('nowthen', 'reembed', '--store', where, '--embedder', setting)}`"
    else:
        how = f"`nowthen.reembed({where!r}, embedder=...)`, the Python form of `nowthen reembed`"
    if unfinished := _UNFINISHED.fullmatch(made_by):
        return StoreError(
            f"{where} is part of the way through a change to the embedder {unfinished[3]}. Its "
            f"memories are safe. Unless that change is still running, run {how}."
        )
    return StoreError(
        f"{where} was embedded with {made_by}, not {embedder.name}. Nothing was changed. Open it "
        f"with that embedder, or change over with {how}."
    )


def slots_of(texts: Sequence[str]) -> Vector:
    analyses = message_model().analyse([text[:LONGEST_ANALYSED] for text in texts])
    return quantised(np.stack([analysis.slot for analysis in analyses]))


def _remake(
    database: Database, kind: str, maker: str, make: Callable[[Sequence[str]], Vector]
) -> Iterator[int]:
    """Several processes may do this at once: a page counts only if the place has not moved."""
    if database.settings().get(kind) == maker:
        return
    make(["Does this model work?"])  # If not, the store stays as it is.
    _begin(database, kind, maker)
    while True:
        with database.transaction() as connection:
            if (place := _place(connection, kind, maker)) is None:
                return
            rows = vectors.page(connection, kind, place, PAGE)
        if not rows:
            with database.transaction(write=True) as connection:
                if _place(connection, kind, maker) == place:
                    set_setting(connection, kind, maker)
            continue
        made = make([visible(row.text) for row in rows])
        with database.writing(rows[0].name) as ledger:
            if _place(ledger.connection, kind, maker) != place:
                continue
            vectors.replace(ledger, kind, [row.number for row in rows], made)
            _reach(ledger.connection, kind, maker, (rows[-1].brain, rows[-1].number))
        yield len(rows)


def _begin(database: Database, kind: str, maker: str) -> None:
    with database.transaction(write=True) as connection:
        found = vectors.makers(connection).get(kind, "")
        unfinished = _UNFINISHED.fullmatch(found)
        if (unfinished[3] if unfinished else found) != maker:
            _reach(connection, kind, maker, START)
    # A write that began under the old model holds its brain's lock until it has landed.
    for name in database.brain_names():
        with database.writing(name):
            pass


def _reach(connection: Connection, kind: str, maker: str, place: Place) -> None:
    set_setting(connection, kind, f"unfinished at {place[0]} {place[1]}: {maker}")


def _place(connection: Connection, kind: str, maker: str) -> Place | None:
    """None when it is all done."""
    found = vectors.makers(connection)[kind]
    if found == maker:
        return None
    if (unfinished := _UNFINISHED.fullmatch(found)) and unfinished[3] == maker:
        return int(unfinished[1]), int(unfinished[2])
    raise StoreError(
        "Another process is changing this store to another model, so this one stopped."
    )
