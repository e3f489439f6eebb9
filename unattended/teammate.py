"""Exports a run to its team's shared folder and imports friends' runs, on a separate thread.

The folder may be slow or gone, so the hunt does not wait for it, except briefly at the end. The
thread has its own connection to the database, and leaves its news in a queue for the hunt to read.
"""

import time
from collections.abc import Iterator
from pathlib import Path
from queue import SimpleQueue
from threading import Event, Thread

from ..catalog.records import record_beaten
from ..catalog.store import alerts
from ..catalog.store.database import Catalog
from ..catalog.team.folder import TeamFolder
from ..engine.card_games import replay_stored
from ..search.hunt.retracing import retrace
from ..tracking.alerts import Alert, alert_id
from ..tracking.runs import Run

_SECONDS_BETWEEN_WRITES, _SECONDS_BETWEEN_LOOKS = 180, 10
_SECONDS_AT_THE_END = 5
_MOST_MESSAGES = 1000  # different ones; each is told once


class Teammate:
    def __init__(self, folder: Path, db: Path, run: Run) -> None:
        self._folder, self._db, self._run = TeamFolder(folder, retrace, self._tell), db, run
        self._news: SimpleQueue[str | Alert] = SimpleQueue()
        self._told: set[str] = set()
        self._wake, self._is_ending = Event(), False
        self._write_at, self._written_best = 0.0, run.best
        self._thread = Thread(target=self._keep_in_touch, name="bmn team", daemon=True)
        self._thread.start()

    def advanced(self, run: Run) -> None:
        """Notes the run's progress. A new best game may be a record, so it is exported at once."""
        before, self._run = self._run, run
        if run.best != before.best:
            self._wake.set()

    def write_soon(self) -> None:
        self._write_at = 0.0
        self._wake.set()

    def news(self) -> Iterator[str | Alert]:
        while not self._news.empty():
            yield self._news.get()

    def finish(self) -> None:
        """Exports the run a last time, and waits at most a few seconds for that."""
        self._is_ending = True
        self.write_soon()
        self._thread.join(_SECONDS_AT_THE_END)

    def _tell(self, text: str) -> None:
        if text not in self._told and len(self._told) < _MOST_MESSAGES:
            self._told.add(text)
            self._news.put(f"Team folder: {text}")

    def _keep_in_touch(self) -> None:
        is_last = False
        while not is_last:
            self._wake.clear()
            is_last = self._is_ending
            self._write_if_due(is_last)
            for file in self._folder.changed_files():
                self._take_in(file)
                self._write_if_due()  # a record must not wait behind a folder full of files
            if not is_last:
                self._wake.wait(_SECONDS_BETWEEN_LOOKS)

    def _write_if_due(self, is_last: bool = False) -> None:
        has_news = is_last or self._run.best != self._written_best
        if not has_news and time.monotonic() < self._write_at:
            return
        try:
            self._write_at = time.monotonic() + _SECONDS_BETWEEN_WRITES
            with Catalog(self._db, create=False) as catalog:
                if stored := catalog.run_with_uid(self._run.uid):
                    self._folder.write(catalog, stored)
                    self._written_best = stored.best
        except Exception as error:  # whatever is wrong, the hunt goes on
            self._write_at = time.monotonic() + _SECONDS_BETWEEN_LOOKS
            cause = getattr(error, "strerror", None) or str(error).rpartition(".jsonl: ")[2]
            self._tell(f"this run's file cannot be written: {cause}. It is tried again later.")

    def _take_in(self, file: Path) -> None:
        try:
            with Catalog(self._db, create=False) as catalog:
                self._folder.take_in(catalog, file)
                self._note_a_record(catalog)
        except Exception as error:  # one bad file must not stop the others
            self._tell(f"{file.name} cannot be taken in just now: {error}")

    def _note_a_record(self, catalog: Catalog) -> None:
        """Queues an alert if the database now holds a game that beats the published record. It
        stores the alert first, so that the next hunt sends it if this one ends too soon."""
        game = record_beaten(catalog, self._run.settings.deck)
        if game and (run := catalog.run_with_uid(self._run.uid)):
            credit = game.finder, game.found_at
            alert = Alert(
                alert_id(run.uid, game), "team", replay_stored(game.deal, game.deck), *credit
            )
            with catalog.writing():
                is_news = alerts.add(catalog, alert, run.run)
            if is_news:
                self._news.put(alert)
