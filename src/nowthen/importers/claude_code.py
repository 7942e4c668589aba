"""Claude Code's transcripts, in which most lines of the type `user` are not the user's words."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from nowthen.importers import stamps
from nowthen.importers.claude import text_in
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

_NOT_SAID = ("isMeta", "isCompactSummary", "isSidechain", "isApiErrorMessage")
# The program's own tags have a hyphen or an underscore. A user's <div> or <b> has neither.
_INSERTED = re.compile(
    r"<((?:system|command|local-command|bash|ide|task|user-prompt|user-memory)[-_][\w-]{1,40})"
    r"(?: [^<>]{0,200})?>.*?(?:</\1>|\Z)"
    r"|\A(?:Caveat: The messages below were generated|\[Request interrupted by user)[^\n]*"
    r"|\AThis session is being continued from a previous conversation.*",
    re.DOTALL,
)


def recognises(record: Record) -> bool:
    marked = not {"uuid", "sessionId", "leafUuid", "cwd"}.isdisjoint(record)
    return marked and record.get("type") in ("user", "assistant", "summary")


def read(line: Record, options: Options) -> Iterator[Found]:
    if line.get("type") not in ("user", "assistant") or any(map(line.get, _NOT_SAID)):
        yield Skipped("hidden, system and tool messages")
        return
    content = part_of(line, "message").get("content")
    if not isinstance(content, str | list):
        raise MalformedError("the message has no content")
    if not (text := _INSERTED.sub("", text_in(content)).strip()):
        yield Skipped("hidden, system and tool messages")
        return
    project = PureWindowsPath(name_in(line, "cwd") or "").name  # It splits at either slash.
    yield Item(
        text=text,
        note=False,
        # Without the session: one that is resumed starts with a copy of the earlier lines.
        identity=("claude-code", name_in(line, "uuid", "timestamp"), text),
        at=stamps.if_readable(line.get("timestamp"), options.zone),
        source=f"Claude Code: {project}" if project else "Claude Code",
        more={"role": line["type"], "conversation": name_in(line, "sessionId")},
    )
