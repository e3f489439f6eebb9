"""Defines a run of a search and its finds, which is all that `search` hands to `catalog`.

`Ledger` is the part of the database that a search needs. With these types between them, neither
package imports the other.
"""

from __future__ import annotations

import hashlib
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from functools import cached_property
from threading import Event
from typing import NamedTuple, Protocol, TypeAlias

from .alerts import Alert, Alerting, alert_id
from .cards import Deck
from .errors import BadInputError, quoted
from .game import Game

AUTOMATIC = "auto"  # in place of a strategy: the best for the deck and the back end
MAX_NAME = 100  # characters
UID_BYTES = 12
PIECE = r"(-[-JQKAk*x]{0,98}J)/([-J]{0,9}J-|Q--|K---|A----)"  # a cycle's piece/its small hand

_RETIRED = {("breed", 1), ("loops", 1), ("loops-from-known", 1)}


@dataclass(frozen=True)
class Settings:
    """With a seed, these fix every batch of a run. Threads, kernel and back end do not."""

    strategy: str = AUTOMATIC
    deck: str = "standard"
    min_cards: int | None = None  # store every find this long, besides the run's best
    start: str | None = None  # a deal to breed or climb from
    version: int | None = None  # of the strategy, as a run records it
    first_batch: int = 0
    survivor_cards: int | None = None  # screening keeps games this long; None: its own choice

    @cached_property
    def parsed_deck(self) -> Deck:
        """Parses the deck, which must be one of Beggar-My-Neighbour."""
        return Deck.parse(self.deck)

    @property
    def is_retired(self) -> bool:
        """Tells whether this release has dropped that version of a built-in strategy."""
        return (self.strategy, self.version) in _RETIRED


class Step(NamedTuple):
    parent: str
    mutation: str


@dataclass(frozen=True)
class Find:
    """Holds a deal, leader first, and its `Game.length` by the search's count, None if endless."""

    deal: str
    cards: int | None
    lineage: tuple[Step, ...] = ()  # from the start; the last step gave `deal`
    period: int | None = None  # of a cycle that is worth storing only if it is long
    family: str | None = field(default=None, compare=False)  # a strategy may leave it out

    @property
    def merit(self) -> int:
        """Returns the length by which it competes to be stored. With 0 it is always stored."""
        return self.cards or self.period or 0


class DeviceRate(NamedTuple):
    """Says how a card or the CPU has done in a hunt, over about the last minute."""

    name: str
    games_per_second: float
    busy: float  # the share of the time in which it was at work
    is_in_use: bool = True  # False while it is out of order, or left out


@dataclass(frozen=True)
class Run:
    """Records a hunt and its progress. Batches commit in order, so a count says which are done."""

    run: int
    uid: str  # the same in every database that the run is merged into
    settings: Settings
    seed: int
    started_at: str
    updated_at: str
    bmn_version: str
    backend: str
    kernel: str
    cpu: str
    threads: int
    finder: str | None = None
    max_games: int | None = None
    max_seconds: float | None = None
    games: int = 0
    seconds: float = 0.0
    best: str | None = None
    best_cards: int | None = None
    standings: dict[str, list[int]] = field(default_factory=dict)  # its best lengths and periods
    tally: dict[str, int] = field(default_factory=dict)  # whatever its batches counted, summed
    pieces: tuple[str, ...] = ()  # what a run of the cycle builder builds cycles from
    received: bool = False  # it was started in another database, and merged or imported
    name: str | None = None  # no two runs that were started in one database share one
    recent_rate: float | None = None  # games a second, over about its last minute
    recent_pause: float | None = None  # the longest wait for a batch in that time, in seconds
    true_standings: bool = True  # False before 0.5: a batch offered only its best and `min_cards`
    played_here: bool = False  # a received run's latest batches were played in this database
    devices: tuple[DeviceRate, ...] = ()
    has_receiver: bool = False  # its alerts had somewhere to go when it was last played
    paused: str | None = None  # why its hunt is resting, in words that follow "paused"

    @property
    def ground(self) -> tuple[object, ...]:
        """Returns a key that is equal for runs that play the same games."""
        its = self.settings
        return its.strategy, its.version, its.deck, its.start, its.first_batch, self.seed

    @property
    def successors_uid(self) -> str:
        """Returns the uid of the run that continues this one once its version is retired."""
        return hashlib.sha256(self.uid.encode()).hexdigest()[: 2 * UID_BYTES]

    @property
    def is_finished(self) -> bool:
        """Tells whether the run has reached `max_games` or, only if it has none, `max_seconds`."""
        if self.max_games is not None:
            return self.games >= self.max_games
        return self.max_seconds is not None and self.seconds >= self.max_seconds


Retrace: TypeAlias = Callable[[Run, int, int, Find], list[Find]]  # `search.hunt.retracing` has it


class Progress(NamedTuple):
    """Holds one batch of a run, ready to be committed."""

    after: Run
    batch: int
    batch_games: int
    finds: Sequence[Find]
    finder: str | None  # who is credited: whoever goes on with the run
    alerting: Alerting = Alerting()


class Stored(NamedTuple):
    """Holds a find after it has been replayed and kept."""

    game: Game
    is_new: bool
    is_new_cycle: bool
    alert: Alert | None = None
    record: int = 0  # of its deck, just before the commit

    def judged(self, run: Run, alerting: Alerting, record: int, finder: str | None) -> Stored:
        """Adds the alert that the find deserves, if any."""
        game = self.game
        event = alerting.occasion(game, record, self.is_new, self.is_new_cycle)
        alert = event and Alert(alert_id(run.uid, game), event, game, finder, run.updated_at)
        return self._replace(alert=alert, record=record)


class Keeper(Protocol):
    """Keeps the finds of the run that is being played, whatever happens to the database."""

    @property
    def number(self) -> int:
        """The run's number, which may change if another database takes the place of its own."""

    def is_asked_to_stop(self) -> bool:
        """Tells whether another process wants the run to end."""

    def is_asked_to_pause(self) -> bool:
        """Tells whether another process wants the run to rest now."""

    def commit(self, progress: Progress, stop: Event) -> list[Stored]:
        """Replays a batch's finds, and keeps them with the run's progress, all or nothing."""

    def mark_delivered(self, ids: Sequence[str]) -> None:
        """Records that the alerts with these ids were delivered."""

    def tend(self) -> None:
        """Brings the database up to date if that is due. Raises if finds can be kept nowhere."""

    def finish(self, stop: Event) -> None:
        """Waits a little for the database. Raises if it stays behind, unless `stop` is set."""


class Ledger(Protocol):
    """Keeps a hunt's runs and finds. `catalog.Catalog` implements it."""

    def start_run(self, run: Run) -> Run:
        """Records a new run and returns it with its number."""

    def load_run(self, number: int | None, wanted: Callable[[Settings], bool] | None = None) -> Run:
        """Loads a run by number or, for None, the last active `wanted` run that began here."""

    def own_run_named(self, name: str) -> Run | None:
        """Returns the run of that name among those that began in this database."""

    def replace_run(self, old: Run, new: Run) -> Run:
        """Records `new`, unless it exists, gives it the name of `old`, and returns it."""

    def runs_named(self, name: str) -> list[Run]:
        """Returns the runs of that name, wherever they began."""

    def own_runs(self) -> list[Run]:
        """Returns the runs that began in this database, or have been played in it."""

    def catch_up(self, wanted: Callable[[Run], bool], tell: Callable[[str], None]) -> None:
        """Stores what the journals of this database's runs have, and it lacks. A run that it lacks
        altogether comes back if it is unfinished or `wanted`."""

    def listening(self, label: str | None, stop: Event) -> AbstractContextManager[None]:
        """Lets `bmn stop` set `stop`, even before there is a run. `label` is its name or number."""

    def holding(self, run: Run, tell: Callable[[str], None]) -> AbstractContextManager[Keeper]:
        """Keeps any other process from playing this run while the context is open."""

    def standings(self, run: Run) -> dict[str, int]:
        """Returns the best families among the stored finds that the run met, with their lengths."""

    def waiting_alerts(self, run: Run) -> list[Alert]:
        """Returns the run's undelivered alerts, oldest first."""

    def record(self, deck: str, without: Run | None = None) -> int:
        """Returns the length of a deck's longest known game, or 0, ignoring the run `without`."""

    def personal_best(self, deck: str) -> int:
        """Returns the length of the longest find of the runs that were played here, or 0."""

    def rank(self, game: Game) -> int:
        """Returns the place, from 1, of a finished game's family among the known ones."""


def checked_name(name: object) -> str:
    """Checks and strips a run's name. It cannot be all digits, which commands take as a number."""
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name.strip()) <= MAX_NAME):
        raise BadInputError(f"a run's name is 1 to {MAX_NAME} characters, not {quoted(name)}")
    if name.strip().isdigit():
        raise BadInputError(f"the name {quoted(name)} would be taken for a run's number")
    return name.strip()


def now() -> str:
    return moment_at(time.time())


def moment_at(seconds: float) -> str:
    return datetime.fromtimestamp(seconds, UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


def seconds_at(moment: str) -> float:
    """Returns the seconds since 1970, or 0 for other text, which a received run may hold."""
    try:
        return max(datetime.fromisoformat(moment).timestamp(), 0)
    except (ValueError, OverflowError, OSError):
        return 0
