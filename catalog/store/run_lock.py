"""Marks a run as live, so that a second process is refused before it plays a game.

The mark is a lock on an empty file beside the database. The system drops a lock when its process
ends, however it ends, so a file that a crash leaves behind blocks nothing. SQLite takes the lock,
since it knows how to on every system.
"""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from ...engine.errors import WorkError
from .connection import explained, primary_code, uri_of

_SECONDS_FOR_A_LOOK = 0.5  # that `held_since` may be in the way


def _lock_file(database: Path, number: int) -> Path:
    return Path(f"{database.resolve()}-run{number}")


@contextmanager
def holding_run(database: Path, number: int) -> Iterator[None]:
    path = _lock_file(database, number)
    with explained(database):
        lock = sqlite3.connect(path, timeout=_SECONDS_FOR_A_LOOK, isolation_level=None)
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
            with suppress(OSError):
                os.utime(path)
            yield
        finally:
            lock.close()
            with suppress(OSError):
                path.unlink()


def held_since(database: Path, number: int) -> float | None:
    """The time at which a process took the run. None if no process has it now."""
    path = _lock_file(database, number)
    try:
        taken_at = path.stat().st_mtime
        with closing(sqlite3.connect(uri_of(path, "mode=ro"), uri=True, timeout=0)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return taken_at if primary_code(error) == sqlite3.SQLITE_BUSY else None
    except OSError:
        pass
    return None
