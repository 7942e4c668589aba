"""ChatGPT's export: each conversation is a tree, of which one branch is what the user kept."""

from collections.abc import Iterator

from nowthen.importers import stamps
from nowthen.importers.items import (
    Found,
    Item,
    MalformedError,
    Options,
    Record,
    Skipped,
    name_in,
    part_of,
)


def recognises(record: Record) -> bool:
    return "mapping" in record and not {"title", "create_time", "current_node"}.isdisjoint(record)


def read(conversation: Record, options: Options) -> Iterator[Found]:
    if conversation.get("is_do_not_remember"):
        yield Skipped("conversations marked as not to be remembered")
        return
    mapping = part_of(conversation, "mapping")
    nodes = {name: node for name, node in mapping.items() if isinstance(node, dict)}
    if not nodes:
        raise MalformedError("the conversation has no tree of messages")
    title, at = name_in(conversation, "title"), conversation.get("create_time")
    name = name_in(conversation, "id", "conversation_id") or f"ChatGPT {at or title}"
    branch = _active_branch(nodes, name_in(conversation, "current_node"), options)
    if dead := sum(bool(nodes[other].get("message")) for other in nodes.keys() - set(branch)):
        yield Skipped("messages on abandoned branches", dead)
    moment = stamps.if_readable(at, options.zone)
    for node in branch:
        if not (message := part_of(nodes[node], "message")):
            continue
        moment = stamps.if_readable(message.get("create_time"), options.zone) or moment
        text = _text(part_of(message, "content"))
        yield _left_out(message, text) or Item(
            text=text,
            note=False,
            identity=("chatgpt", name, node),
            at=moment,
            source=f"ChatGPT: {title}" if title else "ChatGPT",
            more={"role": message["author"]["role"], "conversation": name},
        )


def _active_branch(nodes: dict[str, Record], current: str | None, options: Options) -> list[str]:
    def written(name: str) -> float:
        at = stamps.if_readable(part_of(nodes[name], "message").get("create_time"), options.zone)
        return at.timestamp() if at else 0

    parents = {name: name_in(node, "parent") for name, node in nodes.items()}
    if not any(parents.values()):  # Some tools write the messages as a flat list.
        return list(nodes)
    if current not in nodes:
        inner = set(parents.values())
        leaves = [name for name in nodes if name not in inner]
        current = max(reversed(leaves or list(nodes)), key=written)
    branch: dict[str, None] = {}
    while current in nodes and current not in branch:
        branch[current], current = None, parents[current]
    return list(reversed(branch))


def _text(content: Record) -> str:
    parts = content.get("parts")
    spoken = (
        part.get("text") if isinstance(part, dict) else part
        for part in (parts if isinstance(parts, list) else ())
    )
    return "\n".join(part for part in spoken if isinstance(part, str))


def _left_out(message: Record, text: str) -> Skipped | None:
    if part_of(message, "content").get("content_type") == "user_editable_context":
        return Skipped("custom instructions")
    if (
        part_of(message, "author").get("role") not in ("user", "assistant")
        or part_of(message, "metadata").get("is_visually_hidden_from_conversation")
        or message.get("recipient") not in (None, "all")
    ):
        return Skipped("hidden, system and tool messages")
    return None if text.strip() else Skipped("messages without text")
