"""Saves a hunt's finds: first in the run's journal file, and then in the database when it can.

A commit is the run's progress after a batch, with that batch's finds. The hunt goes on while the
database is locked, full or gone. Its commits wait, and the database is tried again every second or
so. If the database was deleted or overwritten, the run is restored from the journal. The hunt stops
only if a find can be written to neither file.
"""

from __future__ import annotations

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from threading import Event
from typing import TYPE_CHECKING

from ...tracking.runs import Run
from ...tracking.storing import Progress, Stored
from ...wording.errors import BadInputError, UnsavedFindsError, WorkError
from . import connection
from .commits import store_commits
from .journal import Commit, Journal
from .replays import confirmed
from .run_lock import holding_run, is_held, lock_file, pause_file, stop_file

if TYPE_CHECKING:
    from .database import Catalog

_SECONDS_BETWEEN_WRITES = 1.0  # to the database, of progress alone; a find goes in at once
_SECONDS_BETWEEN_NOTES = 3600  # to the journal, of progress alone
_SECONDS_TO_KEEP_QUIET = 5  # before telling the user that the database cannot be written
_DAYS_TO_KEEP = 90  # a journal that nothing has written to for this long is deleted


class RunWriter:
    """Saves the commits of one run. `tell` shows the user a message. The protocols in
    `tracking/storing.py` document the public methods."""

    def __init__(self, catalog: Catalog, run: Run, tell: Callable[[str], None]) -> None:
        self._catalog, self._run, self._tell = catalog, run, tell
        self._journal, self._lock = Journal.of(catalog.path, run.uid), ExitStack()
        self._stored_games = run.games  # the run's games as last written to the database
        self._not_in_the_journal: list[Commit] = []
        self._not_in_the_database: list[Commit] = []
        self._trouble: Exception | None = None  # why the last write to the database failed
        self._has_told = False
        self._stored_at = self._tried_at = self._noted_at = time.monotonic()
        self._record = catalog.record(run.settings.deck)
        self._cycles = catalog.cycle_ids(run.settings.deck)

    @property
    def number(self) -> int:
        return self._run.run

    @contextmanager
    def holding(self) -> Iterator[RunWriter]:
        with self._lock:
            self._catalog.refuse_if_in_older_use()
            self._lock.enter_context(holding_run(self._catalog.file, self.number))
            earlier = self._catalog.finds_met_by(self._run, leaving_out=self._journal.deals())
            self._note(Commit(self._run, earlier))
            self._not_in_the_database.append(Commit(self._run))
            if not self._run.is_finished:
                self._store()
            yield self

    def is_asked_to_stop(self) -> bool:
        return stop_file(lock_file(self._catalog.file, self.number)).exists()

    def is_asked_to_pause(self) -> bool:
        with suppress(OSError, ValueError):
            until = pause_file(lock_file(self._catalog.file, self.number)).read_bytes()
            return time.time() < float(until or "inf")
        return False

    def commit(self, progress: Progress, stop: Event) -> list[Stored]:
        finds, self._run = confirmed(progress, stop), replace(progress.after, run=self.number)
        commit = Commit(self._run, finds, progress.alerting)
        if commit.finds or time.monotonic() > self._noted_at + _SECONDS_BETWEEN_NOTES:
            self._note(commit)
        self._queue(commit)
        if not commit.finds:
            return []
        stored = None if self._trouble else self._store()
        stored = stored[-len(commit.finds) :] if stored else self._judged_from_memory(commit)
        self._record = max(self._record, *(find.game.length or 0 for find in stored))
        self._cycles.update(filter(None, (find.game.cycle for find in stored)))
        return stored

    def mark_delivered(self, ids: Sequence[str]) -> None:
        self._note(commit := Commit(self._run, delivered=ids))
        self._queue(commit)

    def tend(self) -> None:
        now = time.monotonic()
        if self._not_in_the_database and now >= self._tried_at + _SECONDS_BETWEEN_WRITES:
            self._store()
        if self._trouble and not self._has_told and now > self._stored_at + _SECONDS_TO_KEEP_QUIET:
            self._has_told = True
            self._tell(f"The hunt goes on, though {self._trouble}. {self._where_finds_are()}.")
        if now > self._stored_at + connection.PATIENCE_SECONDS and self._finds_in_neither():
            raise self._failure()

    def finish(self, stop: Event) -> None:
        self._note(commit := Commit(self._run))
        self._queue(commit)
        deadline = time.monotonic() + connection.PATIENCE_SECONDS
        while self._store() is None and time.monotonic() < deadline and not stop.wait(0.2):
            pass
        self._trouble = self._trouble or self._catalog.damage()
        if self._trouble and (self._finds_in_neither() or not stop.is_set()):
            raise self._failure()
        if self._trouble:
            self._tell(f"The hunt has stopped, and {self._failure()}.")

    def _queue(self, commit: Commit) -> None:
        """Queues a commit for the database. It replaces the last one in the queue if that has no
        finds and no delivered alerts, since the new commit has a later state of the run."""
        waiting = self._not_in_the_database
        if waiting and not (waiting[-1].finds or waiting[-1].delivered):
            waiting.pop()
        waiting.append(commit)

    def _note(self, commit: Commit) -> None:
        """Appends a commit to the journal, after any that could not be written earlier. If the
        write fails, they are all kept for the next call."""
        self._noted_at = time.monotonic()
        self._not_in_the_journal.append(commit)
        try:
            self._journal.append(self._not_in_the_journal, self._catalog.path)
            self._not_in_the_journal.clear()
        except OSError as error:
            if len(self._not_in_the_journal) == 1:
                self._tell(f"The journal {self._journal.path} cannot be written: {error.strerror}.")

    def _store(self) -> list[Stored] | None:
        """Writes the waiting commits to the database, and returns their finds, or [] if the run had
        to be restored from its journal. Returns None if the database cannot be written right
        now."""
        try:
            with self._catalog.impatient():
                stored = self._write()
        except _RivalError:
            raise
        except (WorkError, BadInputError, OSError) as error:
            self._trouble, self._tried_at = error, time.monotonic()
            return None
        if self._has_told:
            self._tell(f"The database {self._catalog.path} is up to date again.")
        self._not_in_the_database.clear()
        self._stored_games, self._trouble, self._has_told = self._run.games, None, False
        self._stored_at = self._tried_at = time.monotonic()
        return stored

    def _write(self) -> list[Stored]:
        catalog = self._catalog
        if catalog.is_gone or self._trouble:
            catalog.reopen()
        with catalog.writing():
            held = catalog.run_with_uid(self._run.uid)
            if held and held.games > self._run.games:
                raise _RivalError(f"another process is at work on run {held.run}")
            commits = self._not_in_the_database
            is_in_step = held is not None and held.games == self._stored_games
            if not is_in_step:
                earlier = self._journal.commits(leaving_out=catalog.deals_met_by(held))
                commits = [*earlier, *self._not_in_the_journal, *commits]
            number, stored = store_commits(catalog, commits)
        if not is_in_step:
            self._run = replace(self._run, run=number)
            self._tell(f"{catalog.path} was deleted or overwritten. Run {number} is in it again.")
            self._lock.close()  # the lock's file may have gone too, or have another number now
            self._lock.enter_context(holding_run(catalog.file, number))
        return stored if is_in_step else []

    def _judged_from_memory(self, commit: Commit) -> list[Stored]:
        """Returns a commit's finds, each with the alerts that it deserves, without asking the
        database.

        It compares them with the longest game and the cycles that this writer has seen so far. So a
        record is announced at once, even while another program has the database locked.
        """
        stored, cycles = [], set(self._cycles)
        for game, credit in commit.finds:
            is_new_cycle = game.cycle is not None and game.cycle not in cycles
            cycles.update(filter(None, [game.cycle]))
            record = self._record if commit.alerting.record_at_start else 0
            stored.append(
                Stored(game, True, is_new_cycle).judged(
                    commit.run, commit.alerting, record, credit.finder
                )
            )
        return stored

    def _finds_in_neither(self) -> list[Commit]:
        unstored = set(map(id, self._not_in_the_database))
        return [one for one in self._not_in_the_journal if one.finds and id(one) in unstored]

    def _where_finds_are(self) -> str:
        if self._not_in_the_journal:
            return f"Run {self.number} can go on with --resume {self.number}"
        return f"The finds are safe in {self._journal.path}, and the next hunt stores them"

    def _failure(self) -> UnsavedFindsError:
        games = [game for commit in self._finds_in_neither() for game, _ in commit.finds]
        return UnsavedFindsError(f"{self._trouble}. {self._where_finds_are()}", games)


class _RivalError(WorkError):
    """Another process is playing the same run, and has stored more games of it."""


def catch_up(catalog: Catalog, wanted: Callable[[Run], bool], tell: Callable[[str], None]) -> None:
    """Restores from the runs' journals whatever the database lacks, and says so through `tell`.

    A run that is missing altogether is restored only if it is unfinished or `wanted(run)` is true.
    A run that is being played is skipped. If a run is up to date, and its journal has not been
    written for 90 days, the journal is deleted.
    """
    for run in catalog.own_runs():
        for journal in Journal.matching(uid=run.uid):
            here = Journal.of(catalog.path, run.uid).path
            if not here.exists() and (latest := journal.latest()) and not latest[1].exists():
                journal.path.rename(here)  # the database has been moved
    for journal in Journal.matching(database=catalog.path):
        if not (latest := journal.latest()):
            continue
        run, held = latest[0], catalog.run_with_uid(latest[0].uid)
        if held and is_held(catalog.path, held.run):
            continue
        if held.games < run.games if held else wanted(run) or not run.is_finished:
            with catalog.writing():
                number, _ = store_commits(
                    catalog, list(journal.commits(catalog.deals_met_by(held)))
                )
            tell(f"Run {number} has been brought up to date from its journal.")
        elif held and journal.path.stat().st_mtime < time.time() - _DAYS_TO_KEEP * 86_400:
            with suppress(OSError):
                journal.path.unlink()
