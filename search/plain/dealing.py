"""Deals the hands that a hunt pairs up into its numbered deals, which are called *starts*.

A *pool* is one *split* of the deck into halves, with SIDE shuffles of each half. Each pair of a
first and a second hand of a pool is a start. A *round* is POOLS pools, which are dealt together
(see `pools`). A hand's *row* is its number among the first hands, or among the second.

Each hand has its own random stream, so a GPU's thread or the host can deal any one of them alone.
"""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.chance import RandomState, below, restart, shuffle
from ...engine.kernels.jit import Bytes, Integers, as_int64, copy, inline, kernel, step
from .pools import POOLS, ROUND, SIDE, pairing

TRIES = 100  # a limit, since some hands have too few plain cards to end as a pile


class Dealer(NamedTuple):
    """Says how hands are dealt. Normally a pool splits the deck at random, so deals are uniform.

    With `promising`, each rank is shared between the two hands as evenly as possible. Each hand is
    then shuffled to end, if it can, in a court card and the plain cards that pay it. That is how a
    won pile ends, so such deals resemble positions from the middle of a long game.
    """

    deck: Bytes  # in order of penalty
    seed: int
    promising: bool


@step
def _shuffle_to_end_as_a_pile(stream: RandomState, hand: Bytes) -> None:
    """Shuffles a hand so that it ends in a court card and exactly the plain cards that pay it.

    It shuffles from the bottom up, and starts again after a wrong ending. After TRIES tries it
    gives up, and keeps the wrong ending.
    """
    last = len(hand)
    for _ in range(TRIES):
        for last in range(len(hand) - 1, -1, -1):
            other = below(stream, last + 1)
            hand[last], hand[other] = hand[other], hand[last]
            if hand[last] or len(hand) - last > 4:
                break
        if hand[last] == len(hand) - 1 - last > 0:
            break
    shuffle(stream, hand[:last])


@inline
def _restart_for(stream: RandomState, dealer: Dealer, pool: int, hand: int) -> None:
    restart(stream, dealer.seed, pool * (2 * SIDE + 1) + hand)


@step
def split_deck(stream: RandomState, dealer: Dealer, pool: int, cards: Bytes) -> None:
    """Writes the split of pool number `pool` to `cards`.

    Cards at even indices are for the first hand, and those at odd ones for the second.
    """
    _restart_for(stream, dealer, pool, as_int64(2 * SIDE))
    copy(cards, dealer.deck)
    if dealer.promising:
        for pair in range(0, len(cards), 2):
            shuffle(stream, cards[pair : pair + 2])
    else:
        shuffle(stream, cards)


@step
def deal_hand(
    stream: RandomState, dealer: Dealer, row: int, side: int, split: Bytes, hand: Bytes
) -> None:
    """Deals the first (`side` 0) or second hand of a row into `hand`, from its pool's `split`.

    Rows are numbered through the whole run, and each pool has SIDE of them.
    """
    _restart_for(stream, dealer, row // SIDE, side * SIDE + row % SIDE)
    for index in range(len(hand)):
        hand[index] = split[2 * index + side]
    if dealer.promising:
        _shuffle_to_end_as_a_pile(stream, hand)
    else:
        shuffle(stream, hand)


@kernel
def deal_round(dealer: Dealer, number: int) -> tuple[Bytes, Bytes]:
    """Deals all the pools of round `number`, and returns their first hands and second hands."""
    hands = np.empty((2, POOLS * SIDE, len(dealer.deck) // 2), np.uint8)
    split, stream = dealer.deck.copy(), np.zeros(1, np.uint64)
    for pool in range(POOLS):
        split_deck(stream, dealer, number * POOLS + pool, split)
        for side in range(2):
            for row in range(pool * SIDE, (pool + 1) * SIDE):
                deal_hand(
                    stream, dealer, number * POOLS * SIDE + row, side, split, hands[side, row]
                )
    return hands[0], hands[1]


@inline
def rows_of(start: int) -> tuple[int, int]:
    """Returns the rows of a start's first and second hand, numbered through the whole run."""
    first, second = pairing(start)
    earlier = as_int64(np.uint64(start) // np.uint64(ROUND)) * (POOLS * SIDE)
    return earlier + as_int64(first), earlier + as_int64(second)


@kernel
def deals_at(dealer: Dealer, starts: Integers) -> Bytes:
    """Returns the deals of these starts, which are numbered through the whole run."""
    deals = np.empty((len(starts), 2, len(dealer.deck) // 2), np.uint8)
    split, stream = dealer.deck.copy(), np.zeros(1, np.uint64)
    for index in range(len(starts)):
        rows = rows_of(starts[index])
        split_deck(stream, dealer, rows[0] // SIDE, split)
        for side in range(2):
            deal_hand(stream, dealer, rows[side], side, split, deals[index, side])
    return deals.reshape(len(starts), len(dealer.deck))


@inline
def _same(one: Bytes, other: Bytes) -> bool:
    index = 0
    while index < len(one) and one[index] == other[index]:
        index += 1
    return index == len(one)


@kernel
def start_dealt_as(dealer: Dealer, deal: Bytes, first: int, end: int) -> int:
    """Finds a start in `range(first, end)` that has this deal, or returns -1. It plays no game."""
    split, stream, half = dealer.deck.copy(), np.zeros(1, np.uint64), len(deal) // 2
    hand = np.empty(half, np.uint8)
    for pool in range(first // ROUND * POOLS, -(-end // ROUND) * POOLS):
        split_deck(stream, dealer, pool, split)
        for place in range(SIDE):
            deal_hand(stream, dealer, pool * SIDE + place, as_int64(0), split, hand)
            if not _same(hand, deal[:half]):
                continue
            earliest = pool // POOLS * ROUND + pool % POOLS * SIDE + place
            for start in range(earliest, earliest + ROUND, POOLS * SIDE):  # all with this hand
                deal_hand(stream, dealer, rows_of(start)[1], as_int64(1), split, hand)
                if first <= start < end and _same(hand, deal[half:]):
                    return start
    return -1
