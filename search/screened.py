"""Sizes batches and picks survivors for the screening strategies: `random`, `rewind`, `breed`."""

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
from ..engine.runs import Settings
from ..engine.tail import tail_of
from .selection import Bar
from .strategy import Batch, Strategy

SLICE = 1024  # survivors that are settled at once

_STATUS, _CARDS, _MARK = map(Outcome._fields.index, ("status", "cards", "cycle_mark"))
_LARGEST_BATCH = 1 << 32
_FEWEST_SURVIVORS = 32  # expected in a batch, so that a short one has a best game too


def scaled(games: int, deck: Deck) -> int:
    """Divides `games` by a power of two, so they cost about the same as on the standard deck."""
    return games >> (tail_of(deck).mean // 300).bit_length()


def most_cards_once_decided(deck: Deck) -> int:
    """Returns the most cards that can follow a trick that leaves a player without court cards.

    That player soon runs out of cards, and the opponent lays no more than they do.
    """
    return deck.size + 2 * deck.plain_cards + 1


def survivor_threshold(batch: Batch, one_in: int) -> int:
    """Returns the run's threshold or the length of one game in `one_in`, lower in a short batch."""
    tail, given = tail_of(batch.deck), batch.settings.survivor_cards
    wanted = tail.cards_of_one_in(one_in) if given is None else given
    return min(wanted, tail.cards_of_one_in(batch.games // _FEWEST_SURVIVORS))


def are_notable(outcomes: Integers, bar: Bar) -> NDArray[np.bool_]:
    """Marks the games that clear the bar or do not end."""
    return np.asarray((outcomes[:, _STATUS] != FINISHED) | (outcomes[:, _CARDS] >= bar.cards))


def notable_rows(
    outcomes: Integers, bar: Bar, cycles: set[int]
) -> Iterator[tuple[int, int | None]]:
    """Yields (row, cards) for games that clear the bar, and (row, None) once for each new cycle."""
    finished, cards = outcomes[:, _STATUS] == FINISHED, outcomes[:, _CARDS]
    for row in np.flatnonzero(are_notable(outcomes, bar)).tolist():
        if finished[row]:
            if cards[row] >= bar.cards:
                yield row, int(cards[row])
        elif is_first_of_its_cycle(outcomes[row, _STATUS], outcomes[row, _MARK], cycles):
            yield row, None


def is_first_of_its_cycle(status: int, mark: int, cycles: set[int]) -> bool:
    is_first = status != INFINITE or mark not in cycles
    cycles.add(mark)
    return is_first


class Compiled(Strategy):
    """A strategy whose finds come from kernels, and so are safe to pass to the family kernel."""

    def family_of(self, settings: Settings, deal: str) -> str:
        return family_of(deal)

    def prepare(self, settings: Settings, backend: str) -> None:
        super().prepare(settings, backend)
        family_of("J/-")


class Screened(Compiled):
    screens = plays_on_gpus = True
    usual_batch = 1 << 21  # games, of the standard deck
    one_survivor_in: ClassVar[int | None] = None  # games, if it has a fixed threshold

    def batch_games(self, settings: Settings) -> int:
        """A high threshold makes batches larger, so that a GPU's are not over in a moment."""
        deck = settings.parsed_deck
        games = scaled(self.usual_batch if vectors.fits_vectors(deck) else 1 << 18, deck)
        if settings.survivor_cards is not None:
            games = max(games, SLICE * tail_of(deck).games_for_one_of(settings.survivor_cards))
        return min(games, max(1 << deck.deals.bit_length(), 256), _LARGEST_BATCH)

    def fitted(self, settings: Settings) -> Settings:
        """A deck with few deals has no long tail, and the threshold that a fit gives may be past
        its longest game. So the threshold must let the longest game of the sample survive."""
        if settings.survivor_cards is not None or self.one_survivor_in is None:
            return settings
        deck = settings.parsed_deck
        tail, last_cards = tail_of(deck), most_cards_once_decided(deck)
        if tail.cards_of_one_in(self.one_survivor_in) <= tail.longest - last_cards:
            return settings
        return replace(settings, survivor_cards=max(tail.one_in_1024 - last_cards, 0))

    def kernel(self, settings: Settings) -> str:
        return vectors.kernel_for(settings.parsed_deck)
