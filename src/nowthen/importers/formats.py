"""Tells a file's format from its content, and reads it."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice

from nowthen.importers import (
    chatgpt,
    claude,
    claude_code,
    documents,
    json_stream,
    mcp_memory,
    rows,
    tables,
)
from nowthen.importers.files import File
from nowthen.importers.items import (
    Found,
    Located,
    MalformedError,
    Notice,
    Options,
    Record,
    Skipped,
    UnknownFormatError,
    Unreadable,
    name_in,
)
from nowthen.importers.json_stream import Records

HEAD = 1 << 16  # Characters.
SAMPLE_RECORDS = 200
JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
# Markdown may open with a bracket too: [![badge]...], ["A title"](...) or [[2026-03-01]].
_JSON = re.compile(r'\s*(?:\{\s*["}]|\[[\s\[]*(?:\{|(?:"[^"]*"|-?[\d.]+)\s*,|\]\s*\Z))')
_MARKUP = re.compile(r"\s*(?:<\?xml|<!doctype|<html|\{\\rtf)", re.IGNORECASE)

Reader = Callable[[Record, Options], Iterator[Found]]
_READERS: list[tuple[Callable[[Record], bool], Reader]] = [
    (chatgpt.recognises, chatgpt.read),
    (claude.recognises, claude.read),
    (claude_code.recognises, claude_code.read),
    (mcp_memory.recognises, mcp_memory.read),
]


def head_of(file: File) -> str:
    with file.text() as text:
        return text.read(HEAD)


def read(file: File, head: str, options: Options) -> Located:
    if len(head) < HEAD and not head.strip():
        return iter([("", Skipped("empty files"))])
    if _JSON.match(head) or (file.suffix in JSON_SUFFIXES and head.lstrip()[:1] in "[{/"):
        return _read_json(file, options, lines=json_stream.is_lines(head))
    if _MARKUP.match(head):
        raise UnknownFormatError("HTML, XML and RTF are not read. Save it as text or Markdown.")
    markdown = file.suffix in (".md", ".markdown", ".mdc")
    if not markdown and (
        header := tables.find_header(head, expected=file.suffix in tables.SUFFIXES)
    ):
        return rows.read(partial(_table, file, header), file.label, options, mem0=False)
    if file.suffix in JSON_SUFFIXES:
        raise UnknownFormatError("It is named as JSON, and does not start with [ or {.")
    return documents.read(file, options)


def _table(file: File, header: tables.Header) -> Records:
    with file.text() as text:
        yield from tables.rows(text, header)


def _json(file: File, *, lines: bool) -> Records:
    with file.text() as text:
        for where, record in json_stream.lines(text) if lines else json_stream.document(text):
            yield from ((where, part) for part in _turns(record))


def _turns(record: object) -> list[object]:
    """A conversation written as `{"messages": [...]}` is a row for each message."""
    if not isinstance(record, dict) or not isinstance(messages := record.get("messages"), list):
        return [record]
    if not messages or not all(isinstance(m, dict) and "role" in m for m in messages):
        return [record]
    common = {
        name: value for name, value in record.items() if rows.field_of(name) in ("at", "owner")
    }
    common["conversation"] = name_in(record, "conversation", "conversation_id", "id")
    return [common | message for message in messages]


def _read_json(file: File, options: Options, *, lines: bool) -> Located:
    records, empty = partial(_json, file, lines=lines), True
    for _, record in islice(records(), SAMPLE_RECORDS):
        empty = False
        if not isinstance(record, dict):
            continue
        for recognises, reader in _READERS:
            if recognises(record):
                return _each(records(), reader, options)
        strictly = not lines or file.suffix == ".json"
        if rows.is_mem0(record) or rows.recognises(record, strictly=strictly):
            return rows.read(records, file.label, options, mem0=rows.is_mem0(record))
    if empty:
        return iter([("", Skipped("empty files"))])
    raise UnknownFormatError(
        "It is not JSON of a known kind: an export of nowthen, ChatGPT, Claude or mem0, a Claude "
        'Code transcript, an MCP memory file, or lines such as {"text": "...", "at": "2026-03-01"}.'
    )


def _each(records: Records, reader: Reader, options: Options) -> Located:
    for where, record in records:
        if isinstance(record, Notice | Unreadable):
            yield where, record
        elif not isinstance(record, dict):
            yield where, Unreadable("it is not an object")
        else:
            try:
                yield from ((where, found) for found in reader(record, options))
            except MalformedError as error:
                title = name_in(record, "title", "name")
                yield f"{where} ({title[:60]!r})" if title else where, Unreadable(str(error))
