"""Plays a deck's deals in turn. A deal's rank is its index when all are sorted lexicographically,
with each card as its penalty: 0 for a plain card, and 1 to 4 for jack to ace."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.arrangements import next_arrangement, unrank
from ...engine.kernels.forward import NOBODY, play_on
from ...engine.kernels.jit import Bytes, as_int64, kernel
from ...engine.kernels.tokens import Table, load

Lengths: TypeAlias = NDArray[np.uint16]

OUTLASTS_CAP = 0
CAP = 60_000  # cards; with the last trick added, a length still fits 16 bits


@kernel
def measure(table: Table, deck: Bytes, deals: int, first: int, lengths: Lengths) -> None:
    """Plays the deals from rank `first` on, and fills `lengths` with each game's length in cards.

    A game gets OUTLASTS_CAP if it has not ended after CAP cards, or after n * n tricks on a deck of
    n cards. `deals` is how many deals the deck has, and `table` is scratch memory.
    """
    deal = deck.copy()
    unrank(deck, deals, first, deal)
    for index in range(len(lengths)):
        load(table, deal, len(deal) // 2)
        winner, cards, _ = play_on(table, as_int64(len(deal) ** 2), as_int64(CAP))
        lengths[index] = OUTLASTS_CAP if winner == NOBODY else cards
        next_arrangement(deal)
