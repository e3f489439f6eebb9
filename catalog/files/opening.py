"""Opens a file or standard input, and gives its lines in whichever encoding it was saved."""

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import cast

import chardet

from ...wording.errors import BadInputError

STDIN = "-"
MAX_TEXT = 20_000_000  # characters of a line, or of a document that must be read whole

_SAMPLE_BYTES = 1 << 24  # read to detect the encoding; the rest of a file streams
_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


@contextmanager
def opened(source: str | Path) -> Iterator[io.BufferedReader]:
    try:
        with nullcontext(sys.stdin.buffer) if source == STDIN else Path(source).open("rb") as raw:
            yield io.BufferedReader(cast(io.RawIOBase, raw), _SAMPLE_BYTES)
    except UnicodeError as error:
        raise BadInputError(f"{source} is not text in one encoding: save it as UTF-8") from error
    except OSError as error:
        raise BadInputError(f"cannot read {source}: {error.strerror}") from error


def lines_in(file: io.BufferedReader) -> Iterator[str]:
    """Streams the lines, with their endings."""
    detected = chardet.detect(file.peek(), include_encodings=_ENCODINGS, max_bytes=_SAMPLE_BYTES)
    text = io.TextIOWrapper(file, detected["encoding"] or "utf-8", newline="")
    while line := text.readline(MAX_TEXT + 1):
        if len(line) > MAX_TEXT:
            raise BadInputError(f"a line has over {MAX_TEXT:,} characters, which is the limit")
        yield line


def lines_of(source: str | Path) -> Iterator[str]:
    with opened(source) as file:
        yield from lines_in(file)
