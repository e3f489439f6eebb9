"""Writes the commands that bmn suggests so that they can be pasted as they are.

They begin with the words that the user starts bmn with, such as `python3 scripts/run.py`, and
include --db if the user chose a database.
"""

import os
import re
import shutil
import sys
from pathlib import Path

from ..wording.shell import command_line

_database: list[str] = []  # ["--db", PATH], or empty for the default database


def name_the_database(path: str | None) -> None:
    _database[:] = ["--db", path] if path else []


def program() -> str:
    """Returns the shell words that start this bmn. `scripts/run.py` sets them in BMN_COMMAND."""
    if given := os.environ.get("BMN_COMMAND"):
        return given
    on_the_path = shutil.which("bmn")
    is_this_one = (
        on_the_path and Path(on_the_path).resolve().parent == Path(sys.argv[0]).resolve().parent
    )
    return "bmn" if is_this_one else command_line(sys.executable, "-P", "-m", "bmn")


def hint(*words: object) -> str:
    """Returns the bmn command line with these words, for the database that is now in use."""
    return f"{program()} {command_line(*words, *_database)}"


def as_typed_here(command: str) -> str:
    """Replaces a command's leading `bmn` with the words that start this bmn. It adds no --db."""
    return program() + command.removeprefix("bmn")


def pasteable(message: str) -> str:
    """Rewrites each `bmn ...` that a message quotes, to start this bmn on the database in use."""
    option = f" {command_line(*_database)}" if _database else ""
    return re.sub("`bmn(?= )", lambda _: f"`{program()}{option}", message)
