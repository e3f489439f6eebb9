"""Defines what a search tells its caller: news as it runs, and then a summary."""

from __future__ import annotations

from dataclasses import dataclass
from threading import Event
from typing import Any, Protocol

from ...engine.game import Game
from ...tracking.alerts import Alert, Occasion
from ...tracking.runs import DeviceRate, Run


class AlertSender(Protocol):
    """Delivers alerts to wherever the user wants them. It is called on the hunt's thread."""

    def send(self, alert: Alert) -> None:
        """Takes an alert, and keeps trying until it is delivered."""

    def delivered(self) -> list[str]:
        """Returns the ids of the alerts delivered since the last call. It is polled often."""

    def finish(self, stop: Event) -> None:
        """Waits for the last deliveries after a hunt, for as long as they are likely to succeed.
        Setting `stop` cuts the wait short."""


class Watcher:
    """Receives the events of a hunt, on the calling thread. Override the methods that you need.

    The hunt waits for each call, and a find is safe on the disk before any call tells of it.
    """

    alert_cards: int | None = None  # finds this long are `notable`, and are always stored
    hears_of_bests = False  # whether a personal best is `notable` too, after a run's first hour

    def compiling(self) -> None:
        """Is called when the kernels must be compiled, as they are not in the cache yet."""

    def news(self, text: str) -> None:
        """Is called with a message for the user, such as that a cluster's worker has left."""

    def ready(self) -> None:
        """Is called when the workers are ready, before a new run is stored or play begins."""

    def started(self, run: Run) -> None:
        """Is called when play begins, and the run's time starts to count."""

    def reason_to_pause(self) -> str | None:
        """Returns why the hunt should pause, as in "on battery", or None. It is polled often."""
        return None

    def paused(self, reason: str | None) -> None:
        """Is called when the hunt pauses for `reason`, and with None when it is about to go on."""

    def advanced(self, run: Run) -> None:
        """Is called with the run's new state, each time that batches have been stored."""

    def new_best(self, game: Game) -> None:
        """Is called for a game that is the longest of this run so far."""

    def new_record(self, game: Game, old_record: int) -> None:
        """Is called for a game that is longer than any of its deck that the database held."""

    def new_cycle(self, game: Game) -> None:
        """Is called for a game that runs into a cycle that the database did not hold."""

    def long_find(self, game: Game) -> None:
        """Is called for a new find that has at least `alert_cards` cards, but is not a record."""

    def notable(self, game: Game, event: Occasion) -> None:
        """Is called for a find that deserves an alert. `event` is the first reason that holds: it
        is a `record`, runs into a new `cycle`, is `long` (at least `alert_cards` cards), or, with
        `hears_of_bests`, is the user's personal `best`.

        A call that a crash or an error cuts short is made again when the run goes on.
        """

    def sender(self, run: Run) -> AlertSender | None:
        """Returns what delivers the run's alerts. By default they go to `notable` if that is
        overridden, and otherwise this returns None."""
        is_inherited = getattr(self.notable, "__func__", None) is Watcher.notable
        return None if is_inherited else _Caller(self)


class _Caller:
    def __init__(self, watcher: Watcher) -> None:
        self._watcher, self._delivered = watcher, list[str]()

    def send(self, alert: Alert) -> None:
        if alert.event != "best" or self._watcher.hears_of_bests:
            self._watcher.notable(alert.game, alert.event)
        self._delivered.append(alert.id)

    def delivered(self) -> list[str]:
        ids, self._delivered = self._delivered, []
        return ids

    def finish(self, stop: Event) -> None:
        pass


@dataclass(frozen=True)
class Summary:
    """Describes a run so far. `games` and `seconds` are totals over all its resumes, and `seconds`
    leaves out pauses and compiling."""

    run: int
    games: int
    seconds: float
    best: Game | None
    strategy: str
    deck: str
    seed: int
    finished: bool
    added: int  # finds stored since it was started or last resumed
    new_cycles: int
    cycles: tuple[str, ...]  # the cycles that those finds run into, new or not
    rank: int | None  # of `best`, among the families in the database
    record: int | None  # the longest known game, leaving out those finds
    record_chance: float | None
    seconds_to_record: float | None
    name: str | None = None
    cycles_met: int = 0  # cycles that `bmn loops` met since the last resume, stored or not
    alerts_waiting: int = 0
    devices: tuple[DeviceRate, ...] = ()

    def as_dict(self) -> dict[str, Any]:
        row = {name: value for name, value in vars(self).items() if not name.startswith("cycles")}
        devices = [device._asdict() for device in self.devices]
        return row | {"best": self.best and self.best.as_dict(), "devices": devices}
