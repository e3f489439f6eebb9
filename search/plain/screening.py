"""Screening plays many deals, or *starts*, fast, only to learn which of them outlast a threshold.

Usually few do, and only those *survivors* are then played exactly. This module screens on the CPU,
and `gpu` finds the same survivors on a GPU. Both yield them in parts, so that a batch can be
cancelled between parts.
"""

from collections.abc import Iterator

import numpy as np

from ...engine.arrays import parts_of
from ...engine.cards import Deck
from ...engine.kernels.jit import Bytes, Integers
from ...engine.kernels.screening_blocks import MAX_THRESHOLD
from ...engine.kernels.tokens import new_tables
from ...engine.vectors import PORTABLE, VECTOR_WIDTHS, fits_vectors, kernel_for
from . import pools, vector_screen
from .dealing import Dealer, deal_round
from .pools import ROUND


def survivors_in_pools(
    deck: Deck, hands: tuple[Bytes, Bytes], starts: range, threshold: int
) -> Integers:
    """Returns, in order, the `starts` that survive `threshold` cards, or all if `threshold` is 0.

    `hands` has the first and the second hands that `pools` pairs up into starts. A start survives
    if both players hold a court card after the trick that reaches the threshold.
    """
    if threshold <= 0:
        return np.arange(starts.start, starts.stop)
    name = kernel_for(deck)
    if name == PORTABLE or threshold > MAX_THRESHOLD:
        table = new_tables(1, deck.court_cards)[0]
        return pools.screen(table, *hands, starts.start, starts.stop, threshold)
    blocks = vector_screen.new_blocks(deck.court_cards, VECTOR_WIDTHS[name])
    return np.sort(vector_screen.screen(blocks, *hands, starts.start, starts.stop, threshold))


def survivors(deck: Deck, dealer: Dealer, starts: range, threshold: int) -> Iterator[Integers]:
    """Screens starts on the CPU, and yields the survivors' numbers within the run, in parts."""
    at_once = ROUND if fits_vectors(deck) else ROUND // 64
    for of_round in parts_of(starts, ROUND):
        number, skipped = divmod(of_round.start, ROUND)
        hands = deal_round(dealer, number)
        for part in parts_of(range(skipped, skipped + len(of_round)), at_once):
            yield survivors_in_pools(deck, hands, part, threshold) + number * ROUND
