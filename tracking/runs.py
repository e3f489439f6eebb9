"""Defines a run of a search, its settings and its finds.

A run is a search with one seed and one set of settings. It is played in numbered batches of games,
and can be stopped and resumed. A find is a game that the search offers for storing.
"""

from __future__ import annotations

import hashlib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple, TypeAlias

from ..engine.cards import Deck
from ..wording.amounts import abridged
from ..wording.errors import BadInputError
from ..wording.quoting import quoted

AUTOMATIC = "auto"  # in place of a strategy: the best for the deck and the back end
MAX_NAME = 100  # characters
UID_BYTES = 12
PIECE = r"(-[-JQKAk*x]{0,98}J)/([-J]{0,9}J-|Q--|K---|A----)"  # `loops` writes piece/small hand

_RETIRED = {("breed", 1), ("loops", 1), ("loops-from-known", 1)}


@dataclass(frozen=True)
class Settings:
    """Says what a run searches and what it stores. With a seed, these settings decide the run's
    finds, whatever threads, kernel or back end it plays on."""

    strategy: str = AUTOMATIC
    deck: str = "standard"
    min_cards: int | None = None  # store every find this long, besides the run's best
    start: str | None = None  # a deal to breed or climb from
    version: int | None = None  # of the strategy, as a run records it
    first_batch: int = 0
    survivor_cards: int | None = None  # screening keeps games this long; None: the default

    @cached_property
    def parsed_deck(self) -> Deck:
        """Returns `deck` as a `Deck`. Raises for a deck of War."""
        return Deck.parse(self.deck)

    @property
    def is_retired(self) -> bool:
        """Tells whether this release no longer has the code of this `version` of the strategy."""
        return (self.strategy, self.version) in _RETIRED


class Step(NamedTuple):
    parent: str
    mutation: str


@dataclass(frozen=True)
class Find:
    """A deal that a search has found, with the leader's hand first. `cards` is its length as the
    search counted it (in War, in moves), or None for an endless game."""

    deal: str
    cards: int | None
    lineage: tuple[Step, ...] = ()  # its ancestry, oldest first; the last step gave `deal`
    period: int | None = None  # of a cycle that is worth storing only if it is long
    family: str | None = field(default=None, compare=False)  # a strategy may leave it out

    @property
    def merit(self) -> int:
        """Returns the number by which finds compete to be stored: `cards`, or for an endless game
        `period`. It is 0 for an endless game without a `period`, which is always stored."""
        return self.cards or self.period or 0


class DeviceRate(NamedTuple):
    """Says how fast a GPU or the CPU has played in a hunt, over about the last minute."""

    name: str
    games_per_second: float
    busy: float  # the share of the time in which it was at work
    is_in_use: bool = True  # False while it is out of order, or left out

    def __str__(self) -> str:
        pace = f"{abridged(self.games_per_second)} games/s, {self.busy:.0%} busy"
        return f"{self.name}: {pace if self.is_in_use else 'NOT IN USE'}"


def device_lines(devices: Iterable[DeviceRate]) -> dict[str, str]:
    """Returns a line of text on each device's speed, under the keys "device 1", "device 2" and so
    on."""
    return {f"device {number}": str(device) for number, device in enumerate(devices, 1)}


@dataclass(frozen=True)
class Run:
    """A run's settings and progress. Batches are saved in order, so `games` says which are done."""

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
    maxima: dict[str, int] = field(default_factory=dict)  # the greatest values its batches reported
    pieces: tuple[str, ...] = ()  # what a run of the cycle builder builds cycles from
    received: bool = False  # it was started in another database, and merged or imported
    name: str | None = None  # no two runs that were started in one database share one
    recent_rate: float | None = None  # games a second, over about its last minute
    recent_pause: float | None = None  # the longest wait for a batch in that time, in seconds
    # False before release 0.5, when a batch kept only its best find and those of `min_cards` or
    # more, so that `standings` may lack some of the run's best families.
    true_standings: bool = True
    played_here: bool = False  # a received run's latest batches were played in this database
    devices: tuple[DeviceRate, ...] = ()
    on_cluster: bool = False  # its latest batches were played by the workers of a Dask cluster
    has_receiver: bool = False  # its alerts had somewhere to go when it was last played
    paused: str | None = None  # why its hunt is paused, in words that follow "paused"
    former_finders: tuple[str, ...] = ()  # names that were corrected, oldest first; "" is no name

    def renamed(self, finder: str) -> Run:
        return replace(
            self, finder=finder, former_finders=(*self.former_finders, self.finder or "")
        )

    def is_of_another_than(self, finder: str | None) -> bool:
        """Tells whether the run is credited to a person other than `finder`. It is False if
        `finder` is a name that the run had before a correction, or if either name is missing."""
        return bool(finder and self.finder) and finder not in (self.finder, *self.former_finders)

    @property
    def which_games(self) -> tuple[object, ...]:
        """Returns a key that is equal for runs that play the same games."""
        its = self.settings
        return its.strategy, its.version, its.deck, its.start, its.first_batch, self.seed

    @property
    def seniority(self) -> tuple[str, str]:
        """Returns a key that sorts runs by their start, in the same way in every database."""
        return self.started_at, self.uid

    @property
    def successors_uid(self) -> str:
        """Returns the unique id of the new run that takes over from this one, if an upgrade drops
        this version of its strategy."""
        return hashlib.sha256(self.uid.encode()).hexdigest()[: 2 * UID_BYTES]

    @property
    def is_finished(self) -> bool:
        """Tells whether the run has reached `max_games` or, only if it has none, `max_seconds`."""
        if self.max_games is not None:
            return self.games >= self.max_games
        return self.max_seconds is not None and self.seconds >= self.max_seconds


# Plays again the part of a batch that gave a find. `search.hunt.retracing.retrace` implements it.
Retrace: TypeAlias = Callable[[Run, int, int, Find], list[Find]]


def checked_name(name: object) -> str:
    """Returns a run's name without surrounding spaces, or raises if it is invalid. It cannot be all
    digits, since commands would take that for a run's number."""
    if not (isinstance(name, str) and name.isprintable() and 0 < len(name.strip()) <= MAX_NAME):
        raise BadInputError(f"a run's name is 1 to {MAX_NAME} characters, not {quoted(name)}")
    if name.strip().isdigit():
        raise BadInputError(f"the name {quoted(name)} would be taken for a run's number")
    return name.strip()
