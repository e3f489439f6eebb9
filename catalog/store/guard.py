"""Keeps a database's own file complete, and notices when it is taken away.

SQLite commits to a log beside the file, the `-wal`, and may leave it there for hours. A copy of the
file alone then lacks those finds, and a power cut may lose them. So the guard folds the log into
the file every second, and at once after a find that must not wait.

SQLite also goes on writing, without complaint, to a file that was deleted, renamed or replaced. The
guard looks before every write and every fold, so that no find goes nowhere, and no page of ours
lands in somebody else's file.
"""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path
from typing import NamedTuple

from ...engine.errors import LostDatabaseError
from .connection import connect_frozen, waiting_at_most

_MADE_AT = "SELECT min(applied_at) FROM _sqlite_migrations"  # tells one database from another
_SECONDS_BETWEEN_FOLDS = 1.0
_LOOKS, _SECONDS_BETWEEN_LOOKS = 4, 0.05  # at a file that another program may be folding into


class Witness(NamedTuple):
    """A query that has a row in any file that holds a certain write."""

    sql: str
    parameters: tuple[object, ...]


class Guard:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._name, self._path, self._connection = path, path.absolute(), connection
        self._log = Path(f"{path.resolve()}-wal")
        self._status = self._path.stat()  # as we last knew the file
        self._folded_at = time.monotonic()
        (made_at,) = connection.execute(_MADE_AT).fetchone()
        self._in_file = Witness(f"SELECT 1 WHERE ({_MADE_AT}) IS ?", (made_at,))
        self._in_log: Witness | None = None
        self._loss: str | None = None

    def check(self) -> None:
        """Raises unless the file at our path is still the one that we are writing to."""
        self._loss = self._loss or self._look_for_loss()
        if self._loss:
            raise LostDatabaseError(f"the database {self._name} was {self._loss} while in use")

    def wrote(self, witness: Witness) -> None:
        self._in_log = witness

    def fold_if_due(self) -> None:
        if time.monotonic() - self._folded_at >= _SECONDS_BETWEEN_FOLDS:
            self.fold()

    def fold(self, patience: float = 0) -> bool:
        """Whether the file alone now holds all that we wrote. A long reader can prevent that."""
        deadline = time.monotonic() + patience
        self.check()
        while self._in_log:
            if self._checkpoint():
                self._in_file, self._in_log = self._in_log, None
            elif time.monotonic() >= deadline:
                with suppress(OSError), self._log.open("r+b") as log:
                    os.fsync(log)  # so that the log at least outlasts a power cut
                break
            else:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        self._folded_at = time.monotonic()
        return not self._in_log

    def _checkpoint(self) -> bool:
        with waiting_at_most(self._connection, 0):
            result = self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            is_busy, pages, folded = result.fetchone()
        return not is_busy or 0 <= pages == folded

    def _look_for_loss(self) -> str | None:
        """After a loss, it empties the log, which the next file of that name would adopt."""
        try:
            status = self._path.stat()
        except OSError:
            status = None
        if not (status and os.path.samestat(status, self._status)):
            with suppress(sqlite3.Error):
                self._checkpoint()  # into our file, wherever that is now
            return "replaced" if status else "deleted or renamed"
        if (status.st_mtime_ns, status.st_size) != (self._status.st_mtime_ns, self._status.st_size):
            if not self._file_holds(self._in_file):
                with suppress(OSError):
                    os.truncate(self._log, 0)
                return "overwritten"
            self._status = status
        return None

    def _file_holds(self, witness: Witness) -> bool:
        for _ in range(_LOOKS):
            with suppress(sqlite3.Error), closing(connect_frozen(self._path)) as file_alone:
                if file_alone.execute(*witness).fetchone():
                    return True
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        return False
