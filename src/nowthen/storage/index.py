"""A brain's search index in memory: vectors, word lists and the columns that ranking needs."""

from collections import OrderedDict
from collections.abc import Sequence
from typing import Any, get_args

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import and_, bindparam, func, select

from nowthen.claims import Vector
from nowthen.models.labels import SLOT_WIDTH
from nowthen.records import Kind
from nowthen.storage.caching import Codes, Columns, Replica
from nowthen.storage.ledger import AnyRow, Ledger, ours
from nowthen.storage.schema import NEVER, claims, entries, memories, raw, sources
from nowthen.storage.scoring import Scores as Scores
from nowthen.storage.scoring import Vectors, matrix
from nowthen.storage.scoring import cosines as cosines
from nowthen.storage.scoring import scales as scales

Numbers = NDArray[np.int64]
Mask = NDArray[np.bool_]

NOBODY = 0  # The code of a missing speaker or conversation.
KINDS: tuple[Kind, ...] = get_args(Kind)
MOST_WORD_LISTS = 4096


def _after(table: Any, *columns: Any) -> Any:
    query = select(table.c.number, *columns).where(
        ours(table), table.c.number >= bindparam("first")
    )
    return query.order_by(table.c.number)


_SOURCES = _after(
    sources,
    *(sources.c[name] for name in ("speaker", "conversation", "scope", "note", "answerable")),
    raw(sources.c.said_at),
)
_ENTRIES = _after(entries, *(entries.c[name] for name in ("source", "turn", "asks", "length")))
_CLAIMS = (
    select(
        claims.c.number,
        claims.c.slot,
        claims.c.kind,
        claims.c.key.is_not(None),
        memories.c.lead.is_not(None),
        func.coalesce(memories.c.retracted, False),
        raw(memories.c.valid_from),
        raw(memories.c.valid_to, NEVER),
        raw(claims.c.event_from),
        raw(claims.c.event_to),
    )
    .outerjoin(
        memories, and_(memories.c.brain == claims.c.brain, memories.c.lead == claims.c.number)
    )
    .where(ours(claims), claims.c.revision > bindparam("revision"), ~claims.c.forgotten)
)


class Index(Replica):
    def _clear(self) -> None:
        self._word_lists: OrderedDict[str, tuple[NDArray[np.int32], int]] = OrderedDict()
        self._last_turns: dict[int, int] = {}
        self._vectors = Vectors()
        self._word_bytes = self.count = 0
        self.mean_length = 1.0
        self.speakers: Codes[str | None] = Codes([None])
        self.scopes: Codes[str] = Codes()
        self._conversations: Codes[str | None] = Codes([None])
        self.sources = Columns(
            **dict.fromkeys(("speaker", "conversation", "scope", "before", "after"), np.int32),
            **dict.fromkeys(("note", "answerable", "asks"), np.bool_),
            said_at=np.int64,
            length=np.float32,
        )
        # The columns from `leads` on describe the memory that an entry's claim leads, if any.
        self.entries = Columns(
            **dict.fromkeys(("source", "scope", "speaker"), np.int32),
            **dict.fromkeys(("length", "slot_scale"), np.float32),
            **dict.fromkeys(("alive", "turn", "claim", "leads", "keyed", "retracted"), np.bool_),
            **dict.fromkeys(("valid_from", "valid_to", "event_from", "event_to"), np.int64),
            kind=np.int8,
            slot=(np.int8, SLOT_WIDTH),
        )

    def _load(self, ledger: Ledger) -> None:
        first_source, first_entry = self.sources.size, self.entries.size
        self.sources.grow(ledger.next_source)
        self.entries.grow(ledger.next_entry)
        for page in ledger.pages(_SOURCES, first=first_source):
            self._add_sources(page)
        for page in ledger.pages(_ENTRIES, first=first_entry):
            self._add_entries(page)
        for page in ledger.pages(_CLAIMS, revision=self.revision):
            self._update_claims(page)
        self.count = int(np.count_nonzero(self.entries.alive))
        self.mean_length = max(float(self.entries.length.sum()) / max(self.count, 1), 1.0)

    def _add_sources(self, rows: Sequence[AnyRow]) -> None:
        numbers, speakers, conversations, scopes, note, answerable, said_at = zip(
            *rows, strict=True
        )
        talks = self._conversations.of(conversations)
        self.sources.set(
            numbers,
            speaker=self.speakers.of(speakers),
            scope=self.scopes.of(scopes),
            conversation=talks,
            note=note,
            answerable=answerable,
            said_at=said_at,
            before=-1,
            after=-1,
        )
        before, after = self.sources.before, self.sources.after
        for number, talk in zip(numbers, talks, strict=True):
            if talk != NOBODY:
                if (last := self._last_turns.get(talk)) is not None:
                    before[number], after[last] = last, number
                self._last_turns[talk] = number

    def _add_entries(self, rows: Sequence[AnyRow]) -> None:
        numbers, sources_, turn, asks, length = zip(*rows, strict=True)
        source = np.array(sources_)
        self.entries.set(numbers, source=source, turn=turn, length=length, alive=True)
        self.entries.set(
            numbers, scope=self.sources.scope[source], speaker=self.sources.speaker[source]
        )
        np.logical_or.at(self.sources.asks, source, asks)
        np.maximum.at(self.sources.length, source, np.array(length, np.float32))

    def _update_claims(self, rows: Sequence[AnyRow]) -> None:
        numbers, blobs, kinds, *columns = zip(*rows, strict=True)
        names = "keyed", "leads", "retracted", "valid_from", "valid_to", "event_from", "event_to"
        slots = matrix(blobs, SLOT_WIDTH)
        self.entries.set(numbers, **dict(zip(names, columns, strict=True)))
        self.entries.set(numbers, slot=slots, slot_scale=scales(slots), claim=True)
        self.entries.set(numbers, kind=list(map(KINDS.index, kinds)))

    def similarity(self, ledger: Ledger, vector: Vector) -> Scores:
        """The cosine with each entry's vector."""
        return self._vectors.similarity(ledger, vector)

    def closeness(self, slot: Vector) -> Scores:
        """The cosine with each claim's slot vector."""
        return cosines(slot, self.entries.slot, self.entries.slot_scale)

    def postings(self, ledger: Ledger, term: str) -> NDArray[np.int32]:
        """The entries that have a term. A list is read from the store once, and then topped up."""
        known, upto = self._word_lists.pop(term, (np.zeros(0, np.int32), 0))
        if upto < ledger.next_entry:
            newer = np.array(ledger.postings(term, upto), np.int32)
            known, upto = np.concatenate([known, newer]), ledger.next_entry
            self._word_bytes += newer.nbytes
        self._word_lists[term] = known, upto
        if len(self._word_lists) > MOST_WORD_LISTS:
            self._word_bytes -= self._word_lists.popitem(last=False)[1][0].nbytes
        return known

    @property
    def bytes(self) -> int:
        overhead = 16_000 + 250 * (len(self._word_lists) + len(self._conversations))
        arrays = self.entries.bytes + self.sources.bytes + self._vectors.bytes
        return arrays + self._word_bytes + overhead


def best(scores: Scores, count: int, allowed: Mask | None = None) -> Numbers:
    """The places of the highest scores, highest first."""
    places = np.arange(len(scores)) if allowed is None else np.flatnonzero(allowed)
    chosen = scores if allowed is None else scores[places]
    if len(places) > count:
        top = np.argpartition(chosen, -count)[-count:]
        places, chosen = places[top], chosen[top]
    return places[np.lexsort((places, -chosen))]
