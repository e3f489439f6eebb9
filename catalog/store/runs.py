"""Looks up the runs of a database, and adds new ones."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

from ...tracking.runs import Run, Settings, checked_name
from ...wording.errors import BadInputError, WorkError, whole_number
from ...wording.quoting import quoted
from .file import DatabaseFile
from .rows import run_of, run_row
from .run_lock import is_held
from .stored import Row

_RUNS_TO_NAME = 10


class StoredRuns(DatabaseFile):
    def run_row(self, run: int | str) -> Row:
        """Returns the row of the run with this number or name. Raises `BadInputError` if there is
        no such run, or if several have the name."""
        if isinstance(run, str) and not run.strip().isdecimal():
            rows = list(
                self.rows("SELECT * FROM run WHERE name = ? ORDER BY id", checked_name(run))
            )
            shown = quoted(run)
        else:
            number = whole_number("the run", int(run[:30]) if isinstance(run, str) else run, 1)
            rows, shown = list(self.rows("SELECT * FROM run WHERE id = ?", number)), str(number)
        if not rows:
            raise BadInputError(f"there is no run {shown} in {self.path}: `bmn runs` lists them")
        if rows[1:]:
            whose = ", ".join(f"{row['id']} ({_owner(row)})" for row in rows[:_RUNS_TO_NAME])
            raise BadInputError(f"{len(rows)} runs are named {shown}. Choose by number: {whose}")
        return rows[0]

    def run_with_uid(self, uid: str) -> Run | None:
        row = self.row("SELECT * FROM run WHERE uid = ?", uid)
        return run_of(row) if row else None

    def find_run(self, run: int | str) -> Run:
        return run_of(self.run_row(run))

    def start_run(self, run: Run) -> Run:
        run_of(run_row(run))  # refuses a run that could not be read back
        with self.writing():
            self.insert("run", run_row(run) | {"received": run.received})
            if not (row := self.row("SELECT id FROM run WHERE uid = ?", run.uid)):
                raise WorkError(f"another process has just started a run named {quoted(run.name)}")
        return replace(run, run=row["id"])

    def replace_run(self, old: Run, new: Run) -> Run:
        with self.writing():
            self.update("run", {"name": None}, "id = ? AND NOT received", old.run)
            self.insert("run", run_row(new) | {"received": new.received})
            self.update("run", {"name": old.name}, "uid = ? AND name IS NULL", new.uid)
        return run_of(self.row("SELECT * FROM run WHERE uid = ?", new.uid) or {})

    def hand_over(self, run: Run) -> None:
        if is_held(self.path, run.run):
            raise WorkError(f"another process is at work on run {run.run}")
        with self.writing():
            self.update("run", {"received": True, "played_here": True}, "id = ?", run.run)

    def own_run_named(self, name: str) -> Run | None:
        row = self.row("SELECT * FROM run WHERE name = ? AND NOT received", name)
        return run_of(row) if row else None

    def load_run(self, number: int | None, wanted: Callable[[Settings], bool] | None = None) -> Run:
        if number is not None:
            return self.find_run(number)
        rows = list(self.rows("SELECT * FROM run ORDER BY received, updated_at DESC, id DESC"))
        run = next((run for run in map(run_of, rows) if not wanted or wanted(run.settings)), None)
        if run and not run.received:
            return run
        others = ": its runs were started elsewhere. Start your own, or give a run's number"
        raise BadInputError(f"there is no run to resume in {self.path}{others if run else ''}")

    def runs_named(self, name: str) -> list[Run]:
        return list(map(run_of, self.rows("SELECT * FROM run WHERE name = ?", name)))

    def own_runs(self) -> list[Run]:
        return list(map(run_of, self.rows("SELECT * FROM run WHERE played_here OR NOT received")))


def _owner(run: Row) -> str:
    return quoted(run["finder"] or "unnamed") if run["received"] else "started here"
