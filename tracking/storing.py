"""Defines what a search needs of a database. `catalog` implements it, and `search` calls it."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from threading import Event
from typing import NamedTuple, Protocol

from ..engine.game import Game
from .alerts import Alert, Alerting, alert_id
from .runs import Find, Run, Settings


class Progress(NamedTuple):
    """The result of one batch of a run, ready to be saved."""

    after: Run  # the run as it is after this batch
    batch: int
    batch_games: int
    finds: Sequence[Find]
    finder: str | None  # who is credited with the finds: whoever is playing the run now
    alerting: Alerting = Alerting()


class Stored(NamedTuple):
    """A find that has been replayed and saved, with whether it and its cycle were new."""

    game: Game
    is_new: bool
    is_new_cycle: bool
    alert: Alert | None = None
    record: int = 0  # of its deck, just before the commit

    def judged(self, run: Run, alerting: Alerting, record: int, finder: str | None) -> Stored:
        """Returns a copy with the deck's `record`, and the alert that the find deserves, if any."""
        game = self.game
        event = alerting.occasion(game, record, self.is_new, self.is_new_cycle)
        alert = event and Alert(alert_id(run.uid, game), event, game, finder, run.updated_at)
        return self._replace(alert=alert, record=record)


class RunWriter(Protocol):
    """Saves the finds of the run that is being played. Each goes first to the run's journal, a file
    outside the database, so the hunt can go on while the database is locked or lost."""

    @property
    def number(self) -> int:
        """The run's number, which may change if the database file is replaced during the hunt."""

    def is_asked_to_stop(self) -> bool:
        """Tells whether another process wants the run to end."""

    def is_asked_to_pause(self) -> bool:
        """Tells whether another process wants the run to be paused now."""

    def commit(self, progress: Progress, stop: Event) -> list[Stored]:
        """Replays a batch's finds, saves them with the run's progress, all or nothing, and returns
        them. Setting `stop` cancels a slow replay."""

    def mark_delivered(self, ids: Sequence[str]) -> None:
        """Records that the alerts with these ids were delivered."""

    def tend(self) -> None:
        """Writes the batches that still wait for the database, at most about once a second. Call it
        regularly. Raises if the database has been failing for a while, and there are finds that the
        journal could not take either."""

    def finish(self, stop: Event) -> None:
        """Saves the run's last state and any batches not yet written, and waits a little for the
        database if need be. Raises if that fails, unless `stop` is set and the finds are safe in
        the run's journal file."""


class RunStore(Protocol):
    """Keeps a hunt's runs and finds. `catalog.Catalog` implements it."""

    def start_run(self, run: Run) -> Run:
        """Records a new run and returns it with its number."""

    def load_run(self, number: int | None, wanted: Callable[[Settings], bool] | None = None) -> Run:
        """Returns the run with that number. For None, it returns the most recently played run that
        began in this database and whose settings pass `wanted`. Raises if there is no such run."""

    def own_run_named(self, name: str) -> Run | None:
        """Returns the run of that name among those that began in this database, or None."""

    def replace_run(self, old: Run, new: Run) -> Run:
        """Lets `new` take over from `old`, whose version of its strategy is retired. Records `new`
        unless it is stored already, moves the name of `old` to it, and returns `new` as stored."""

    def hand_over(self, run: Run) -> None:
        """Marks a run as received from somebody else, so that a new run can take its name."""

    def runs_named(self, name: str) -> list[Run]:
        """Returns the runs of that name, wherever they began."""

    def own_runs(self) -> list[Run]:
        """Returns the runs that began in this database, or have been played in it."""

    def catch_up(self, wanted: Callable[[Run], bool], tell: Callable[[str], None]) -> None:
        """Restores from the runs' journal files whatever the database lacks, and says so through
        `tell`. A run that is missing altogether is restored only if it is unfinished or
        `wanted`."""

    def listening(self, label: str | None, stop: Event) -> AbstractContextManager[None]:
        """Lets `bmn stop` set `stop` while the context is open, even before the run exists. `label`
        is the run's name or number."""

    def holding(self, run: Run, tell: Callable[[str], None]) -> AbstractContextManager[RunWriter]:
        """Locks the run against other processes while the context is open, and gives its writer.
        `tell` shows the user the writer's warnings."""

    def standings(self, run: Run) -> dict[str, int]:
        """Returns the run's standings, as the length of each family by its id. A deal that the run
        found counts even if somebody else had stored it first."""

    def waiting_alerts(self, run: Run) -> list[Alert]:
        """Returns the run's undelivered alerts, oldest first."""

    def record(self, deck: str, without: Run | None = None) -> int:
        """Returns the length of a deck's longest stored game, leaving out the finds of the run
        `without`. It is 0 if there is none, or if the deck is one of War with no published
        record."""

    def personal_best(self, deck: str) -> int:
        """Returns the length of the longest find of the runs played in this database, or 0."""

    def rank(self, game: Game) -> int:
        """Returns the place, from 1, of a finished game's family among all known families."""
