"""Runs users' own SQL, on a connection that cannot write."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NamedTuple

from ...wording.errors import BadInputError
from .connection import PATIENCE_SECONDS, connect, explained, primary_code
from .database import Catalog

_READING_PRAGMAS = {"table_info", "table_xinfo", "table_list", "index_list", "index_info"}
_VIEWS = "finds, cycles, runs, records, censuses, pieces and war_finds"
_WRITES = (sqlite3.SQLITE_READONLY, sqlite3.SQLITE_AUTH)
_STEPS_BETWEEN_SIGNAL_CHECKS = 100_000


class Answer(NamedTuple):
    columns: list[str]
    rows: Iterator[dict[str, Any]]

    def as_columns(self) -> dict[str, list[Any]]:
        """Returns the rows that have not been read yet, as a list of values for each column."""
        rows = list(self.rows)
        return {name: [row[name] for row in rows] for name in self.columns}


def _authorize(action: int, name: str | None, value: str | None, *_: object) -> int:
    """Tells SQLite whether to allow an action of a query. It denies setting a pragma, and also
    ATTACH and VACUUM INTO, which can write other files even on a read-only connection."""
    sets_pragma = (
        action == sqlite3.SQLITE_PRAGMA and value and str(name).lower() not in _READING_PRAGMAS
    )
    return (
        sqlite3.SQLITE_DENY if sets_pragma or action == sqlite3.SQLITE_ATTACH else sqlite3.SQLITE_OK
    )


@contextmanager
def _blaming_the_query(catalog: Catalog) -> Iterator[None]:
    with explained(catalog.path):
        try:
            yield
        except (sqlite3.Error, UnicodeError) as error:
            code = primary_code(error) if isinstance(error, sqlite3.Error) else 0
            if code == sqlite3.SQLITE_INTERRUPT:
                raise KeyboardInterrupt from None
            if code in _WRITES or "because it is a view" in str(error):
                raise BadInputError("sql is read-only, and this query would write") from error
            if code in (0, sqlite3.SQLITE_ERROR, sqlite3.SQLITE_TOOBIG, sqlite3.SQLITE_MISMATCH):
                raise BadInputError(f"{error} (the views are {_VIEWS})") from error
            raise


def sql(catalog: Catalog, query: str) -> Answer:
    """Runs one read-only statement, and returns its column names and an iterator that fetches its
    rows. A repeated column name gets its position as a suffix, as in `cards_2`."""
    with _blaming_the_query(catalog):
        connection = connect(catalog.file, "mode=ro", PATIENCE_SECONDS)
        try:
            connection.execute("PRAGMA query_only = ON")
            connection.set_authorizer(_authorize)
            connection.set_progress_handler(lambda: 0, _STEPS_BETWEEN_SIGNAL_CHECKS)
            cursor = connection.execute(query)
            if not cursor.description:
                raise BadInputError(
                    "sql is read-only: give a query that returns rows, such as SELECT"
                )
        except BaseException:
            connection.close()
            raise
    columns: list[str] = []
    for name, *_ in cursor.description:
        columns.append(name if name not in columns else f"{name}_{len(columns) + 1}")

    def rows() -> Iterator[dict[str, Any]]:
        with closing(connection), _blaming_the_query(catalog):
            for row in cursor:
                yield dict(zip(columns, row, strict=True))

    return Answer(columns, rows())
