"""Defines the interface that every strategy implements, whether built in or a plugin.

A strategy turns a `Batch` into finds, and may depend on nothing else. The hunt loop does the rest,
so any strategy gets threads, a cluster, exact resuming and provenance without code of its own.
"""

from __future__ import annotations

import hashlib
from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from threading import Event
from typing import ClassVar, NamedTuple, TypeAlias

from ..engine.card_games import BEGGAR_MY_NEIGHBOUR, WAR, CardGame
from ..engine.cards import Deck
from ..tracking.odds import measured_gain
from ..tracking.runs import Find, Settings
from ..wording.errors import BadInputError, CancelledError
from .devices.choice import CPU
from .duty import Duty
from .selection import Bar, Offer

MAX_GAMES = 2**62
MAX_HUNTED_CARDS = 256
_GAMES_FOR_A_CARD = 1 << 28  # about a tenth of a second's work


@dataclass(frozen=True)
class Batch:
    """A part of a run: `games` games from game number `first_game` on."""

    settings: Settings
    seed: int
    index: int
    first_game: int
    games: int
    cancelled: Event = field(default_factory=Event, compare=False, repr=False)
    backend: str = field(default=CPU, compare=False, repr=False)
    duty: Duty = field(default_factory=Duty, compare=False, repr=False)
    bar: Bar = field(default_factory=Bar, compare=False, repr=False)  # shared with its bundle

    @property
    def deck(self) -> Deck:
        return self.settings.parsed_deck

    @property
    def game_numbers(self) -> range:
        return range(self.first_game, self.first_game + self.games)

    @property
    def games_of_run(self) -> int:
        """Returns how many games the run has played once this batch is committed."""
        size = self.first_game // (self.index or 1)
        return (self.index - self.settings.first_batch) * size + self.games

    @property
    def key(self) -> int:
        """Returns a 63-bit seed for this batch alone."""
        digest = hashlib.sha256(f"{self.seed}:{self.index}".encode()).digest()
        return int.from_bytes(digest[:8]) >> 1

    def check_cancelled(self) -> None:
        """Rests if --duty asks for that, and raises if the hunt is stopping. A strategy should call
        this several times a second."""
        self.duty.rest_if_due(self.cancelled)
        if self.cancelled.is_set():
            raise CancelledError


@dataclass(frozen=True)
class Bundle:
    """Consecutive batches that one worker plays at once. Only the last may be short.

    A GPU plays thousands of batches a second, so a `Batch` is made only when it is asked for.
    """

    first: Batch
    games: int
    batch_games: int  # in a full batch

    def __len__(self) -> int:
        return -(-self.games // self.batch_games)

    def __getitem__(self, place: int) -> Batch:
        place = range(len(self))[place]
        before = place * self.batch_games
        return replace(
            self.first,
            index=self.first.index + place,
            first_game=self.first.first_game + before,
            games=min(self.batch_games, self.games - before),
        )

    def __iter__(self) -> Iterator[Batch]:
        return map(self.__getitem__, range(len(self)))

    def split(self, batches: int) -> list[Bundle]:
        """Returns a bundle of the first `batches` batches, and one of any others."""
        if not 0 < batches < len(self):
            return [self]
        games = batches * self.batch_games
        return [
            replace(self, games=games),
            Bundle(self[batches], self.games - games, self.batch_games),
        ]


@dataclass(frozen=True)
class Tally:
    """Holds what a batch reports besides its finds. The run adds up its batches' tallies."""

    counts: Mapping[str, int] = field(default_factory=dict)
    pieces: tuple[str, ...] = ()  # the pieces of cycles that `bmn loops` has found
    cycles: tuple[int, ...] = ()  # the hash of each cycle met, so that none is counted twice
    maxima: Mapping[str, int] = field(default_factory=dict)  # the run keeps the greatest of each


def dealable(deck: Deck | str, evenly: bool = True) -> Deck:
    """Parses a deck. Raises if it is too large to hunt or, with `evenly`, has an odd size."""
    deck = Deck.parse(deck)
    if evenly and deck.size % 2:
        raise BadInputError(f"deck {deck} has an odd number of cards, so it cannot be dealt evenly")
    if deck.size > MAX_HUNTED_CARDS:
        raise BadInputError(f"deck {deck} is too large: the limit here is {MAX_HUNTED_CARDS} cards")
    return deck


class Strategy(ABC):
    """A way to search for games. What `search` yields may depend on nothing but its batch.

    Stored runs rely on that to resume and to be verified, so a change is a new `version`.
    """

    name: ClassVar[str]
    version: ClassVar[int] = 1
    command: ClassVar[str] = "bmn hunt"  # the command that starts and resumes its runs
    options: ClassVar[Mapping[str, str]] = {"start": "--from"}  # setting: option, if they differ
    plays_war: ClassVar[bool] = False
    plays_on_gpus: ClassVar[bool] = False
    screens: ClassVar[bool] = False  # whether it heeds `Settings.survivor_cards`

    @property
    def card_game(self) -> CardGame:
        return WAR if self.plays_war else BEGGAR_MY_NEIGHBOUR

    def checked_deck(self, deck: str) -> str:
        """Returns the deck's name as runs store it. Raises if the deck cannot be searched."""
        return self.card_game.deck_name(deck if self.plays_war else dealable(deck))

    def stand_in(self, settings: Settings, is_asked_for: bool) -> tuple[str, str] | None:
        """Returns (name, reason) if another strategy should replace this one for these settings,
        else None. `is_asked_for` says that the user chose this one, and did not get it by
        default."""
        return None

    def checked(self, settings: Settings) -> Settings:
        """Raises if the strategy cannot use the settings. Otherwise it returns them, with any deal
        to start from (`start`) in standard notation."""
        if settings.start is not None:
            raise BadInputError(
                f"strategy {self.name} takes no start: leave out --from or --strategy"
            )
        return settings

    def fitted(self, settings: Settings) -> Settings:
        """Returns the settings with any defaults that depend on the deck. Only new runs call it."""
        return settings

    def kernel(self, settings: Settings) -> str:
        """Returns the name of the kernel, which the run records."""
        return "scalar"

    def total_games(self, settings: Settings) -> int | None:
        """Returns the number of games in the whole search, or None if it has no end."""
        return None

    def batch_games(self, settings: Settings) -> int:
        """Returns the number of games in a full batch, which should take about 0.1 seconds."""
        return 1000

    def batches_in_a_bundle(self, settings: Settings, backend: str) -> int:
        """Returns the most batches that a GPU should get at once. No find may depend on this."""
        return max(_GAMES_FOR_A_CARD // self.batch_games(settings), 1)

    def most_games_at_once(self, settings: Settings, cards: int) -> int:
        """Returns the most games that a bundle may have, so that its finds of at least `cards`
        cards fit in memory."""
        return MAX_GAMES

    def prepare(self, settings: Settings, backend: str) -> None:
        """Gets ready to play on `backend`, before the hunt is timed. By default it plays one game,
        which compiles what `search` needs. A strategy for GPUs also tests the card against the CPU
        here."""
        batch = Batch(settings, seed=0, index=0, first_game=0, games=1)
        self.gathered(self.search(batch), batch)

    def retrace(self, batch: Batch, find: Find) -> Iterable[Find | Tally]:
        """Plays again only the part of the batch that gave `find`, and yields that part's results,
        so that the find's origin can be checked quickly. It yields nothing if no part fits the
        find, or if the strategy can only play a whole batch, which is the default."""
        return ()

    def gain(self, settings: Settings, cards: int) -> float | None:
        """Returns this strategy's advantage over random deals, or None if that was not measured.

        That is the chance that one of its games leads to a find at least `cards` long, divided by
        the chance that a random deal lasts that long. A hunt's odds are computed from it.
        """
        return measured_gain(settings, cards)

    @abstractmethod
    def search(self, batch: Batch) -> Iterable[Find | Tally]:
        """Plays the batch, and yields its finds. They must include every game that is at least
        `batch.bar.cards` long, a figure that may rise with each find. Shorter finds do no harm. Of
        the endless games that reach the same cycle, one is enough."""

    def search_bundle(self, bundle: Bundle) -> Iterable[tuple[Batch, Iterable[Find | Tally]]]:
        """Yields each batch with what `search` gives. It may leave out those that give nothing."""
        return ((batch, self.search(batch)) for batch in bundle)

    def family_of(self, settings: Settings, deal: str) -> str:
        """Returns the id of a deal's family, or the deal itself if it has none. An invalid deal
        does not raise here: it is left to the store to refuse that find."""
        with suppress(BadInputError):
            return self.card_game.replay(deal, settings.deck).family or deal
        return deal

    def gathered(self, results: Iterable[Find | Tally], batch: Batch) -> BatchResult:
        """Turns what `search` yielded into one result: the finds worth keeping, and the tallies."""
        offer = Offer(batch.bar, partial(self.family_of, batch.settings))
        counts, maxima, pieces, cycles = Counter[str](), Counter[str](), list[str](), list[int]()
        for result in results:
            if isinstance(result, Tally):
                counts.update(result.counts)
                maxima |= Counter(result.maxima)
                pieces += result.pieces
                cycles += result.cycles
            else:
                offer.consider(result)
        return BatchResult(offer.finds, dict(counts), dict(maxima), pieces, cycles)


class BatchResult(NamedTuple):
    """A batch's finds that may be worth storing, and the sum of its tallies."""

    finds: list[Find]
    tally: dict[str, int]
    maxima: dict[str, int]
    pieces: list[str]
    cycles: list[int]


# A bundle's results by batch index. Batches with an empty result are left out.
BatchResults: TypeAlias = dict[int, BatchResult]
