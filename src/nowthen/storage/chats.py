"""The ends of conversations, for picking one up again."""

from sqlalchemy import select

from nowthen.storage.ledger import AnyRow, Ledger, ours
from nowthen.storage.schema import sources

_TURNS = select(sources).where(ours(sources), ~sources.c.note).order_by(sources.c.number.desc())


def last_turns(ledger: Ledger, conversation: str, most: int) -> list[AnyRow]:
    """Oldest first."""
    spoken = sources.c.conversation == conversation, sources.c.role.in_(("user", "assistant"))
    return list(ledger.rows(_TURNS.where(*spoken).limit(most)))[::-1]


def last_conversation(ledger: Ledger, label: str) -> str | None:
    query = _TURNS.where(sources.c.label == label, sources.c.conversation.is_not(None))
    return next((row.conversation for row in ledger.rows(query.limit(1))), None)
