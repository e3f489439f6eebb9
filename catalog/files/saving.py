"""Writes output files so that a failed write leaves the old file as it was."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import BinaryIO

from ...wording.errors import BadInputError

_SQLITE_MAGIC = b"SQLite format 3\0"


def check_target(path: str | os.PathLike[str]) -> Path:
    """Refuses a path that is a folder, lies in a missing folder, or holds a database."""
    target = Path(path)
    if target.is_dir():
        raise BadInputError(f"cannot write {target}: it is a folder")
    if not target.parent.is_dir():
        raise BadInputError(f"cannot write {target}: there is no folder {target.parent}")
    if target.is_file():
        with target.open("rb") as file:
            if file.read(len(_SQLITE_MAGIC)) == _SQLITE_MAGIC:
                raise BadInputError(f"{target} is a database, so it is not overwritten")
    return target


@contextmanager
def replacing(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Opens a temporary file for writing, which replaces `path` if the `with` block ends without an
    error. If `path` is a pipe or a device, it is written to directly."""
    target = check_target(path)
    if target.exists() and not target.is_file():  # a pipe or a device
        with target.open("wb") as file:
            yield file
        return
    target = target.resolve()
    try:
        with TemporaryDirectory(prefix=".", dir=target.parent) as folder:
            with (draft := Path(folder, target.name)).open("wb") as file:
                yield file
            draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
