"""Rows with named fields: those of CSV files, of JSON Lines, and of mem0's exports."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import lru_cache

from nowthen.importers import owners, stamps
from nowthen.importers.claude import text_in
from nowthen.importers.items import (
    Found,
    Item,
    Located,
    MalformedError,
    Notice,
    Options,
    Record,
    Skipped,
    Unreadable,
    fingerprint,
    name_in,
)
from nowthen.importers.json_stream import Records
from nowthen.settings import DEFAULT_BRAIN

# Each field's headings, without case, spaces or punctuation. The first that a row fills is used.
HEADINGS = {
    "text": "text memory content note notes fact message",
    "at": "at saidat date datetime timestamp updatedat createdat created validfrom when time",
    "source": "source label",
    "speaker": "speaker author sender",
    "role": "role",
    "conversation": "conversation conversationid session sessionid",
    "owner": "brain userid",
    **{name: name for name in ("scope", "key", "kind", "metadata", "status", "id")},
}
_FIELDS = {heading: name for name, headings in HEADINGS.items() for heading in headings.split()}
_ROLES = {"human": "user", "ai": "assistant", "bot": "assistant", "model": "assistant"}
_ROLES |= {role: role for role in ("user", "assistant", "system", "tool")}
_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?(?: ?[ap]m)?", re.IGNORECASE)
MEM0_PAGES = (20, 100)
MOST_IGNORED = 20


@lru_cache(maxsize=1024)
def _bare(heading: str) -> str:
    return re.sub(r"[\W_]", "", heading.casefold())


def field_of(heading: str) -> str | None:
    return _FIELDS.get(_bare(heading))


def is_mem0(record: Record) -> bool:
    return "memory" in record and not {"id", "user_id", "created_at", "hash"}.isdisjoint(record)


def recognises(record: Record, *, strictly: bool) -> bool:
    """Much unrelated JSON has a `text` or a `message`, so that alone may not be enough."""
    names = {field_of(heading) for heading in record}
    if strictly and None in names:
        return False
    if "message" in record and not names & {"role", "speaker"}:
        return False
    return bool(text_in(_fields(record).get("text")))


def _fields(record: Record) -> Record:
    filled = {_bare(name): value for name, value in record.items() if value not in (None, "")}
    fields = {name: filled[bare] for bare, name in reversed(_FIELDS.items()) if bare in filled}
    if "date" in filled and _CLOCK.fullmatch(str(filled.get("time"))):
        fields["at"] = f"{filled['date']} {filled['time']}"
    return fields


def read(records: Callable[[], Records], label: str, options: Options, *, mem0: bool) -> Located:
    """A first pass settles what only the whole file can: whose rows they are, and their dates."""
    survey = _Survey()
    for where, record in records():
        if isinstance(record, dict):
            survey.add(where, record)
    if options.day_first is None:
        options = replace(options, day_first=survey.dates.day_first())
    shared = len(survey.owners) > 1
    brains = owners.destinations(survey.owners, options.brain) if shared else None
    reader = _Reader("mem0" if mem0 else label, options, brains, "agent" if mem0 else "user")
    if mem0 and survey.count in MEM0_PAGES:
        advice = "which is one page of mem0's get_all. There may be more to export."
        yield "", Notice(f"It has exactly {survey.count} memories, {advice}")
    if survey.ignored and not mem0:
        yield "", Notice(f"These fields were not imported: {', '.join(sorted(survey.ignored))}.")
    for where, record in records():
        try:
            yield where, reader.read(record)
        except MalformedError as error:
            yield where, Unreadable(str(error))


@dataclass
class _Survey:
    count: int = 0
    owners: set[str] = field(default_factory=set)
    ignored: set[str] = field(default_factory=set)
    dates: stamps.Order = field(default_factory=stamps.Order)

    def add(self, where: str, record: Record) -> None:
        fields = _fields(record)
        self.count += 1
        self.dates.see(where, fields.get("at"))
        if owner := name_in(fields, "owner"):
            self.owners.add(owner)
        if len(self.ignored) < MOST_IGNORED:
            self.ignored.update(name[:40] for name in record if name and not field_of(name))


@dataclass
class _Reader:
    label: str
    options: Options
    brains: dict[str, str] | None  # By owner, if there are several.
    author: str  # The role of a note.
    _chains: dict[tuple[object, ...], str] = field(default_factory=dict)

    def read(self, record: object) -> Found:
        if isinstance(record, Notice | Unreadable):
            return record
        if not isinstance(record, dict):
            raise MalformedError("it is not an object")
        fields, brain = _fields(record), None
        if self.brains is not None:
            owner = name_in(fields, "owner")
            brain = self.brains.get(owner) if owner else DEFAULT_BRAIN
            if brain is None or self.options.brain not in (None, brain):
                return Skipped(owners.OTHERS)
        if not (text := text_in(fields.get("text"))):
            return Skipped("rows without text")
        if fields.get("status") in ("replaced", "retracted"):
            return Skipped("replaced and retracted memories")
        return self._item(text, fields, brain)

    def _item(self, text: str, fields: Record, brain: str | None) -> Item:
        zone = self.options.zone
        at = stamps.read(fields.get("at"), zone, day_first=self.options.day_first)
        more = self._arguments(fields)
        said = [more.get(name) for name in ("conversation", "key", "speaker", "role")]
        # A time without a zone is the same row, whichever zone the store is opened in.
        written = at and (at.replace(tzinfo=None) if at.tzinfo is zone else at.timestamp())
        identity = fingerprint(text, written, *said)
        note = "conversation" not in more
        if at is None and (not note or more["key"]):
            # With no date, only what came before tells a second "yes" from the first.
            thread = brain, more["scope"], *said[:2]
            identity = self._chains[thread] = fingerprint(identity, self._chains.get(thread))
        source = name_in(fields, "source") or self.label
        return Item(
            text=text, note=note, identity=(identity,), at=at, source=source, brain=brain, more=more
        )

    def _arguments(self, fields: Record) -> Record:
        """A row with a role or a conversation is a chat turn. Any other is a note."""
        speaker, role = name_in(fields, "speaker"), (name_in(fields, "role") or "").lower()
        if not role and speaker and speaker.lower() in _ROLES:
            role, speaker = speaker.lower(), None
        more = {
            "speaker": speaker,
            "scope": name_in(fields, "scope"),
            "metadata": _metadata(fields),
        }
        conversation, kind = name_in(fields, "conversation"), name_in(fields, "kind")
        if self.author == "user" and role != "agent" and (role or conversation):
            return more | {"role": _ROLES.get(role, role or "user"), "conversation": conversation}
        author = "agent" if role == "agent" else self.author
        return more | {"role": author, "key": name_in(fields, "key"), "kind": kind and kind.lower()}


def _metadata(fields: Record) -> object:
    value = fields.get("metadata")
    try:
        return json.loads(value) if isinstance(value, str) else value
    except (ValueError, RecursionError) as error:
        raise MalformedError("its metadata is not JSON") from error
