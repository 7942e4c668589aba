"""A brain's mentions and relations in memory, with what the graph needs of their claims."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sqlalchemy import Select, Table, and_, bindparam, select

from nowthen.claims import GLOBAL, SPEAKER
from nowthen.storage.caching import Codes, Columns, Replica
from nowthen.storage.ledger import AnyRow, Ledger, ours
from nowthen.storage.schema import NEVER, claims, memories, mentions, raw, relations

# A relation in a claim. A mention is one too: its subject is the name, its predicate the type.
ROW = np.dtype(
    [*((name, np.int32) for name in ("claim", "subject", "predicate", "object")), ("chance", float)]
)
Rows = NDArray[np.void]
Evidence = dict[str, NDArray[Any]]  # The fields of Said, as columns.
Spelling = tuple[str, str | None, str, int]  # As written, its speaker, its type, and its count.


class Said(NamedTuple):
    """When and how surely a row was said, and how its memory stands. Times are microseconds."""

    confidence: float
    claim: int
    source: int
    said_at: int
    importance: float
    memory: int  # Its code in `memory_ids`.
    pinned: bool
    retracted: bool
    valid_from: int
    valid_to: int


class Naming(NamedTuple):
    """A claim that two names mean the same, as "my sister Ilka" does."""

    ends: tuple[str, str]
    speaker: str | None
    said: Said


_CHANGED = ours(claims), claims.c.revision > bindparam("revision")
_CLAIMS = (
    select(
        *(claims.c[name] for name in ("number", "scope", "speaker", "memory")),
        *(claims.c[name] for name in ("source", "importance", "confidence")),
        raw(claims.c.said_at),
        memories.c.pinned,
        memories.c.retracted,
        raw(memories.c.valid_from),
        raw(memories.c.valid_to, NEVER),
    )
    .join(memories, and_(memories.c.brain == claims.c.brain, memories.c.id == claims.c.memory))
    .where(*_CHANGED)
)


def _changed(table: Table, *triple: str) -> Select[*tuple[Any, ...]]:
    return (
        select(table.c.claim, *(table.c[name] for name in triple), table.c.confidence)
        .join(claims, and_(claims.c.brain == table.c.brain, claims.c.number == table.c.claim))
        .where(*_CHANGED, claims.c.memory.is_not(None))
    )


_MENTIONS = _changed(mentions, "name", "type")
_RELATIONS = _changed(relations, "subject", "predicate", "object")


class Statements(Replica):
    def _clear(self) -> None:
        self.memory_ids: Codes[str] = Codes()
        self.predicates: Codes[str] = Codes()
        self.wordings: Codes[tuple[str, str | None]] = Codes()  # A name, and who said it.
        self._scopes: Codes[str] = Codes()
        self._speakers: Codes[str | None] = Codes()
        self._mentions = self._relations = np.zeros(0, ROW)
        self.claims = Columns(
            **dict.fromkeys(("scope", "speaker", "memory", "source"), np.int32),
            **dict.fromkeys(("importance", "confidence"), float),
            said_at=np.int64,
        )
        self._memories = Columns(
            **dict.fromkeys(("pinned", "retracted"), np.bool_),
            **dict.fromkeys(("valid_from", "valid_to"), np.int64),
        )

    def _load(self, ledger: Ledger) -> None:
        self.claims.grow(ledger.next_entry)
        changed = np.zeros(ledger.next_entry, np.bool_)
        for page in ledger.pages(_CLAIMS, revision=self.revision):
            changed[self._update_claims(page)] = True

        def renewed(rows: Rows, query: Select[*tuple[Any, ...]]) -> Rows:
            pages = ledger.pages(query, revision=self.revision)
            return np.concatenate([rows[~changed[rows["claim"]]], *map(self._coded, pages)])

        self._mentions = renewed(self._mentions, _MENTIONS)
        self._relations = renewed(self._relations, _RELATIONS)

    def _update_claims(self, page: Sequence[AnyRow]) -> list[int]:
        numbers, scopes, speakers, ids, *rest = zip(*page, strict=True)
        source, importance, confidence, said_at, pinned, retracted, start, end = rest
        memory = self.memory_ids.of(ids)
        self.claims.set(
            numbers,
            scope=self._scopes.of(scopes),
            speaker=self._speakers.of(speakers),
            memory=memory,
            source=source,
            importance=importance,
            confidence=confidence,
            said_at=said_at,
        )
        self._memories.grow(len(self.memory_ids))
        self._memories.set(
            memory, pinned=pinned, retracted=retracted, valid_from=start, valid_to=end
        )
        return list(numbers)

    def _coded(self, page: Sequence[AnyRow]) -> Rows:
        rows = np.zeros(len(page), ROW)
        rows["claim"], subjects, predicates, *objects, rows["chance"] = zip(*page, strict=True)
        speakers = [self._speakers.decoded[n] for n in self.claims.speaker[rows["claim"]].tolist()]
        rows["predicate"] = self.predicates.of(predicates)
        for end, names in zip(("subject", "object"), (subjects, *objects), strict=False):
            rows[end] = self.wordings.of(zip(names, speakers, strict=True))
        return rows

    def seen_from(self, scope: str | None) -> tuple[Rows, Rows]:
        """Mentions and relations. A scope sees itself and `global`; None sees all."""
        named, related = self._mentions, self._relations
        if scope is not None:
            seen = np.isin(self.claims.scope, [self._scopes.get(s, -1) for s in (scope, GLOBAL)])
            named, related = named[seen[named["claim"]]], related[seen[related["claim"]]]
        selves = [self.wordings.get((SPEAKER, speaker), -1) for speaker in self._speakers]
        spoken = related[np.isin(related["subject"], selves)]
        spoken["predicate"] = self.predicates["person"]  # A relation of "I" mentions the speaker.
        return np.concatenate([named, spoken]), related

    def spellings(self, named: Rows) -> list[Spelling]:
        kinds = len(self.predicates)
        pairs = named["subject"].astype(np.int64) * kinds + named["predicate"]
        found, counts = np.unique(pairs, return_counts=True)
        return [
            (*self.wordings.decoded[pair // kinds], self.predicates.decoded[pair % kinds], count)
            for pair, count in zip(found.tolist(), counts.tolist(), strict=True)
        ]

    def namings(self, related: Rows) -> list[Naming]:
        rows = in_order(related[related["predicate"] == self.predicates["is"]])
        ends = ([self.wordings.decoded[n] for n in rows[e].tolist()] for e in ("subject", "object"))
        return [
            Naming((one, other), speaker, said)
            for (one, speaker), (other, _), said in zip(*ends, self.said(rows), strict=True)
            if not said.retracted
        ]

    def evidence(self, rows: Rows) -> Evidence:
        claim = rows["claim"]
        found = {
            "confidence": rows["chance"] * self.claims.confidence[claim],
            "claim": claim,
            **{name: getattr(self.claims, name)[claim] for name in Said._fields[2:6]},
        }
        return found | {n: getattr(self._memories, n)[found["memory"]] for n in Said._fields[6:]}

    def said(self, rows: Rows) -> list[Said]:
        return list(map(Said, *(column.tolist() for column in self.evidence(rows).values())))

    @property
    def bytes(self) -> int:
        arrays = self._mentions.nbytes + self._relations.nbytes
        codes = 200 * (len(self.memory_ids) + len(self.wordings))
        return 16_000 + arrays + codes + self.claims.bytes + self._memories.bytes


def in_order(rows: Rows) -> Rows:
    """As they were said, whichever of them changed last."""
    return rows[np.argsort(rows["claim"], kind="stable")]
