"""Dealing: single deals, and the pools of hands that `engine.kernels.pools` pairs up."""

import numpy as np

from ...engine.kernels.chance import Stream, below, restart, shuffle
from ...engine.kernels.jit import Bytes, copy, kernel, step
from ...engine.kernels.pools import POOLS, SIDE

_TRIES = 100  # some hands have too few plain cards to end as a pile


@kernel
def shuffled_deals(deck: Bytes, seed: int, first: int, count: int) -> Bytes:
    """Independent uniform deals. Deal number i depends on the seed and i alone."""
    deals, stream = np.empty((count, len(deck)), np.uint8), np.zeros(1, np.uint64)
    for row in range(count):
        restart(stream, seed, first + row)
        copy(deals[row], deck)
        shuffle(stream, deals[row])
    return deals


@step
def _shuffle_to_end_as_a_pile(stream: Stream, hand: Bytes) -> None:
    """Shuffles from the bottom up, again and again until the last court card is exactly paid."""
    last = len(hand)
    for _ in range(_TRIES):
        for last in range(len(hand) - 1, -1, -1):
            other = below(stream, last + 1)
            hand[last], hand[other] = hand[other], hand[last]
            if hand[last] or len(hand) - last > 4:
                break
        if hand[last] == len(hand) - 1 - last > 0:
            break
    shuffle(stream, hand[:last])


@kernel
def deal_round(deck: Bytes, seed: int, number: int, promising: bool) -> tuple[Bytes, Bytes]:
    """The first and the second hands of a round's pools. `deck` is in order of penalty.

    Plain pools split the deck at random, so each start is a uniform deal. Promising ones share out
    each rank evenly, and every hand ends as a pile ends, as hands do in the middle of a long game.
    """
    half = len(deck) // 2
    hands = np.empty((2, POOLS * SIDE, half), np.uint8)
    cards, stream = deck.copy(), np.zeros(1, np.uint64)
    for pool in range(POOLS):
        restart(stream, seed, number * POOLS + pool)
        copy(cards, deck)
        if promising:
            for pair in range(0, len(cards), 2):
                shuffle(stream, cards[pair : pair + 2])
        else:
            shuffle(stream, cards)
        for side in range(2):
            for row in range(pool * SIDE, (pool + 1) * SIDE):
                hand = hands[side, row]
                for index in range(half):
                    hand[index] = cards[2 * index + side]
                if promising:
                    _shuffle_to_end_as_a_pile(stream, hand)
                else:
                    shuffle(stream, hand)
    return hands[0], hands[1]
