"""Screening plays many starts fast, only to learn which of them last past a threshold.

About one start in a thousand does, and only those survivors are then played exactly. Every kernel
gives the same survivors, on a CPU or a GPU. They come in parts, so that a batch can be dropped.
"""

from collections.abc import Iterator

import numpy as np

from ...engine.arrays import parts_of
from ...engine.cards import Deck
from ...engine.kernels.jit import Bytes, Integers
from ...engine.kernels.tokens import new_tables
from ...engine.vectors import PORTABLE, VECTOR_WIDTHS, fits_vectors, kernel_for
from . import pools, vector_screen
from .dealing import Dealer, deal_round
from .pools import ROUND


def survivors_in_pools(
    deck: Deck, hands: tuple[Bytes, Bytes], starts: range, threshold: int
) -> Integers:
    """Returns, in order, the `starts` in which both players hold a court card after the trick that
    reaches `threshold` cards. With no threshold, it returns them all."""
    if threshold <= 0:
        return np.arange(starts.start, starts.stop)
    name = kernel_for(deck)
    if name == PORTABLE or threshold > vector_screen.MAX_THRESHOLD:
        table = new_tables(1, deck.court_cards)[0]
        return pools.screen(table, *hands, starts.start, starts.stop, threshold)
    blocks = vector_screen.new_blocks(deck.court_cards, VECTOR_WIDTHS[name])
    return np.sort(vector_screen.screen(blocks, *hands, starts.start, starts.stop, threshold))


def survivors(deck: Deck, dealer: Dealer, starts: range, threshold: int) -> Iterator[Integers]:
    """Screens starts that are numbered through the whole run, on the CPU."""
    at_once = ROUND if fits_vectors(deck) else ROUND // 64
    for of_round in parts_of(starts, ROUND):
        number, skipped = divmod(of_round.start, ROUND)
        hands = deal_round(dealer, number)
        for part in parts_of(range(skipped, skipped + len(of_round)), at_once):
            yield survivors_in_pools(deck, hands, part, threshold) + number * ROUND
