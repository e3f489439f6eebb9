"""Draws random numbers by SplitMix64, so that they do not depend on the version of numpy.

A seed has many numbered *streams* of random numbers. A `RandomState` is a one-element array that
holds the counter of one stream. Stored runs depend on every constant here.
"""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .jit import Bytes, as_int64, copy, inline, kernel, step

RandomState: TypeAlias = NDArray[np.uint64]

_STRIDE = np.uint64(0x9E3779B97F4A7C15)


@inline
def scramble(word: np.uint64) -> np.uint64:
    word = (word ^ (word >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    word = (word ^ (word >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return word ^ (word >> np.uint64(31))


@inline
def restart(stream: RandomState, seed: int, index: int) -> None:
    """Sets `stream` to the start of stream number `index` of `seed`."""
    stream[0] = scramble(scramble(np.uint64(seed) + _STRIDE) + np.uint64(index) * _STRIDE)


@inline
def below(stream: RandomState, limit: int) -> int:
    """Draws a number from 0 to `limit` - 1. With limits under 2**11 the bias is under 2**-42."""
    stream[0] += _STRIDE
    return int(
        np.int64(((scramble(stream[0]) >> np.uint64(11)) * np.uint64(limit)) >> np.uint64(53))
    )


@inline
def happens(stream: RandomState, chance: float) -> int:
    """Returns 1 with this chance, and otherwise 0."""
    stream[0] += _STRIDE
    return as_int64(as_int64(scramble(stream[0]) >> np.uint64(11)) < chance * 2.0**53)


@step
def shuffle(stream: RandomState, cards: NDArray[Any]) -> None:
    for last in range(len(cards) - 1, 0, -1):
        other = below(stream, last + 1)
        cards[last], cards[other] = cards[other], cards[last]


@kernel
def shuffled_deals(deck: Bytes, seed: int, first: int, count: int) -> Bytes:
    """Returns `count` shuffles of `deck`, numbered from `first`. Each depends only on the seed and
    its number, and they are independent and uniform."""
    deals, stream = np.empty((count, len(deck)), np.uint8), np.zeros(1, np.uint64)
    for row in range(count):
        restart(stream, seed, first + row)
        copy(deals[row], deck)
        shuffle(stream, deals[row])
    return deals
