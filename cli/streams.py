"""Keeps a command going when its terminal or pipe is gone."""

import os
from contextlib import suppress
from typing import Any, TextIO


def flush_or_discard(stream: TextIO) -> None:
    """Flushes a stream. If that fails, it redirects the stream to the null device, so that Python's
    own flush at exit does not fail too and print an error."""
    try:
        stream.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class Expendable:
    """Wraps a stream for notes and progress, and ignores any failure to write to it."""

    def __init__(self, stream: TextIO) -> None:
        self._stream = stream

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        with suppress(OSError):
            self._stream.write(text)
        return len(text)

    def flush(self) -> None:
        with suppress(OSError):
            self._stream.flush()
