"""The lines of a file, in whichever encoding an editor or a spreadsheet has saved it."""

import io
import re
import sys
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import cast

from charset_normalizer import CharsetMatch, from_bytes

from ...engine.errors import BadInputError

STDIN = "-"
MAX_LINE = 20_000_000  # characters; a JSON document may be one line

_SAMPLE_BYTES = 1 << 24  # that the encoding is told from; the rest of a file streams
_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252", "latin_1"]
_UTF_8_LETTER = re.compile(rb"[\xc2-\xc5\xd0\xd1][\x80-\xbf]|[\xe2-\xe9][\x80-\xbf]{2}")
_NOT_TEXT = {
    b"SQLite format 3": "a database: use `bmn merge`",
    b"PK\x03\x04": "a workbook or a zip archive: save it as CSV",
    b"\xd0\xcf\x11\xe0": "a workbook: save it as CSV",
    b"\x1f\x8b": "compressed: unpack it, or pipe it in as -",
    b"%PDF": "a PDF: copy the deals into a text file",
}


def _plausibility(reading: CharsetMatch) -> tuple[float, bool]:
    """Its share of ASCII. The library would rank readings as prose, but rows of dashes are none."""
    text = str(reading)
    in_ascii = text.encode("ascii", "ignore").replace(b"\0", b"")
    return len(in_ascii) / (len(text) or 1), reading.encoding != "latin_1"


def _encoding(sample: bytes, name: str) -> str:
    for magic, advice in _NOT_TEXT.items():
        if sample.startswith(magic):
            raise BadInputError(f"{name} is {advice}")
    readings = from_bytes(sample, cp_isolation=_ENCODINGS, threshold=99, preemptive_behaviour=False)
    best = max(readings, key=_plausibility)
    if "\0" in str(best)[:256]:
        raise BadInputError(f"{name} is not a text file")
    if best.encoding in ("cp1252", "latin_1") and _UTF_8_LETTER.search(sample):
        return "utf_8_sig"  # which fails where the file mixes the two, and garbles no name
    return "utf_8_sig" if best.encoding == "utf_8" else best.encoding


def lines_of(source: str | Path) -> Iterator[str]:
    """Streams lines with their endings. One over MAX_LINE characters is cut off just past that."""
    try:
        with nullcontext(sys.stdin.buffer) if source == STDIN else Path(source).open("rb") as raw:
            binary = io.BufferedReader(cast(io.RawIOBase, raw), _SAMPLE_BYTES)
            text = io.TextIOWrapper(binary, _encoding(binary.peek(), str(source)), newline="")
            try:
                while line := text.readline(MAX_LINE + 1):
                    yield line
                    while len(line) > MAX_LINE and not line.endswith(("\n", "\r")):
                        line = text.readline(MAX_LINE + 1)
            finally:
                text.detach().detach()
    except UnicodeError as error:
        raise BadInputError(f"{source} changes its encoding midway: save it as UTF-8") from error
    except OSError as error:
        raise BadInputError(f"cannot read {source}: {error.strerror}") from error
