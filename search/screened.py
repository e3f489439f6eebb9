"""Holds what the screening strategies share: `random`, `rewind` and `breed`.

To screen is to play many games fast, only to learn which ones outlast a threshold. Those games are
the survivors, and are then played exactly. The bar is the least length that a run still wants.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from ..engine import vectors
from ..engine.cards import Deck
from ..engine.family import family_of
from ..engine.kernels.floyd import FINISHED, INFINITE
from ..engine.kernels.forward import Outcome
from ..engine.kernels.jit import Integers
from ..engine.tail import tail_of
from ..tracking.runs import Settings
from .selection import Bar
from .strategy import Batch, Strategy

SLICE = 1024  # survivors that are played exactly in one call

_STATUS, _CARDS, _HASH = map(Outcome._fields.index, ("status", "cards", "cycle_hash"))
_LARGEST_BATCH = 1 << 32
_FEWEST_SURVIVORS = 32  # expected in a batch, so that a short one has a best game too


def scaled(games: int, deck: Deck) -> int:
    """Scales down a count of `games` for a deck whose games are long, by a power of two, so that
    they take about as long as the full count does on the standard deck."""
    return games >> (tail_of(deck).mean // 300).bit_length()


def most_cards_once_decided(deck: Deck) -> int:
    """Returns a bound on the cards that a game lasts from the start of the trick that leaves a
    player without court cards.

    That trick has at most the whole deck. The player wins no pile after it, and so lays at most the
    deck's plain cards. The opponent lays at most one card more than that.
    """
    return deck.size + 2 * deck.plain_cards + 1


def survivor_threshold(batch: Batch, one_in: int) -> int:
    """Returns the cards that a game must last to survive: the run's setting, or else the length
    that one game in `one_in` reaches. A short batch gets a lower one, so that it has survivors."""
    tail, given = tail_of(batch.deck), batch.settings.survivor_cards
    wanted = tail.cards_of_one_in(one_in) if given is None else given
    return min(wanted, tail.cards_of_one_in(batch.games // _FEWEST_SURVIVORS))


def are_notable(outcomes: Integers, bar: Bar) -> NDArray[np.bool_]:
    """Returns a mask of the games that reach the bar or do not end."""
    return np.asarray((outcomes[:, _STATUS] != FINISHED) | (outcomes[:, _CARDS] >= bar.cards))


def notable_rows(
    outcomes: Integers, bar: Bar, cycles: set[int]
) -> Iterator[tuple[int, int | None]]:
    """Yields (row, cards) for each row of `outcomes` whose game reaches the bar. Yields (row, None)
    for each undecided game, and for each endless game whose cycle's hash is not yet in `cycles`, to
    which it then adds the hash."""
    finished, cards = outcomes[:, _STATUS] == FINISHED, outcomes[:, _CARDS]
    for row in np.flatnonzero(are_notable(outcomes, bar)).tolist():
        if finished[row]:
            if cards[row] >= bar.cards:
                yield row, int(cards[row])
        elif is_first_of_its_cycle(outcomes[row, _STATUS], outcomes[row, _HASH], cycles):
            yield row, None


def is_first_of_its_cycle(status: int, cycle_hash: int, cycles: set[int]) -> bool:
    is_first = status != INFINITE or cycle_hash not in cycles
    cycles.add(cycle_hash)
    return is_first


class Compiled(Strategy):
    """A strategy whose finds come from kernels. They are always valid deals, so their families can
    be computed by a fast kernel that checks nothing."""

    def family_of(self, settings: Settings, deal: str) -> str:
        return family_of(deal)

    def prepare(self, settings: Settings, backend: str) -> None:
        super().prepare(settings, backend)
        family_of("J/-")


class Screened(Compiled):
    screens = plays_on_gpus = True
    usual_batch = 1 << 21  # games, of the standard deck
    one_survivor_in: ClassVar[int | None] = None  # the default threshold passes 1 game in this many

    def batch_games(self, settings: Settings) -> int:
        """Returns the number of games in a full batch. If the run sets a threshold, a batch grows
        until it can expect SLICE survivors. It is never much larger than the deck's number of
        deals, unless that is under 256."""
        deck = settings.parsed_deck
        games = scaled(self.usual_batch if vectors.fits_vectors(deck) else 1 << 18, deck)
        if settings.survivor_cards is not None:
            games = max(games, SLICE * tail_of(deck).games_for_one_of(settings.survivor_cards))
        return min(games, max(1 << deck.deals.bit_length(), 256), _LARGEST_BATCH)

    def fitted(self, settings: Settings) -> Settings:
        """Returns the settings, with a lower threshold written in if the default may be too high.

        The default is extrapolated from a sample of games, so on a small deck it could lie past the
        longest game. It is replaced if it comes near the sample's longest, or exceeds it. A
        threshold that the user gave is kept.
        """
        if settings.survivor_cards is not None or self.one_survivor_in is None:
            return settings
        deck = settings.parsed_deck
        tail, last_cards = tail_of(deck), most_cards_once_decided(deck)
        if tail.cards_of_one_in(self.one_survivor_in) <= tail.longest - last_cards:
            return settings
        return replace(settings, survivor_cards=max(tail.one_in_1024 - last_cards, 0))

    def kernel(self, settings: Settings) -> str:
        return vectors.kernel_for(settings.parsed_deck)
