"""The interface behind which every searcher stands, and the register of them."""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from importlib import import_module
from threading import Event
from typing import ClassVar, NamedTuple, TypeVar

from ..engine.cards import Deck
from ..engine.errors import BadInputError, CancelledError, quoted
from ..engine.records import Find, Settings

MAX_GAMES = 2**62


@dataclass(frozen=True)
class Batch:
    """A stretch of a run: `games` games from game number `first_game` on."""

    settings: Settings
    seed: int
    index: int
    first_game: int
    games: int
    cancelled: Event = field(default_factory=Event, compare=False, repr=False)
    tally: Counter[str] = field(default_factory=Counter, compare=False, repr=False)
    pieces: list[str] = field(default_factory=list, compare=False, repr=False)
    backend: str = field(default="cpu", compare=False, repr=False)

    @property
    def deck(self) -> Deck:
        return Deck.parse(self.settings.deck)

    @property
    def games_of_run(self) -> int:
        """How many games its run has played once this batch is in."""
        size = strategy_for(self.settings).batch_games(self.settings)
        return (self.index - self.settings.first_batch) * size + self.games

    @property
    def key(self) -> int:
        """A 63-bit seed for this batch alone."""
        digest = hashlib.sha256(f"{self.seed}:{self.index}".encode()).digest()
        return int.from_bytes(digest[:8]) >> 1

    def check_cancelled(self) -> None:
        """Call it every fraction of a second, so that a hunt can stop promptly."""
        if self.cancelled.is_set():
            raise CancelledError


class Strategy(ABC):
    """A searcher. What `search` yields may depend on nothing but its batch.

    Stored runs rely on that to resume and to be verified, so a change is a new `version`.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    plays_war: ClassVar[bool] = False
    screens: ClassVar[bool] = False  # whether it heeds `Settings.survivor_cards`
    backends: ClassVar[tuple[str, ...]] = ("cpu",)

    def checked(self, settings: Settings) -> Settings:
        """Refuses settings that it cannot serve. One that takes a start spells it one way here."""
        if settings.start is not None:
            raise BadInputError(
                f"strategy {self.name} takes no start: use --from with --strategy climb"
            )
        return settings

    def kernel(self, settings: Settings) -> str:
        """The name that a run records."""
        return "scalar"

    def total_games(self, settings: Settings) -> int | None:
        """For a search that comes to an end."""
        return None

    def batch_games(self, settings: Settings) -> int:
        """Games in a full batch: about a tenth of a second's work."""
        return 1000

    def warm_up(self, settings: Settings) -> None:
        """Compiles what `search` needs, before the clock starts."""
        list(self.search(Batch(settings, seed=0, index=0, first_game=0, games=1)))

    def game_that_starts_as(self, batch: Batch, deal: str) -> int | None:
        """Its number in the run, from a strategy that can tell without playing the batch."""
        return None

    @abstractmethod
    def search(self, batch: Batch) -> Iterable[Find]:
        """Plays the batch. Must yield its longest find, and those of `min_cards` or without end."""


class Harvest(NamedTuple):
    """What a batch comes to."""

    finds: list[Find]
    tally: dict[str, int]
    pieces: list[str]


_BUILT_IN = (".strategies", ".census", ".loops.strategies", ".war.strategies")
_STRATEGIES: dict[tuple[str, int], Strategy] = {}
StrategyType = TypeVar("StrategyType", bound=type[Strategy])


def register(strategy: StrategyType) -> StrategyType:
    """A class decorator that makes a strategy available to hunts under its name."""
    taken = _STRATEGIES.get((strategy.name, strategy.version))
    if taken and type(taken).__qualname__ != strategy.__qualname__:
        raise BadInputError(f"strategy {quoted(strategy.name)} version {strategy.version} exists")
    _STRATEGIES[strategy.name, strategy.version] = strategy()
    return strategy


def strategy_for(settings: Settings) -> Strategy:
    for module in _BUILT_IN:  # they register themselves
        import_module(module, __package__)

    versions = sorted(version for name, version in _STRATEGIES if name == settings.strategy)
    if not versions:
        names = ", ".join(sorted({name for name, _ in _STRATEGIES}))
        raise BadInputError(
            f"unknown strategy {quoted(settings.strategy)}: use {names}, or load it with --plugin"
        )
    if settings.version not in (None, *versions):
        raise BadInputError(
            f"strategy {settings.strategy} has no version {settings.version} in this release of bmn"
        )
    return _STRATEGIES[settings.strategy, settings.version or versions[-1]]


def harvest(batch: Batch) -> Harvest:
    """Plays a batch. Keeps its longest find, and all that have `min_cards` or no end."""
    floor = batch.settings.min_cards
    kept: dict[str, Find] = {}
    best: Find | None = None
    for find in strategy_for(batch.settings).search(batch):
        if find.cards is None or (floor is not None and find.cards >= floor):
            kept.setdefault(find.deal, find)
        if find.cards is not None and (best is None or find.cards > (best.cards or 0)):
            best = find
    if best:
        kept.setdefault(best.deal, best)
    return Harvest(list(kept.values()), dict(batch.tally), batch.pieces)


def batch_at(settings: Settings, seed: int, index: int, games: int | None = None) -> Batch:
    """Batch number `index` of a run, cut short if it would have more than `games` games."""
    size = strategy_for(settings).batch_games(settings)
    if index * size > MAX_GAMES:
        raise BadInputError(f"batch {index} is past the last game that a run can have")
    return Batch(settings, seed, index, index * size, size if games is None else min(size, games))
