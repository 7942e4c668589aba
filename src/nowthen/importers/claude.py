"""Claude's export: a list of conversations, each a list of messages."""

from collections.abc import Iterator

from nowthen.importers import stamps
from nowthen.importers.items import (
    Found,
    Item,
    MalformedError,
    Options,
    Record,
    Skipped,
    Unreadable,
    name_in,
)

_ROLES = {"human": "user", "assistant": "assistant"}


def recognises(record: Record) -> bool:
    return "chat_messages" in record


def read(conversation: Record, options: Options) -> Iterator[Found]:
    messages = conversation.get("chat_messages")
    if not isinstance(messages, list):
        raise MalformedError("the conversation has no list of messages")
    if not messages:
        yield Skipped("empty conversations")
    title, at = name_in(conversation, "name"), conversation.get("created_at")
    name = name_in(conversation, "uuid") or f"Claude {at or title}"
    moment = stamps.if_readable(at, options.zone)
    for number, message in enumerate(messages, 1):
        if not isinstance(message, dict):
            yield Unreadable(f"its message {number} is not an object")
            continue
        moment = stamps.if_readable(message.get("created_at"), options.zone) or moment
        text = text_in(message.get("content")) or text_in(message.get("text"))
        if not (role := _ROLES.get(name_in(message, "sender") or "")):
            yield Skipped("hidden, system and tool messages")
        elif not text:
            yield Skipped("messages without text")
        else:
            yield Item(
                text=text,
                note=False,
                identity=("claude", name, name_in(message, "uuid") or (number, text)),
                at=moment,
                source=f"Claude: {title}" if title else "Claude",
                more={"role": role, "conversation": name},
            )


def text_in(content: object) -> str:
    """A string, or the text blocks of a list, without thinking and tools."""
    if not isinstance(content, list):
        return content.strip() if isinstance(content, str) else ""
    texts = (b.get("text") for b in content if isinstance(b, dict) and b.get("type") == "text")
    return "\n\n".join(text for text in texts if isinstance(text, str)).strip()
