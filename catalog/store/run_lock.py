"""Marks a run as live, so that a second process is refused before it plays a game.

The mark is a lock on an empty file beside the database. The system drops a lock when its process
ends, however it ends, so a file that a crash leaves behind blocks nothing. SQLite takes the lock,
since it knows how to on every system.
"""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...engine.errors import WorkError
from .connection import explained, primary_code


@contextmanager
def holding_run(database: Path, number: int) -> Iterator[None]:
    path = Path(f"{database.resolve()}-run{number}")
    with explained(database):
        lock = sqlite3.connect(path, timeout=0, isolation_level=None)
    with closing(lock):
        with explained(database):
            try:
                lock.execute("PRAGMA journal_mode = OFF")
                lock.execute("BEGIN EXCLUSIVE")
            except sqlite3.Error as error:
                if primary_code(error) != sqlite3.SQLITE_BUSY:
                    raise
                raise WorkError(f"another process is at work on run {number}") from None
        try:
            yield
        finally:
            lock.close()
            with suppress(OSError):
                path.unlink()
