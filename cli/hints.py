"""Writes the commands that bmn suggests so that they can be pasted as they are.

They begin with the words that started this bmn, which need not be `bmn`, and name its database.
"""

import os
import re
import shutil
import sys
from pathlib import Path

from ..engine.shell import command_line

_database: list[str] = []  # the option that names it, unless it is the default


def name_the_database(path: str | None) -> None:
    _database[:] = ["--db", path] if path else []


def program() -> str:
    """`scripts/run.py` gives its own words in BMN_COMMAND."""
    if given := os.environ.get("BMN_COMMAND"):
        return given
    on_the_path = shutil.which("bmn")
    is_this_one = (
        on_the_path and Path(on_the_path).resolve().parent == Path(sys.argv[0]).resolve().parent
    )
    return "bmn" if is_this_one else command_line(sys.executable, "-P", "-m", "bmn")


def hint(*words: object) -> str:
    """Returns a command that works on this command's database."""
    return f"{program()} {command_line(*words, *_database)}"


def as_typed_here(command: str) -> str:
    """Adapts a command that begins with `bmn`, and needs no database."""
    return program() + command.removeprefix("bmn")


def pasteable(message: str) -> str:
    """Adapts each command that a message quotes, as in "`bmn runs` lists them"."""
    option = f" {command_line(*_database)}" if _database else ""
    return re.sub("`bmn(?= )", lambda _: f"`{program()}{option}", message)
