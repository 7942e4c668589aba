"""Brain: the memory of one user, workspace or project."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from typing import Any, Literal, get_args

from nowthen import checking
from nowthen.errors import InputError, NotFoundError
from nowthen.knowledge import briefing, goal_steps, graph, profile, retention
from nowthen.knowledge.goals import Goals
from nowthen.knowledge.graph import Graph
from nowthen.llm.verdict import reviewed
from nowthen.reading import moments
from nowthen.reading.moments import When
from nowthen.recall import verdict
from nowthen.recall.question import read_question
from nowthen.recall.search import Filters, search
from nowthen.records import (
    Briefing,
    Entity,
    EntityType,
    Expiry,
    Hit,
    Kind,
    Memory,
    Profile,
    Recall,
    Relation,
    Source,
    Status,
    Write,
)
from nowthen.storage import listing, reads
from nowthen.workings import Workings
from nowthen.writing import amending, erasing
from nowthen.writing.pipeline import write

PAGE = 200


class Brain:
    """Get one from `Store.brain`. Nothing crosses from one brain to another.

    Times are a `datetime`, a `date` or text such as "2026-03-01" or "Feb 2026". A bare date
    starts the day on a write and ends it on a read.
    """

    def __init__(self, workings: Workings) -> None:
        self._workings = workings

    @property
    def name(self) -> str:
        return self._workings.brain

    @property
    def goals(self) -> Goals:
        return Goals(self._workings)

    @property
    def graph(self) -> Graph:
        return Graph(self._workings)

    def __repr__(self) -> str:
        return f"<Brain {self.name!r}>"

    def remember(
        self,
        text: str,
        *,
        at: When | None = None,
        source: str | None = None,
        scope: str | None = None,
        key: str | None = None,
        kind: Kind | None = None,
        metadata: Mapping[str, Any] | None = None,
        role: str = "user",
        speaker: str | None = None,
        undated: bool = False,
        idempotency_key: str | None = None,
    ) -> Write:
        """Store a note. It is not judged for worth, and each claim in it becomes a memory.

        `source` is a label to cite. A text with a `key` is never split, and replaces the key's
        last value. `undated` marks a document of unknown age, which displaces nothing dated.
        A second write with the same `idempotency_key` does nothing.
        """
        fields = {
            "text": text,
            "at": at,
            "source": source,
            "scope": scope,
            "key": key,
            "kind": kind,
            "metadata": metadata,
            "role": role,
            "speaker": speaker,
            "undated": undated,
            "idempotency_key": idempotency_key,
        }
        return self._write(fields, note=True)

    def observe(
        self,
        text: str,
        *,
        at: When | None = None,
        source: str | None = None,
        scope: str | None = None,
        role: str = "user",
        speaker: str | None = None,
        conversation: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        save: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Write:
        """Store a chat turn, and make memories of what is worth keeping in it.

        Only the role `user` gives memories. `save` overrules the judgement of worth, either way.
        """
        fields = {
            "text": text,
            "at": at,
            "source": source,
            "scope": scope,
            "role": role,
            "speaker": speaker,
            "conversation": conversation,
            "metadata": metadata,
            "save": save,
            "idempotency_key": idempotency_key,
        }
        return self._write(fields, note=False)

    def remember_many(self, notes: Iterable[Mapping[str, Any]]) -> list[Write]:
        """`remember` for each mapping of its arguments, in batches. All are checked first."""
        return self._write_many(notes, note=True)

    def observe_many(self, messages: Iterable[Mapping[str, Any]]) -> list[Write]:
        """`observe` for each mapping of its arguments, in batches. All are checked first."""
        return self._write_many(messages, note=False)

    def recall(
        self,
        question: str,
        *,
        at: When | None = None,
        as_of: When | None = None,
        scope: str | None = None,
        limit: int = 5,
    ) -> Recall:
        """Answer a question, or say that the answer was never told.

        `at` is when it is asked, which "last week" counts from. `as_of` is the day it is about.
        """
        text = checking.text(question, "question", checking.LONGEST_QUERY)
        now = self._moment(at, "at") or self._workings.shared.now()
        asked = read_question(text, now, self._moment(as_of, "as_of"))
        found = verdict.recall(self._workings, asked, checking.scope(scope), checking.limit(limit))
        return reviewed(self._workings, found)

    def search(
        self,
        query: str,
        *,
        as_of: When | None = None,
        scope: str | None = None,
        kind: Kind | None = None,
        metadata: Mapping[str, Any] | None = None,
        limit: int = 10,
        rerank: bool = False,
    ) -> list[Hit]:
        """Rank memories and turns, past ones too. With `as_of`, only what held on that day."""
        text = checking.text(query, "query", checking.LONGEST_QUERY)
        moment, wanted = self._moment(as_of, "as_of"), checking.metadata(metadata)
        filters = Filters(checking.scope(scope), moment, checking.kind(kind), wanted)
        return search(self._workings, text, filters, checking.limit(limit), rerank=rerank)

    def memories(
        self,
        *,
        status: Status | Literal["all"] = "current",
        as_of: When | None = None,
        kind: Kind | None = None,
        scope: str | None = None,
    ) -> Iterator[Memory]:
        """Every matching memory, in the order recorded. With no `scope`, those of all scopes."""
        at = self._moment(as_of, "as_of") or self._workings.shared.now()
        wanted = checking.one_of(status, "status", (*get_args(Status), "all"))
        query = listing.selected(
            wanted, at, kind=checking.kind(kind), scope=checking.optional_name(scope, "scope")
        )

        def pages() -> Iterator[Memory]:
            after = -1
            while True:
                with self._workings.viewing(at) as view:
                    leads = listing.page(view.ledger, query, after, PAGE)
                    page = view.memories(leads)
                yield from page
                if len(leads) < PAGE:
                    return
                after = leads[-1]

        return pages()

    def sources(self, *, conversation: str | None = None) -> Iterator[Source]:
        """Everything that was said and kept, whole, in the order recorded."""
        name = checking.optional_name(conversation, "conversation")

        def pages() -> Iterator[Source]:
            after = -1
            while True:
                with self._workings.viewing() as view:
                    rows = listing.source_page(view.ledger, name, after, PAGE)
                yield from map(view.source, rows)
                if len(rows) < PAGE:
                    return
                after = rows[-1].number

        return pages()

    def get(
        self, id: str | None = None, *, key: str | None = None, scope: str | None = None
    ) -> Memory:
        """A memory by its id, or the current value of a key. Raises NotFoundError."""
        if (id is None) == (key is None):
            raise InputError("Give either an id or a key.")
        with self._workings.viewing() as view:
            if id is not None:
                leads = [reads.memory(view.ledger, checking.name(id, "id")).run.lead]
            else:
                leads = reads.in_effect(
                    view.ledger, checking.scope(scope), checking.name(key, "key"), view.at
                )
            for memory in view.memories(leads):
                return memory
        raise NotFoundError(f"The brain {self.name!r} has no current value for the key {key!r}.")

    def history(self, id: str) -> list[Memory]:
        """A memory with everything that came before and after it, oldest first."""
        with self._workings.viewing() as view:
            return view.memories(reads.thread(view.ledger, checking.name(id, "id")))

    def briefing(
        self,
        topic: str | None = None,
        *,
        limit: int = 3,
        at: When | None = None,
        scope: str | None = None,
    ) -> Briefing:
        """The memories to start a conversation with. None is replaced, faded or a closed goal."""
        if topic not in (None, ""):
            checking.text(topic, "topic", checking.LONGEST_QUERY)
        most, moment = checking.limit(limit), self._moment(at, "at")
        return briefing.brief(self._workings, topic, most, moment, checking.scope(scope))

    def profile(
        self, *, at: When | None = None, scope: str | None = None, prose: bool = False
    ) -> Profile:
        """A short, grouped summary of what holds now. `prose` has the store's LLM word it."""
        moment = self._moment(at, "at")
        return profile.summarise(self._workings, moment, checking.scope(scope), prose=bool(prose))

    def entities(
        self,
        *,
        type: EntityType | None = None,
        as_of: When | None = None,
        scope: str | None = None,
    ) -> list[Entity]:
        """Whatever the memories name, the most important first. With no `scope`, in all scopes."""
        wanted = None if type is None else checking.one_of(type, "type", get_args(EntityType))
        with graph.opened(self._workings, as_of, scope) as network:
            found = network.entities(network.ranked()).values()
        return [entity for entity in found if wanted in (None, entity.type)]

    def relations(
        self,
        entity: str | None = None,
        *,
        status: Status | Literal["all"] = "current",
        as_of: When | None = None,
        scope: str | None = None,
    ) -> list[Relation]:
        """Every relation, or those of one entity by any of its names, oldest first."""
        wanted = checking.one_of(status, "status", (*get_args(Status), "all"))
        name = checking.optional_name(entity, "entity")
        with graph.opened(self._workings, as_of, scope) as network:
            touching = None if name is None else {network.find(name)}
            return network.relations(network.edges(touching, wanted))

    def edit(self, id: str, text: str) -> Memory:
        """Correct a memory. The old wording is retracted, and stays in the new memory's history."""
        old = self.get(id)
        if old.kind == "goal":
            text = goal_steps.reworded(old, checking.text(text, "text"))
        fields = {"text": text, "source": "edit", "metadata": old.metadata}
        message = checking.message(self._workings.shared, fields, note=True)
        return amending.edit(self._workings, old, message)

    def pin(self, id: str, pinned: bool = True) -> Memory:
        """A pinned memory never fades."""
        amending.pin(self._workings, checking.name(id, "id"), pinned=bool(pinned))
        return self.get(id)

    def settle(self, id: str, *, keep: str) -> None:
        """Close a memory's conflict. `keep` is the id of the memory that is right, or "both"."""
        amending.settle(self._workings, checking.name(id, "id"), checking.name(keep, "keep"))

    def undo(self, id: str) -> None:
        """Take back a wrong replacement, retraction, conflict or merge, from either side of it."""
        amending.undo(self._workings, checking.name(id, "id"))

    def forget(
        self,
        id: str | None = None,
        *,
        source_id: str | None = None,
        conversation: str | None = None,
    ) -> int:
        """Destroy a memory, a source or a conversation. Gives the number of memories destroyed.

        A goal goes with its whole history, since every step repeats its words.
        """
        options = {"memory": id, "id": source_id, "conversation": conversation}
        given = {column: value for column, value in options.items() if value is not None}
        if len(given) != 1:
            raise InputError("Give one of an id, a source_id or a conversation.")
        [(column, value)] = given.items()
        value = checking.name(value, "The thing to forget")
        with self._workings.write_lock:
            with self._workings.viewing() as view:
                steps = goal_steps.forgotten_with(view, column, value)
            destroyed = erasing.forget_memories(self._workings, steps) if steps else 0
            return destroyed + erasing.forget(self._workings, column, value)

    def expire(
        self, days: int | None = None, *, kind: Kind | None = None, dry_run: bool = False
    ) -> Expiry:
        """Destroy what was last said over `days` ago, by default $NOWTHEN_RETENTION_DAYS.

        With neither, nothing expires. Pinned memories, open goals and what lies ahead are kept.
        """
        return retention.expire(self._workings, days, checking.kind(kind), dry_run=bool(dry_run))

    def erase(self) -> None:
        """Destroy everything in this brain."""
        erasing.erase(self._workings)

    def _moment(self, when: When | None, name: str) -> datetime | None:
        return None if when is None else moments.end_of(when, self._workings.shared.zone, name)

    def _write(self, fields: Mapping[str, Any], *, note: bool) -> Write:
        message = checking.message(self._workings.shared, fields, note=note)
        return write(self._workings, [message])[0]

    def _write_many(self, items: Iterable[Mapping[str, Any]], *, note: bool) -> list[Write]:
        if isinstance(items, str | Mapping) or not isinstance(items, Iterable):
            raise InputError("Give a list of messages, as in [{'text': ...}]. Nothing was written.")
        messages = []
        for number, fields in enumerate(items, 1):
            try:
                messages.append(checking.message(self._workings.shared, fields, note=note))
            except InputError as error:
                raise InputError(f"Message {number}: {error} Nothing was written.") from error
        return write(self._workings, messages)


def workings(brain: Brain) -> Workings:
    """For nowthen's own surfaces, where they need more than the public methods. Not public."""
    return brain._workings
