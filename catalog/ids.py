"""Recognises the ids of families, cycles and shapes, and finds the game that each stands for."""

from __future__ import annotations

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..wording.errors import BadInputError
from ..wording.quoting import quoted
from .home import default_database
from .store.starter import shipped_find_of, starter_rows
from .store.stored import StoredGame

if TYPE_CHECKING:
    from .store.database import Catalog

Book: TypeAlias = "Catalog | str | os.PathLike[str] | None"  # None: the default database

_KINDS = {"f": "family", "c": "cycle", "s": "shape"}


def is_id(text: object) -> bool:
    """Tells whether text is meant as the id of a family, cycle or shape, even a mistyped one."""
    return isinstance(text, str) and bool(re.fullmatch(r"[fs]-\w*|c-\w{8,}", text.strip().lower()))


def game_named(name: str, db: Book) -> StoredGame:
    """Returns the stored game that stands for the id `name`: a family's longest find, a cycle's
    first, or the first of a shape's longest cycle. It looks in the database, if that exists, and
    then among the games that ship with bmn. It never creates a database."""
    from .store.database import Catalog
    from .store.queries import representative

    name, row, db = name.strip().lower(), None, default_database() if db is None else db
    if isinstance(db, Catalog):
        row, db = representative(db, name), db.path
    elif Path(db).is_file():
        with Catalog(db, read_only=True) as catalog:
            row = representative(catalog, name)
    if row := row or _shipped(name):
        return StoredGame.of(row)
    where = db if Path(db).is_file() else f"{db}, which does not exist,"
    raise BadInputError(
        f"there is no {_KINDS[name[0]]} {quoted(name)} in {where} or among those that ship with bmn"
    )


def _shipped(name: str) -> dict[str, Any] | None:
    if _KINDS[name[0]] == "shape":
        cycles = sorted(
            (-row["period_cards"], row["id"]) for _, row in starter_rows(mentioning=f'"{name}"')
        )
        return _shipped(cycles[0][1]) if cycles else None
    return shipped_find_of(name)
