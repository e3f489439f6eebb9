"""Checks whether a deck has the cards to fill some places, each of which allows a set of ranks.

A set has bit 0 for a plain card, and bits 1 to 4 for jack to ace. Play only gives sets of one rank,
or of a rank and all above it. So there are eight *kinds* of set, and a count for each fits in one
word, a byte apiece.
"""

import numpy as np

from ...engine.kernels.jit import Integers, as_int64, inline

# Plain cards, jacks, queens, kings, aces; kings or aces; queens or higher; any court cards.
_KINDS = (0b00001, 0b00010, 0b00100, 0b01000, 0b10000, 0b11000, 0b11100, 0b11110)
_COUNTS = np.array(
    [
        sum(1 << 8 * number for number, kind in enumerate(_KINDS) if not ranks & ~kind)
        for ranks in range(32)
    ]
)


def most_of_each_kind(cards: str) -> Integers:
    """Counts, for each kind, the cards whose rank is in its set. These are `fit_in`'s limits."""
    held = [cards.count(symbol) for symbol in "-JQKA"]
    return np.array([sum(n for p, n in enumerate(held) if kind >> p & 1) for kind in _KINDS])


@inline
def counts_of(ranks: int) -> int:
    """Returns the word of counts for one place that allows the set `ranks`.

    It has 1 in the byte of each kind that contains the set. `fit_in` takes a sum of such words.
    """
    return as_int64(_COUNTS[ranks])


@inline
def fit_in(counts: int, limits: Integers) -> bool:
    for kind in range(len(_KINDS)):  # noqa: SIM110
        if counts >> 8 * kind & 0xFF > limits[kind]:
            return False
    return True
