"""Opens the file safely, and turns SQLite's failures into errors that name the cause."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from threading import Event

from sqlite_utils import Database

from ...engine.errors import BadInputError, WorkError
from .schema import APPLICATION_ID, FORMAT

PATIENCE_SECONDS = 15.0  # with another writer
_PATIENCE_WHEN_STOPPING = 0.5
_BUSY_MILLISECONDS = 100

_CAUSES = {
    sqlite3.SQLITE_BUSY: "is locked by another program",
    sqlite3.SQLITE_LOCKED: "is locked by another program",
    sqlite3.SQLITE_FULL: "is full, or its disk is",
    sqlite3.SQLITE_READONLY: "is read-only",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that it and its folder can be written",
    sqlite3.SQLITE_CORRUPT: "is damaged",
    sqlite3.SQLITE_IOERR: "cannot be written: its disk is full or failing",
}


def primary_code(error: sqlite3.Error) -> int:
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


@contextmanager
def explained(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if primary_code(error) == sqlite3.SQLITE_NOTADB:
            raise BadInputError(f"{path} is not a bmn database; it was left untouched") from error
        cause = _CAUSES.get(primary_code(error), f"cannot be used: {error}")
        raise WorkError(f"the database {path} {cause}") from error


def _connect(path: Path, options: str) -> sqlite3.Connection:
    uri = f"{path.resolve().as_uri()}?{options}"
    return sqlite3.connect(uri, uri=True, timeout=PATIENCE_SECONDS, isolation_level=None)


def _has_journal(path: Path) -> bool:
    return any(Path(f"{path.resolve()}{suffix}").exists() for suffix in ("-wal", "-journal"))


def connect_read_only(path: Path) -> sqlite3.Connection:
    """Where no journal can be made beside the file, no writer can be at work in it either."""
    frozen = not (os.access(path.resolve().parent, os.W_OK) or _has_journal(path))
    return _connect(path, "mode=ro&immutable=1" if frozen else "mode=ro")


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """The format version, or 0 for a file with nothing in it. Refuses what is not ours to open."""
    application, version, objects = connection.execute(
        "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_master)"
        " FROM pragma_application_id, pragma_user_version"
    ).fetchone()
    if application != APPLICATION_ID and (application or version or objects):
        raise BadInputError(f"{path} is not a bmn database; it was left untouched")
    if version > FORMAT:
        raise BadInputError(
            f"{path} is from a newer version of bmn (format {version}; this one reads up to "
            f"{FORMAT}). Upgrade bmn; the file was left untouched"
        )
    return int(version)


def _refuse_without_touching(path: Path) -> None:
    """An ordinary connection would leave files beside a database, or fold its journal in."""
    if path.stat().st_size:
        options = "mode=ro" if _has_journal(path) else "mode=ro&immutable=1"
        with closing(_connect(path, options)) as connection:
            try:
                format_of(connection, path)
            except sqlite3.Error as error:  # it may be in mid-write: the real connection will tell
                if primary_code(error) == sqlite3.SQLITE_NOTADB:
                    raise


def connect(path: Path, create: bool) -> Database:
    if path.exists() and not path.is_file():
        raise BadInputError(f"{path} is not a file, so it cannot be a database")
    if path.exists():
        _refuse_without_touching(path)
    elif not create:
        raise BadInputError(f"there is no database at {path}")
    elif not path.parent.is_dir():
        raise BadInputError(f"cannot make the database {path}: there is no folder {path.parent}")
    writable = not path.exists() or all(
        os.access(p, os.W_OK) for p in (path, path.resolve().parent)
    )
    connection = _connect(path, "mode=rwc") if writable else connect_read_only(path)
    connection.row_factory = sqlite3.Row
    return Database(connection, execute_plugins=False)


def patiently(db: Database, statement: str, stop: Event | None = None) -> None:
    """Retries while another writer has the lock, in short waits, so that signals are heard."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    db.conn.execute(f"PRAGMA busy_timeout = {_BUSY_MILLISECONDS}")
    while True:
        try:
            db.conn.execute(statement)
            break
        except sqlite3.OperationalError as error:
            if stop and stop.is_set():
                deadline = min(deadline, time.monotonic() + _PATIENCE_WHEN_STOPPING)
            if primary_code(error) != sqlite3.SQLITE_BUSY or time.monotonic() > deadline:
                raise
            time.sleep(0.01)
    db.conn.execute(f"PRAGMA busy_timeout = {int(PATIENCE_SECONDS * 1000)}")


@contextmanager
def transaction(db: Database, stop: Event | None = None) -> Iterator[None]:
    """Takes the write lock first: under WAL, a transaction that has read cannot wait for it."""
    patiently(db, "BEGIN IMMEDIATE", stop)
    try:
        yield
        db.commit()
    except BaseException:
        db.rollback()
        raise
