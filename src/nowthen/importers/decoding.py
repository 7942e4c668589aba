"""Opens bytes as text, in whichever encoding an editor or a spreadsheet saved them."""

import codecs
import io
import re
from typing import IO, TextIO

from nowthen.errors import InputError

SAMPLE = 1 << 16
_FALLBACK = "nowthen-windows-1252"
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_CONTROL = re.compile(rb"[\x00-\x08\x0e-\x19]")
# Western text has an accent here and there. Whole words of high bytes are another script.
_OTHER_SCRIPT = re.compile("[\udc80-\udcff]{4}")


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    if not isinstance(error, UnicodeDecodeError):
        raise error
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


# The first byte that is not UTF-8 may lie far beyond any sample, so each is decided as it comes.
codecs.register_error(_FALLBACK, _as_windows_1252)


def decoded(stream: IO[bytes]) -> TextIO:
    """Every kind of line ending is read as a newline."""
    sample = stream.read(SAMPLE)
    stream.seek(0)
    if sample.startswith(b"SQLite format 3\0"):
        raise InputError("It is a database. If it is a store or a backup, point --store at it.")
    if wide := _wide_encoding(sample):
        return io.TextIOWrapper(stream, wide, "replace")
    if len(_CONTROL.findall(sample)) > max(len(sample) / 100, 1) or sample.startswith(b"%PDF-"):
        raise InputError("It is not a text file. Save it as text, Markdown, CSV or JSON.")
    if _OTHER_SCRIPT.search(sample.decode("utf-8", "surrogateescape")):
        raise InputError("Its encoding is not UTF-8, UTF-16 or Windows-1252. Save it as UTF-8.")
    return io.TextIOWrapper(stream, "utf-8-sig", _FALLBACK)


def _wide_encoding(sample: bytes) -> str | None:
    for mark, encoding in _MARKS.items():
        if sample.startswith(mark):
            return encoding
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) * 0.3 and min(even, odd) < len(sample) * 0.02:
        return "utf-16-le" if odd > even else "utf-16-be"
    return None
