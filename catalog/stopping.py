"""Asks the processes that are playing a database's runs, or are about to, to stop or to pause."""

import os
import time
from contextlib import suppress
from pathlib import Path

from ..wording.errors import BadInputError, WorkError
from .store.database import Catalog
from .store.run_lock import (
    count_listening_processes,
    held_runs,
    is_locked,
    is_locked_by_release_0_4,
    listeners,
    lock_file,
    pause_file,
    stop_file,
)

_PATIENCE_SECONDS = 300  # enough for a hunt that is still compiling
_SECONDS_FOR_A_START = 1.0  # a hunt that was started a moment ago has not taken its lock yet


def stop(catalog: Catalog, run: int | str | None = None) -> list[int]:
    """Stops every run that is going on, or the one with that number or name, and waits for them.

    Returns the numbers of those that were going on. A hunt that is still starting is stopped too.
    """
    return stop_hunts(catalog.path, run)[0]


def stop_hunts(database: str | os.PathLike[str], run: int | str | None) -> tuple[list[int], bool]:
    """Stops the runs that are going on, or just `run`, and waits for them. Returns their numbers,
    and whether there was any hunt, even one still starting. The database need not exist."""
    path, labels = Path(database), None if run is None else [str(run).strip()]
    deadline = time.monotonic() + _SECONDS_FOR_A_START
    while not (held_runs(path) or listeners(path, labels)) and time.monotonic() < deadline:
        time.sleep(0.1)
    numbers = sorted(held_runs(path))
    if labels and not (path.exists() or listeners(path, labels)):
        raise BadInputError(f"there is no database at {path}")
    if labels and path.exists():
        numbers, labels = _runs_meant(path, labels[0], numbers)
    locks = [*(lock_file(path, number) for number in numbers), *listeners(path, labels)]
    _end(locks)
    return numbers, bool(locks)


def pause(catalog: Catalog, seconds: float | None = None) -> list[int]:
    """Pauses the runs that are going on, for `seconds` or indefinitely, and returns their numbers.
    With 0 seconds it resumes them."""
    return pause_hunts(catalog.path, seconds)


def pause_hunts(database: str | os.PathLike[str], seconds: float | None) -> list[int]:
    """Pauses a database's runs for `seconds` (None: indefinitely; 0: resumes them), and returns
    their numbers. It waits for any hunt that is still starting, and pauses that too."""
    path, deadline = Path(database), time.monotonic() + _PATIENCE_SECONDS
    while True:
        for number in (numbers := sorted(held_runs(path))):
            until = "" if seconds is None else str(time.time() + seconds)
            pause_file(lock_file(path, number)).write_text(until, "ascii")
        if count_listening_processes(path) <= len(numbers) or time.monotonic() > deadline:
            return numbers
        time.sleep(0.1)


def _runs_meant(path: Path, run: str, going_on: list[int]) -> tuple[list[int], list[str]]:
    """Works out what to stop for `run`, a name or number, and returns two lists.

    The first has the run's number if that is in `going_on`, and is otherwise empty. The second has
    its name and number as text, since a hunt that is still starting is known only by the one that
    it was given. If several runs have the name, the one that is going on is meant.
    """
    with Catalog(path, read_only=True) as catalog:
        sql = "SELECT id, name FROM run WHERE name = ?1 OR CAST(id AS TEXT) = ?1"
        rows = list(catalog.rows(sql, run))
        live = [row for row in rows if row["id"] in going_on]
        if live[1:] or not (rows or listeners(path, [run])):
            catalog.run_row(run)  # raises the error for an unknown or ambiguous run
    meant = live or rows[: len(rows) == 1]
    labels = [str(label) for row in meant for label in row.values() if label]
    return [row["id"] for row in live], list({run, *labels})


def _end(locks: list[Path]) -> None:
    deadline = time.monotonic() + _PATIENCE_SECONDS
    for lock in filter(is_locked_by_release_0_4, locks):
        _signal_the_holder(lock)
    while left := list(filter(is_locked, locks)):
        if time.monotonic() > deadline:
            raise WorkError("the hunt has been asked to stop, but its process does not answer")
        for lock in left:
            stop_file(lock).touch()
        time.sleep(0.1)
    for lock in locks:
        stop_file(lock).unlink(missing_ok=True)


def _signal_the_holder(lock: Path) -> None:
    import psutil

    for process in psutil.process_iter(["cmdline"]):
        if any("bmn" in word for word in process.info["cmdline"] or ()):
            with suppress(psutil.Error):
                has_it_open = str(lock) in (file.path for file in process.open_files())
                if has_it_open and process.pid != os.getpid():
                    process.terminate()
