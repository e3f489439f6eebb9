"""Opens the database file safely, and turns SQLite's failures into errors that name the cause."""

import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath

from ...wording.errors import BadInputError, WorkError
from .schema import APPLICATION_ID, FORMAT, columns_in_format, columns_of

PATIENCE_SECONDS = 15.0  # how long to wait for another program's lock
BUSY_SECONDS = 0.1  # one try at a lock

LOCKED = "is locked by another program"
DAMAGED = "is damaged: move it away, or put a good copy in its place"
_CAUSES = {
    sqlite3.SQLITE_BUSY: LOCKED,
    sqlite3.SQLITE_LOCKED: LOCKED,
    sqlite3.SQLITE_FULL: "is full, or its disk is",
    sqlite3.SQLITE_READONLY: "is read-only, or its folder is",
    sqlite3.SQLITE_CANTOPEN: "cannot be opened: check that it and its folder can be written",
    sqlite3.SQLITE_CORRUPT: DAMAGED,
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


def uri_of(absolute: PurePath, options: str) -> str:
    """Returns SQLite's URI for a file. SQLite refuses a URI with a host, so the server of a Windows
    share is written as part of the path."""
    path = absolute.as_uri().removeprefix("file:").removeprefix("//")
    return f"file://{path if path.startswith('/') else '//' + path}?{options}"


def connect(path: Path, options: str, patience: float) -> sqlite3.Connection:
    uri = uri_of(path.resolve(), options)
    connection = sqlite3.connect(uri, uri=True, timeout=patience, isolation_level=None)
    connection.text_factory = lambda text: text.decode(errors="backslashreplace")
    return connection


def is_writable(path: Path) -> bool:
    return all(os.access(one, os.W_OK) for one in (path, path.resolve().parent))


def format_of(connection: sqlite3.Connection, path: Path) -> int:
    """Returns the version of the database's format, or 0 for an empty file. Raises if the database
    is not bmn's, or is from a newer bmn."""
    connection.execute("SAVEPOINT looking")  # one snapshot: another process may be creating it
    try:
        return _checked_format(connection, path)
    finally:
        if connection.in_transaction:
            connection.execute("RELEASE looking")


def _checked_format(connection: sqlite3.Connection, path: Path) -> int:
    application, version, objects = (
        connection.execute(sql).fetchone()[0]
        for sql in (
            "PRAGMA application_id",
            "PRAGMA user_version",
            "SELECT count(*) FROM sqlite_master",
        )
    )
    if (application != APPLICATION_ID or version < 1) and (application or version or objects):
        raise BadInputError(f"{path} is not a bmn database; it was left untouched")
    if version > FORMAT:
        raise BadInputError(
            f"{path} is from a newer version of bmn (format {version}; this one reads up to "
            f"{FORMAT}). Upgrade bmn; the file was left untouched"
        )
    for table, columns in columns_in_format(version).items() if version else ():
        if missing := columns - (found := columns_of(connection, table)):
            lack = f"the column {table}.{min(missing)}" if found else f"the table {table}"
            raise BadInputError(f"{path} lacks {lack} of a bmn database; it was left untouched")
    return int(version)


def look_at(path: Path, must_exist: bool, patience: float = PATIENCE_SECONDS) -> int | None:
    """Returns the version of a database's format: 0 if the file is empty, and None if it is missing
    or half written. Raises if it is not a bmn database, or is missing though it `must_exist`.

    Unless the file is in use, it is opened as immutable. Otherwise SQLite would leave extra files
    beside a database in WAL mode, even for reading.
    """
    if not path.exists():
        if must_exist:
            raise BadInputError(f"there is no database at {path}")
        if not path.parent.is_dir():
            raise BadInputError(
                f"cannot make the database {path}: there is no folder {path.parent}"
            )
        return None
    if not path.is_file():
        raise BadInputError(f"{path} is not a file, so it cannot be a database")
    is_in_use = any(Path(f"{path.resolve()}{end}").exists() for end in ("-shm", "-journal"))
    options = "mode=ro" if is_in_use else "mode=ro&immutable=1"
    with closing(connect(path, options, patience)) as connection:
        try:
            return format_of(connection, path)
        except sqlite3.Error as error:  # a write may be under way, or have been cut short
            if primary_code(error) in (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_BUSY):
                raise
            return None


@contextmanager
def waiting_at_most(connection: sqlite3.Connection, seconds: float) -> Iterator[None]:
    """Makes statements in the `with` block wait at most `seconds` for another connection's lock."""
    (usual,) = connection.execute("PRAGMA busy_timeout").fetchone()
    connection.execute(f"PRAGMA busy_timeout = {int(seconds * 1000)}")
    try:
        yield
    finally:
        connection.execute(f"PRAGMA busy_timeout = {usual}")


def succeeds(connection: sqlite3.Connection, statement: str) -> bool:
    """Executes a statement, and returns False if another program's lock prevented that."""
    try:
        with waiting_at_most(connection, BUSY_SECONDS):
            connection.execute(statement).fetchall()
    except sqlite3.OperationalError as error:
        if primary_code(error) != sqlite3.SQLITE_BUSY:
            raise
        return False
    return True


@contextmanager
def transaction(connection: sqlite3.Connection, patience: float) -> Iterator[None]:
    """Runs the `with` block in a transaction. It takes the exclusive lock first, so that the commit
    need not wait for a reader. It waits up to `patience` seconds for that lock, in short tries,
    since Ctrl-C cannot interrupt SQLite's own wait."""
    deadline = time.monotonic() + patience
    while not succeeds(connection, "BEGIN EXCLUSIVE") and time.monotonic() < deadline:
        time.sleep(0.01)
    if not connection.in_transaction:
        with waiting_at_most(connection, 0):
            connection.execute("BEGIN EXCLUSIVE")  # a last try, which raises if it is still locked
    try:
        yield
        connection.commit()
    except BaseException:
        connection.rollback()
        raise
