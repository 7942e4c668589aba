"""Finds the files in the paths that were given, inside folders and ZIP archives too."""

import os
import re
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, TextIO

from nowthen.errors import InputError
from nowthen.importers.decoding import decoded
from nowthen.importers.items import Skipped

# Chat exports shrink 5 to 20 times, and deflate can reach 1,030. A small file does no harm.
MOST_EXPANSION, HARMLESS_SIZE = 400, 8 << 20
SUFFIXES = set(".md .markdown .mdc .txt .text .csv .tsv .json .jsonl .ndjson .zip".split())
_NOT_NOTES = {"node_modules", "__pycache__", "__MACOSX", "site-packages"}
_BOILERPLATE = re.compile(r"(?:LICEN[CS]E|COPYING|requirements[\w-]*|CMakeLists)\.(?:txt|md)$")
_CONVERSATIONS = re.compile(r"conversations(-\d+)?\.json")
_ACCOUNT_FILES = {"user.json", "users.json", "chat.html"}
_BROKEN_ZIP = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, UnicodeDecodeError


@dataclass(kw_only=True)
class File:
    """It can be read more than once. `label` is what its sources cite."""

    name: str
    label: str
    size: int
    open: Callable[[], IO[bytes]]
    path: Path | None = None  # None in an archive.
    named: bool = False  # Whether the user gave this very file.
    _stream: IO[bytes] | None = None

    @property
    def suffix(self) -> str:
        return PurePath(self.label).suffix.lower()

    @property
    def position(self) -> int:
        return 0 if self._stream is None or self._stream.closed else self._stream.tell()

    @contextmanager
    def text(self) -> Iterator[TextIO]:
        with _explained(), self.open() as self._stream, decoded(self._stream) as text:
            yield text


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"It cannot be read: {error.strerror or error}.") from error
    except _BROKEN_ZIP as error:
        raise InputError(f"The archive is damaged ({error}). Download it again.") from error


def under(given: str | os.PathLike[str]) -> Iterator[File | Skipped]:
    if not os.fspath(given):  # An unset shell variable, which Path takes for the current folder.
        raise InputError("A path is empty. Nothing was imported.")
    path = Path(given).expanduser()
    try:
        if path.is_dir():
            yield from _in_folder(path)
        elif path.is_file():
            yield _on_disk(path, path.name, named=True)
        else:
            problem = "is not a regular file" if path.exists() else "does not exist"
            raise InputError(f"{path} {problem}. Nothing was imported.")
    except OSError as error:
        raise InputError(f"{error.filename}: {error.strerror}. Nothing was imported.") from error


def _on_disk(path: Path, label: str, *, named: bool = False) -> File:
    def opener() -> IO[bytes]:
        return path.open("rb")

    size = path.stat().st_size
    return File(name=str(path), label=label, size=size, open=opener, path=path, named=named)


def _in_folder(root: Path) -> Iterator[File | Skipped]:
    def stop(error: OSError) -> None:
        raise error

    for folder, folders, names in os.walk(root, onerror=stop):
        export = _is_account_export(names)
        entered = [] if export else sorted(filter(_is_visible, folders))
        if len(entered) < len(folders):
            yield Skipped("hidden, generated or attachment folders", len(folders) - len(entered))
        folders[:] = entered
        for path in (Path(folder, name) for name in sorted(names)):
            label = path.relative_to(root)
            if path.is_symlink() or not path.is_file():
                yield Skipped("links and special files")
            else:
                yield _left_out(label, export) or _on_disk(path, label.as_posix())


def _is_visible(name: str) -> bool:
    return not name.startswith(".") and name not in _NOT_NOTES


def _is_account_export(names: Collection[str]) -> bool:
    """Beside the conversations lie account details and attachments, which nobody said."""
    return any(map(_CONVERSATIONS.fullmatch, names)) and not _ACCOUNT_FILES.isdisjoint(names)


def _left_out(path: PurePath, export: bool) -> Skipped | None:
    if export and not _CONVERSATIONS.fullmatch(path.name):
        return Skipped("account files and attachments")
    wanted = path.suffix.lower() in SUFFIXES or path.name.upper() in ("README", "NOTES")
    if not wanted or _BOILERPLATE.match(path.name) or not all(map(_is_visible, path.parts)):
        return Skipped("hidden files, and files of other types")
    return None


def is_archive(file: File) -> bool:
    with _explained(), file.open() as stream:
        return stream.read(4) in (b"PK\x03\x04", b"PK\x05\x06")


@contextmanager
def unpacked(file: File) -> Iterator[list[File | Skipped]]:
    """Nothing is extracted to disk, so a member's name cannot lead anywhere."""
    with _explained():
        archive = zipfile.ZipFile(file.name)
    with archive:
        members = sorted(
            (m for m in archive.infolist() if not m.filename.endswith("/")),
            key=lambda member: member.filename,
        )
        _refuse_bombs(members, file.size)
        export = _is_account_export([PurePosixPath(member.filename).name for member in members])
        yield [
            _left_out(PurePosixPath(member.filename), export) or _member(archive, member)
            for member in members
        ]


def _refuse_bombs(members: list[zipfile.ZipInfo], size: int) -> None:
    """The declared sizes can be trusted: `zipfile` reads no further than they say."""
    whole = sum(member.file_size for member in members), size
    for expanded, packed in (whole, *((m.file_size, m.compress_size) for m in members)):
        if expanded > max(HARMLESS_SIZE, packed * MOST_EXPANSION):
            raise InputError(
                f"It looks like a ZIP bomb: {packed:,} bytes expand to {expanded:,}. "
                "If you trust it, unpack it and import the folder."
            )


def _member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> File | Skipped:
    if member.filename.lower().endswith(".zip"):
        return Skipped("archives inside archives")
    # The other methods are expanded in one piece, whatever size they declare.
    plain = member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
    if member.flag_bits & 1 or not plain or member.header_offset < 0:
        raise InputError(
            "It is encrypted, damaged or unusually compressed. Unpack it and import the folder."
        )
    return File(
        name=f"{archive.filename}/{member.filename}",
        label=member.filename,
        size=member.file_size,
        open=partial(archive.open, member),
    )
