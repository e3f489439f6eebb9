"""The roots of a run that breeds from a given game."""

import numpy as np

from ...engine.kernels.chance import Stream, below, restart
from ...engine.kernels.forward import NOBODY, play_tricks
from ...engine.kernels.jit import Bytes, Integers, as_int64, inline, kernel
from ...engine.kernels.tokens import Table, get_hands, load, size, unload

_MOST_TRICKS_BETWEEN = 8


@inline
def _any_card(stream: Stream, cards: Bytes, penalty: int) -> int:
    place = below(stream, len(cards))
    while cards[place] != penalty:
        place = below(stream, len(cards))
    return place


@kernel
def drift(
    table: Table, positions: Bytes, splits: Integers, counts: Integers, name: tuple[int, int, int]
) -> Integers:
    """Changes each position by its count of swaps, each at random and after a few tricks.

    `name` is the seed, the number of the first root, and the penalty of the lower swapped rank.
    Returns each position's swaps, as rows of `engine.descent.Swap`.
    """
    (seed, first, lower), stream = name, np.zeros(1, np.uint64)
    swaps = np.zeros((len(positions), counts.max(), 3), np.int64)
    for row in range(len(positions)):
        restart(stream, seed, first + row)
        cards = positions[row]
        for swap in swaps[row, : counts[row]]:
            load(table, cards, splits[row])
            winner, _, tricks = play_tricks(table, below(stream, as_int64(_MOST_TRICKS_BETWEEN)))
            unload(table, cards)
            splits[row] = size(table, get_hands(table)[0])
            one, other = _any_card(stream, cards, lower), _any_card(stream, cards, lower + 1)
            cards[one], cards[other] = cards[other], cards[one]
            swap[0], swap[1], swap[2] = tricks - (winner != NOBODY), one + 1, other + 1
    return swaps
