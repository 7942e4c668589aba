"""A conversation lives in the brain as ordinary sources, so forgetting leaves no second copy."""

import secrets
from collections import deque
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from nowthen.brain import Brain, workings
from nowthen.records import Briefing, Write
from nowthen.storage import chats

LABEL = "chat"
MOST_TURNS = 20


@dataclass(frozen=True, slots=True)
class Said:
    """An assistant's `metadata` says what it asked, if it is waiting for an answer."""

    role: str
    text: str
    metadata: dict[str, Any] = field(default_factory=dict)


class Conversation:
    def __init__(self, brain: Brain, name: str | None) -> None:
        self.brain, self.name = brain, name or f"chat-{secrets.token_hex(6)}"
        self.stored = workings(brain).shared.transcripts
        self._unstored = deque[Said](maxlen=MOST_TURNS)
        self._briefing: Briefing | None = None

    def history(self) -> list[Said]:
        """Read afresh for each turn, so that what was forgotten meanwhile is gone from it."""
        if not self.stored:
            return list(self._unstored)
        with workings(self.brain).viewing() as view:
            sources = map(view.source, chats.last_turns(view.ledger, self.name, MOST_TURNS))
            return [Said(source.role, source.text, source.metadata) for source in sources]

    def add(self, said: Said, at: datetime, *, save: bool = False, key: str | None = None) -> Write:
        write = self.brain.observe(
            said.text,
            at=at,
            source=LABEL,
            role=said.role,
            conversation=self.name,
            metadata=said.metadata,
            save=save,
            idempotency_key=key,
        )
        if not self.stored:
            self._unstored.append(said)
        return write

    def briefing(self, at: datetime) -> Briefing:
        """Made once, and again only if one of its memories has since been forgotten."""
        if self._briefing is None or not self._intact(self._briefing):
            self._briefing = self.brain.briefing(at=at)
        return self._briefing

    def _intact(self, briefing: Briefing) -> bool:
        ids = {hit.memory_id for hit in briefing.hits if hit.memory_id}
        with workings(self.brain).viewing() as view:
            return view.memories_by_id(ids).keys() == ids


def latest(brain: Brain) -> str | None:
    """The conversation in which the agent last spoke."""
    with workings(brain).viewing() as view:
        return chats.last_conversation(view.ledger, LABEL)
