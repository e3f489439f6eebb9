"""Keeps a database's own file complete, and notices when it is taken away.

SQLite commits to a log beside the file, the `-wal`, and may leave it there for hours. A copy of the
file alone then lacks those finds, and a power cut may lose them. So the guard folds the log into
the file every second, and at once after a find that must not wait.

SQLite also goes on writing, without complaint, to a file that was deleted, renamed or replaced. The
guard looks before every write and every fold, so that no find goes nowhere. A file that is copied
over ours between a look and its fold can still be damaged: no lock keeps a plain copy out.
"""

import os
import sqlite3
import time
from contextlib import closing, suppress
from pathlib import Path

from ...engine.errors import LostDatabaseError
from ...engine.runs import Run
from .connection import connect_frozen, primary_code, waiting_at_most

_MADE_AT = "SELECT min(applied_at) FROM _sqlite_migrations"  # tells one database from another
_SECONDS_BETWEEN_FOLDS = 1.0
_LOOKS, _SECONDS_BETWEEN_LOOKS = 4, 0.05  # at a file that another program may be folding into


class Guard:
    def __init__(self, path: Path, connection: sqlite3.Connection) -> None:
        self._name, self._path, self._connection = path, path.absolute(), connection
        self._log = Path(f"{path.resolve()}-wal")
        self._status = self._path.stat()  # as we last knew the file
        self._folded_at = time.monotonic()
        self._made_at = connection.execute(_MADE_AT).fetchone()[0]
        self._has_written = False  # since the last fold
        self._run_in_log: Run | None = None  # as we last wrote it
        self._run_in_file: Run | None = None  # and as the last fold left it
        self._loss: str | None = None

    def check(self) -> None:
        """Raises unless the file at our path is still the one that we are writing to."""
        self._loss = self._loss or self._look_for_loss()
        if self._loss:
            raise LostDatabaseError(f"the database {self._name} was {self._loss} while in use")

    def wrote(self, run: Run | None) -> None:
        self._has_written, self._run_in_log = True, run or self._run_in_log

    def fold_if_due(self) -> None:
        if time.monotonic() - self._folded_at >= _SECONDS_BETWEEN_FOLDS:
            self.fold()

    def fold(self, patience: float = 0) -> bool:
        """Whether the file alone now holds all that we wrote. A long reader can prevent that."""
        deadline = time.monotonic() + patience
        self.check()
        while self._has_written:
            if self._checkpoint():
                self._has_written, self._run_in_file = False, self._run_in_log
            elif time.monotonic() >= deadline:
                with suppress(OSError), self._log.open("r+b") as log:
                    os.fsync(log)  # so that the log at least outlasts a power cut
                break
            else:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
        self._folded_at = time.monotonic()
        self.check()  # a fold takes long enough for the file to go meanwhile
        return not self._has_written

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
            if self._is_overwritten():
                with suppress(OSError):
                    os.truncate(self._log, 0)
                return "overwritten"
            self._status = status
        return None

    def _is_overwritten(self) -> bool:
        """Only on clear evidence. A fold that is under way or was cut short leaves the file alone
        unreadable too, and then the log is needed to mend it."""
        for _ in range(_LOOKS):
            try:
                with closing(connect_frozen(self._path)) as file_alone:
                    return not self._is_ours(file_alone)
            except sqlite3.Error as error:
                if primary_code(error) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_ERROR):
                    return True  # it is no database, or has none of our tables
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        return False

    def _is_ours(self, file_alone: sqlite3.Connection) -> bool:
        """An older copy of it is told by the run at work."""
        if file_alone.execute(_MADE_AT).fetchone()[0] != self._made_at:
            return False
        run, sql = self._run_in_file, "SELECT 1 FROM run WHERE id = ? AND uid = ? AND games >= ?"
        return not run or bool(file_alone.execute(sql, (run.run, run.uid, run.games)).fetchone())
