"""Makes a private copy of a database, for reading one that must stay exactly as it is.

Before a database can be read, bmn must migrate an older format, and SQLite must undo any write that
was cut short. Both change only the copy, so the original may be somebody else's, or lie on a
read-only disk.
"""

import os
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from sqlite_utils import Database
from sqlite_utils.db import quote_identifier

from ...wording.errors import WorkError
from .connection import PATIENCE_SECONDS, connect


def copy_database(path: Path, folder: Path) -> Path:
    """Copies a database into `folder`, with SQLite's log or journal, and returns the copy's path.
    It drops the copy's triggers, which a migration could fire."""
    copy = folder / "copy.db"
    _copy(path, copy)
    with closing(Database(copy, execute_plugins=False)) as db:
        for trigger in db.triggers:
            db.execute(f"DROP TRIGGER {quote_identifier(trigger.name)}")
    return copy


def _copy(path: Path, copy: Path) -> None:
    source = path.resolve()
    if os.access(f"{source}-shm", os.W_OK):  # a program may be writing, so SQLite must do it
        live = connect(source, "mode=ro", PATIENCE_SECONDS)
        with closing(live), closing(sqlite3.connect(copy)) as target:
            live.backup(target)
        return
    try:
        for suffix in ("", "-wal", "-journal"):
            if Path(f"{source}{suffix}").exists():
                shutil.copyfile(f"{source}{suffix}", f"{copy}{suffix}")
    except OSError as error:
        raise WorkError(f"cannot make a working copy of {path}: {error.strerror}") from error
