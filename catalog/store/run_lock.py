"""Locks a run while it is played, so that no second process plays it, and lets others stop it.

The lock is on an empty file beside the database. The system drops a lock when its process ends,
however it ends, so a file that a crash leaves behind blocks nothing. Another process asks the
holder to stop or pause by making a second file, since signals do not work on every system.

A hunt that is still starting has no run to lock. So that it can be stopped too, each hunt also
locks a file of its own in the user's data folder (see `listening`).
"""

import glob
import os
import secrets
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from threading import Event, Thread

from ...engine.game import short_id
from ...wording.errors import WorkError
from ..home import data_folder, database_id, made_private
from .connection import connect, primary_code

_SECONDS_FOR_A_LOOK = 0.5  # how long to wait, since `is_locked` takes the lock briefly


def lock_file(database: Path, number: int | str) -> Path:
    return Path(f"{database.resolve()}-run{number}")


def stop_file(lock: Path) -> Path:
    return Path(f"{lock}-stop")


def pause_file(lock: Path) -> Path:
    """Returns the path of the file that asks the lock's holder to pause. The file holds the Unix
    time at which the pause ends, or is empty for a pause without end."""
    return Path(f"{lock}-pause")


@contextmanager
def _holding(path: Path) -> Iterator[None]:
    from filelock import FileLock  # slow to load

    lock = FileLock(path).acquire(_SECONDS_FOR_A_LOOK)
    try:
        with lock:
            for request in (stop_file(path), pause_file(path)):  # left for an earlier holder
                request.unlink(missing_ok=True)
            yield
    finally:
        for file in (path, pause_file(path)):
            with suppress(OSError):
                file.unlink()


@contextmanager
def holding_run(database: Path, number: int) -> Iterator[None]:
    with ExitStack() as stack:
        try:
            stack.enter_context(_holding(lock_file(database, number)))
        except TimeoutError:
            raise WorkError(f"another process is at work on run {number}") from None
        yield


def _locks_stem(database: Path) -> Path:
    return data_folder() / "hunts" / database_id(database)


@contextmanager
def listening(database: Path, label: str | None, stop: Event) -> Iterator[None]:
    """While the context is open, sets the event `stop` if `bmn stop` asks this hunt to end. `label`
    is the run's name or number, if known."""
    name = f"{short_id('run', label)}-{secrets.token_hex(4)}-{os.getpid()}.lock"
    lock = Path(f"{_locks_stem(database)}-{name}")
    is_over = Event()

    def listen() -> None:
        while not is_over.wait(0.1):
            if stop_file(lock).exists():
                stop.set()

    with ExitStack() as stack:
        with suppress(OSError):  # without this lock, it can still be stopped through its run's
            made_private(lock.parent)
            stack.enter_context(_holding(lock))
            stack.callback(is_over.set)
            Thread(target=listen, name="stop", daemon=True).start()
        yield


def listeners(database: Path, labels: list[str] | None) -> list[Path]:
    """Lists the lock files that a database's hunts now hold through `listening`. If `labels` is not
    None, it lists only those of hunts that were started with one of these run names or numbers."""
    stem = _locks_stem(database)
    ids = ["*"] if labels is None else [short_id("run", label) for label in labels]
    locks = [lock for one in ids for lock in stem.parent.glob(f"{stem.name}-{one}-*.lock")]
    return list(filter(is_locked, locks))


def count_listening_processes(database: Path) -> int:
    """Counts the processes that are playing one of a database's runs, or are about to."""
    return len({lock.stem.rpartition("-")[2] for lock in listeners(database, None)})


def held_runs(database: Path) -> set[int]:
    stem = lock_file(database, "")
    endings = (
        path.name.removeprefix(stem.name) for path in stem.parent.glob(f"{glob.escape(stem.name)}*")
    )
    return {
        int(ending) for ending in endings if ending.isdecimal() and is_held(database, int(ending))
    }


def is_held(database: Path, number: int) -> bool:
    return is_locked(lock_file(database, number))


def is_locked(path: Path) -> bool:
    if not path.exists():
        return False
    if is_locked_by_release_0_4(path):
        return True
    from filelock import FileLock

    try:
        with FileLock(path, timeout=0):
            return False
    except OSError:  # it is locked, or another user's
        return True


def is_locked_by_release_0_4(path: Path) -> bool:
    """Tells whether a hunt of release 0.4 holds the lock. That release locked the file through
    SQLite, and its hunts can be stopped only by a signal."""
    try:
        with closing(connect(path, "mode=ro", 0)) as lock:
            lock.execute("PRAGMA schema_version")
    except sqlite3.Error as error:
        return primary_code(error) == sqlite3.SQLITE_BUSY
    return False
