"""The options that commands share, and the way from them to a brain."""

import json
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

import nowthen
from nowthen.errors import InputError
from nowthen.records import Status

if TYPE_CHECKING:
    from nowthen.brain import Brain

StoreOption = Annotated[
    str | None,
    typer.Option("--store", help="A file or postgresql:// URL. Default: $NOWTHEN_STORE."),
]
BrainOption = Annotated[str, typer.Option("--brain", envvar="NOWTHEN_BRAIN", help="Whose memory.")]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON.")]
ScopeOption = Annotated[str | None, typer.Option(help="A scope in the brain, such as task:42.")]
AsOfOption = Annotated[str | None, typer.Option(help="The day to answer for.")]
StatusOption = Annotated[Literal[Status, "all"], typer.Option(help="Only those with this status.")]
LONGEST_INPUT = 8_000_000  # Bytes: the longest text, if every character takes four.


def commands() -> typer.Typer:
    """The `app` of a command's module."""
    return typer.Typer(add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None)


@contextmanager
def opened(store: str | None, brain: str) -> Iterator["Brain"]:
    with nowthen.open(store) as open_store:
        yield open_store.brain(brain)


@contextmanager
def existing(store: str | None, brain: str) -> Iterator["Brain"]:
    """As `opened`, but a mistyped name must not pass for a brain with nothing to say."""
    with nowthen.open(store) as open_store:
        memory = open_store.brain(brain)
        known = memory.name in open_store.brains()
        yield memory
    if not known:
        note = f"note: The store had no brain {brain!r}. `nowthen brains` lists them."
        print(note, file=sys.stderr)


def metadata(text: str | None) -> Any:
    try:
        return None if text is None else json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(f"--metadata is not JSON: {error}.") from error


def text_or_stdin(text: str | None) -> str:
    """No argument, or `-`, means standard input."""
    if text not in (None, "-"):
        return text
    if text is None and sys.stdin.isatty():
        raise InputError("Give the text as an argument, or pipe it in.")
    data = sys.stdin.buffer.read(LONGEST_INPUT + 1)
    if len(data) > LONGEST_INPUT:
        raise InputError(f"Standard input is over the limit of {LONGEST_INPUT:,} bytes.")
    try:
        utf16 = data[:2] in (b"\xff\xfe", b"\xfe\xff")
        return data.decode("utf-16" if utf16 else "utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError as error:
        raise InputError(f"Standard input is not UTF-8 (at byte {error.start}).") from error
