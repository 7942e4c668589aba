"""A LangGraph BaseStore on a brain. A namespace is a scope, and an item is a keyed memory."""

import asyncio
import hashlib
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any
from urllib.parse import unquote

from nowthen import checking
from nowthen.brain import Brain, workings
from nowthen.claims import Message
from nowthen.errors import InputError
from nowthen.extras import needs
from nowthen.integrations import filters
from nowthen.storage import keyed, reads
from nowthen.storage.ledger import AnyRow
from nowthen.writing import erasing, pipeline

with needs("agent"):
    from langgraph.store.base import (
        BaseStore,
        GetOp,
        Item,
        ListNamespacesOp,
        Op,
        PutOp,
        Result,
        SearchItem,
        SearchOp,
        get_text_at_path,
    )

__all__ = ["NowthenStore"]

Namespace = tuple[str, ...]

PREFIX = "langgraph:"
LONGEST_TEXT = 4000  # Characters of a value that are searched.
_ESCAPED = re.compile("[%.\x00]")


class NowthenStore(BaseStore):
    """Pass it to `graph.compile(store=...)`. `fields` are the paths to search; by default, all."""

    def __init__(self, brain: Brain, *, fields: Sequence[str] | None = None) -> None:
        if not isinstance(brain, Brain) or isinstance(fields, str):
            raise InputError("Write NowthenStore(store.brain(name)), with any fields in a list.")
        self._brain, self._workings, self._fields = brain, workings(brain), fields

    def batch(self, ops: Iterable[Op]) -> list[Result]:
        """As in LangGraph's own stores, reads see none of the batch's writes."""
        ops = list(ops)
        results = [self._read(op) for op in ops]
        puts = {(tuple(op.namespace), op.key): op for op in ops if isinstance(op, PutOp)}.values()
        messages = [self._message(op) for op in puts if op.value is not None]
        pipeline.write_values(self._workings, messages)
        self._delete([op for op in puts if op.value is None])
        return results

    async def abatch(self, ops: Iterable[Op]) -> list[Result]:
        return await asyncio.to_thread(self.batch, list(ops))

    def history(self, namespace: Namespace, key: str) -> list[Item]:
        """Every value of a key, oldest first. Each one's `created_at` is when it was put."""
        if (row := self._latest(namespace, key)) is None:
            return []
        return [
            Item(
                namespace=namespace,
                key=key,
                value=memory.metadata["value"],
                created_at=memory.sources[0].said_at,
                updated_at=memory.sources[-1].said_at,
            )
            for memory in self._brain.history(row.id)
            if "value" in memory.metadata
        ]

    def _read(self, op: Op) -> Result:
        if isinstance(op, GetOp):
            row = self._latest(op.namespace, op.key)
            fields = row and _fields(row)
            return Item(**fields) if fields else None
        if isinstance(op, PutOp):
            return None
        if min(op.limit, op.offset) < 0:
            raise InputError("limit and offset cannot be negative.")
        if isinstance(op, SearchOp):
            return list(islice(self._search(op), op.offset, op.offset + op.limit))
        return self._namespaces(op)[op.offset : op.offset + op.limit]

    def _latest(self, namespace: Namespace, key: str) -> AnyRow | None:
        with self._workings.viewing() as view:
            return keyed.latest(view.ledger, _scope(namespace), _key(key))

    def _search(self, op: SearchOp) -> Iterator[SearchItem]:
        """The nearest in meaning first, and then the newest."""
        vector = self._workings.shared.embed([op.query])[0] if op.query else None
        prefix = _scope(op.namespace_prefix)
        with self._workings.searching() as (index, view):
            rows = keyed.latest_in(view.ledger, (s for s in index.scopes if s.startswith(prefix)))
            similarity = None
            if rows and vector is not None:
                similarity = index.similarity(view.ledger, vector)
        rows.sort(key=lambda row: (row.last_said_at, row.lead), reverse=True)
        if similarity is not None:
            rows.sort(key=lambda row: -similarity[row.lead])
        unscored = []
        for row in rows:
            fields = _fields(row)
            if not (fields and filters.has(fields["value"], op.filter or {})):
                continue
            if similarity is None:
                yield SearchItem(**fields)
            elif json.loads(row.metadata).get("indexed"):
                yield SearchItem(**fields, score=float(similarity[row.lead]))
            else:
                unscored.append(SearchItem(**fields))
        yield from unscored

    def _namespaces(self, op: ListNamespacesOp) -> list[Namespace]:
        with self._workings.viewing() as view:
            scopes = [scope for scope in keyed.scopes(view.ledger) if scope.startswith(PREFIX)]
        found = {
            namespace[: op.max_depth]
            for namespace in map(_namespace, scopes)
            if all(
                filters.fits(namespace, condition.path, at_end=condition.match_type == "suffix")
                for condition in op.match_conditions or ()
            )
        }
        return sorted(found)

    def _message(self, op: PutOp) -> Message:
        value, indexed = dict(op.value or {}), op.index is not False
        item = {"namespace": [*op.namespace], "key": op.key, "value": value, "indexed": indexed}
        if checking.metadata(item) != item:
            raise InputError(
                "A value must come back from JSON as it went in: use lists, not tuples, and "
                "string keys. Nothing was stored."
            )
        fields = {
            "text": _text(value, op.index or self._fields),
            "at": self._workings.shared.now(),
            "source": "LangGraph",
            "scope": _scope(op.namespace),
            "key": _key(op.key),
            "kind": "fact",
            "role": "agent",
            "metadata": item,
        }
        return checking.message(self._workings.shared, fields, note=True)

    def _delete(self, ops: Sequence[PutOp]) -> None:
        if not ops:
            return
        with self._workings.viewing() as view:
            ids = {
                claim.memory
                for op in ops
                for claim in reads.under_key(view.ledger, _scope(op.namespace), _key(op.key))
                if claim.memory
            }
        if ids:
            erasing.forget_memories(self._workings, list(ids))


def _scope(namespace: Namespace) -> str:
    """Every label ends in a period, so a namespace's scope begins with those of its prefixes."""
    labels = (_ESCAPED.sub(lambda found: f"%{ord(found[0]):02x}", label) for label in namespace)
    return PREFIX + "".join(f"{label}." for label in labels)


def _namespace(scope: str) -> Namespace:
    return tuple(map(unquote, scope.removeprefix(PREFIX).split(".")[:-1]))


def _key(key: str) -> str:
    """LangGraph allows keys that a brain does not, such as empty or very long ones."""
    if key.strip() and key.isprintable() and len(key) <= checking.LONGEST_NAME and key[0] != "#":
        return key
    return f"#{hashlib.sha256(ascii(key).encode()).hexdigest()}"


def _fields(row: AnyRow) -> dict[str, Any] | None:
    """None for a memory that something else wrote into one of these scopes."""
    item = json.loads(row.metadata)
    if not {"namespace", "key", "value"} <= item.keys():
        return None
    return {
        "namespace": tuple(item["namespace"]),
        "key": item["key"],
        "value": item["value"],
        "created_at": row.first_said_at,
        "updated_at": row.last_said_at,
    }


def _text(value: dict[str, Any], paths: Sequence[str] | None) -> str:
    """What is searched, and what a person sees of the item in the brain."""
    if paths:
        lines = [text for path in paths for text in get_text_at_path(value, path)]
    else:
        lines = [
            f"{name}: {part if isinstance(part, str) else json.dumps(part, ensure_ascii=False)}"
            for name, part in value.items()
        ]
    return "\n".join(lines)[:LONGEST_TEXT].replace("\x00", " ").strip() or "(no text)"
