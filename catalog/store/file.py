"""Opens a database file, migrates it, reads it, and writes to it.

It uses SQLite's rollback journal, so the `.db` file alone is a complete copy between two writes.
"""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from sqlite_utils import Database

from ...wording.errors import BadInputError, LostDatabaseError, WorkError
from . import connection
from .connection import BUSY_SECONDS, explained, format_of, is_writable, look_at, succeeds
from .schema import FORMAT, migrations
from .snapshot import copy_database
from .starter import publications, replayed_starter_rows, rows_of_publications
from .stored import Row


class DatabaseFile:
    def __init__(
        self,
        path: str | os.PathLike[str],
        *,
        create: bool = True,
        read_only: bool = False,
    ) -> None:
        self.path, self._absolute = Path(path), Path(path).absolute()
        self.is_new = self.is_in_older_use = False
        self._patience, self._opened = connection.PATIENCE_SECONDS, ExitStack()
        self._open(create and not read_only, read_only)

    def _open(self, create: bool, read_only: bool) -> None:
        with explained(self.path), ExitStack() as opened:
            found = look_at(self.path, not create, self._patience)
            read_only = read_only or (self.path.exists() and not is_writable(self.path))
            self.is_in_older_use = not (read_only or found == FORMAT or self._leaves_wal_mode())
            read_only, file = read_only or self.is_in_older_use, self._absolute
            if read_only and found != FORMAT:
                file = copy_database(self.path, Path(opened.enter_context(TemporaryDirectory())))
            mode = "mode=ro" if read_only and found == FORMAT else "mode=rwc"
            raw = opened.enter_context(closing(connection.connect(file, mode, self._patience)))
            raw.row_factory = sqlite3.Row
            self._opened.close()
            self.file, self._status = file, file.stat()  # the file that is open may be a copy
            self.db = Database(raw, execute_plugins=False)
            self._bring_up_to_date(create and not read_only)
            self.db.execute(f"PRAGMA query_only = {read_only}")
            if not read_only:
                self._gain_publications()
            self._opened = opened.pop_all()

    def _leaves_wal_mode(self) -> bool:
        """Tries to take the file out of SQLite's WAL mode, which formats 1 to 4 used, and tells
        whether it is out. That fails while another program has the file open, which is how the
        caller knows not to migrate a file that an older release is still hunting in."""
        with closing(connection.connect(self.path, "mode=rwc", self._patience)) as alone:
            (mode,) = alone.execute("PRAGMA journal_mode").fetchone()
            return mode != "wal" or succeeds(alone, "PRAGMA journal_mode = DELETE")

    def _bring_up_to_date(self, create: bool) -> None:
        found = format_of(self.db.conn, self.path)
        if not (found or create):
            raise BadInputError(f"{self.path} is empty, not a bmn database")
        if found < FORMAT:
            starter = () if found else replayed_starter_rows()
            with connection.transaction(self.db.conn, self._patience):
                self.is_new = format_of(self.db.conn, self.path) == 0  # unless created meanwhile
                migrations.apply(self.db)
                for table, row in starter if self.is_new else ():
                    self.insert(table, row)

    @property
    def is_gone(self) -> bool:
        """Tells whether the open file has been deleted, renamed or replaced. The connection must
        not be used then: SQLite would take the rollback journal of a new file at that path for its
        own."""
        with suppress(OSError):
            return not os.path.samestat(self.file.stat(), self._status)
        return True

    def reopen(self) -> None:
        """Opens the file that is at the path now, or creates one if there is none. An empty file is
        refused and left alone, since somebody may be copying a database into it."""
        self._open(create=not self.path.exists(), read_only=False)

    @contextmanager
    def impatient(self) -> Iterator[None]:
        """Makes statements in the `with` block wait only a moment for another program's lock."""
        self._wait_at_most(BUSY_SECONDS)
        try:
            yield
        finally:
            self._wait_at_most(connection.PATIENCE_SECONDS)

    def _wait_at_most(self, seconds: float) -> None:
        self._patience = seconds
        with suppress(sqlite3.Error):  # the connection is closed if `reopen` failed
            self.db.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")

    def _gain_publications(self) -> None:
        """Adds the published deals that ship with bmn, if missing here. No stored find changes."""
        held = list(self.rows("SELECT * FROM publication"))
        if deals := {row["deal"] for row in publications() if row not in held}:
            rows = rows_of_publications(deals)
            with self.writing():
                for table, row in rows:
                    if table == "publication":
                        self.update(table, row, "deal = ? AND deck = ?", row["deal"], row["deck"])
                    self.insert(table, row)

    def close(self) -> None:
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def rows(self, sql: str, *parameters: object) -> Iterator[dict[str, Any]]:
        """Streams the rows of one of bmn's own queries. Users' queries go through `sql.py`."""
        self._refuse_if_gone()
        with explained(self.path):
            cursor = self.db.conn.execute(sql, parameters)
            names = [column[0] for column in cursor.description or ()]
            yield from (dict(zip(names, row, strict=True)) for row in cursor)

    def tuples(self, sql: str, *parameters: object) -> list[Any]:
        """Returns all the rows of a query without their columns' names, which is quicker."""
        self._refuse_if_gone()
        with explained(self.path):
            cursor = self.db.conn.cursor()
            cursor.row_factory = None
            return cursor.execute(sql, parameters).fetchall()

    def row(self, sql: str, *parameters: object) -> dict[str, Any] | None:
        return next(iter(list(self.rows(sql, *parameters))), None)

    def damage(self) -> Exception | None:
        """Checks the file's pages, and returns an error if they are damaged, as they may be after
        another file was copied over the database in the middle of a write. Returns None if they are
        sound, or if another program's lock prevents the check."""
        try:
            with self.impatient():
                is_sound = self.row("PRAGMA quick_check(1)") == {"quick_check": "ok"}
        except (WorkError, BadInputError) as error:
            return None if connection.LOCKED in str(error) else error
        return None if is_sound else WorkError(f"the database {self.path} {connection.DAMAGED}")

    def _refuse_if_gone(self) -> None:
        if self.is_gone:
            how = "replaced" if self.file.exists() else "deleted or renamed"
            raise LostDatabaseError(f"the database {self.path} was {how} while in use")

    def refuse_if_in_older_use(self) -> None:
        if self.is_in_older_use:
            raise WorkError(
                f"{self.path} must be brought up to date, but an older bmn or another program has "
                "it open. Close that, or end its hunt with `bmn stop`"
            )

    @contextmanager
    def writing(self) -> Iterator[None]:
        self.refuse_if_in_older_use()
        self._refuse_if_gone()
        with explained(self.path):
            if self.file.stat().st_mtime_ns != self._status.st_mtime_ns:
                # Another file may have been copied over this one, so nothing cached can be trusted.
                self.db.conn.executescript("PRAGMA writable_schema = RESET; PRAGMA shrink_memory")
            with connection.transaction(self.db.conn, self._patience):
                if self.db.execute("PRAGMA user_version").fetchone()[0] != FORMAT:
                    raise LostDatabaseError(
                        f"the database {self.path} was overwritten while in use"
                    )
                yield
        self._refuse_if_gone()
        self._status = self.file.stat()

    def insert(self, table: str, row: Row) -> int | None:
        """Inserts a row and returns its id, or None if the table has it already."""
        given = {name: value for name, value in row.items() if value is not None}  # slow to bind
        cursor = self.db.conn.execute(_insertion(table, tuple(given)), tuple(given.values()))
        return cursor.lastrowid if cursor.rowcount else None

    def update(self, table: str, row: Row, where: str, *parameters: object) -> bool:
        sql = f"UPDATE {table} SET {', '.join(f'{name} = ?' for name in row)} WHERE {where}"
        return self.db.conn.execute(sql, (*row.values(), *parameters)).rowcount > 0


@cache
def _insertion(table: str, columns: tuple[str, ...]) -> str:
    names, marks = ", ".join(columns), ", ".join("?" * len(columns))
    return f"INSERT INTO {table} ({names}) VALUES ({marks}) ON CONFLICT DO NOTHING"
