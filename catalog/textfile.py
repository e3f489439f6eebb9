"""The lines of a file, however an editor or a spreadsheet has encoded it."""

import codecs
import io
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import BinaryIO, cast

from ..engine.errors import BadInputError

STDIN = "-"
MAX_LINE = 1_000_000

_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
_NOT_TEXT = {
    b"SQLite format 3": "a database: use `bmn merge`",
    b"PK\x03\x04": "a workbook or a zip archive: save it as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook: save it as CSV",
    b"\x1f\x8b": "compressed: unpack it, or pipe it in as -",
    b"%PDF": "a PDF: copy the deals into a text file",
}


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("bmn-windows-1252", _as_windows_1252)


def _encoding(start: bytes, name: str) -> str:
    for magic, advice in _NOT_TEXT.items():
        if start.startswith(magic):
            raise BadInputError(f"{name} is {advice}")
    for bom, encoding in _BOMS.items():
        if start.startswith(bom):
            return encoding
    for encoding, high_bytes in (("utf-16-le", start[1::2]), ("utf-16-be", start[0::2])):
        if high_bytes.count(0) > len(high_bytes) / 2:
            return encoding
    if b"\0" in start:
        raise BadInputError(f"{name} is not a text file")
    return "utf-8-sig"


def lines_of(source: str | Path) -> Iterator[str]:
    """Streams lines with their endings. One over MAX_LINE characters is cut off just past that."""
    try:
        with nullcontext(sys.stdin.buffer) if source == STDIN else Path(source).open("rb") as raw:
            binary = raw if hasattr(raw, "peek") else io.BufferedReader(cast(io.RawIOBase, raw))
            encoding = _encoding(binary.peek(256)[:256], str(source))
            errors = "bmn-windows-1252" if encoding == "utf-8-sig" else "replace"
            text = io.TextIOWrapper(cast(BinaryIO, binary), encoding, errors, newline="")
            try:
                while line := text.readline(MAX_LINE + 1):
                    yield line
                    while len(line) > MAX_LINE and not line.endswith(("\n", "\r")):
                        line = text.readline(MAX_LINE + 1)
            finally:
                text.detach()
    except OSError as error:
        raise BadInputError(f"cannot read {source}: {error.strerror}") from error
