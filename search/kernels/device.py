"""What one thread of a GPU does. The same functions compile for the CPU, where they are tested.

Dealt hands lie in the device's memory as rows of HAND_WORDS words:

    hands[row, side]    low tokens | high tokens | court cards | plain cards at the bottom
"""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.chance import Stream
from ...engine.kernels.jit import Bytes, Integers, as_int64, inline, step
from ...engine.kernels.pools import SIDE
from ...engine.kernels.word_trick import PackedHand, Small, packed, play_trick
from .dealing import Dealer, deal_hand, rows_of, split_deck

Words: TypeAlias = NDArray[np.uint64]

HAND_WORDS = 4
TRICKS_IN_A_TURN = 3


@step
def deal_pair(stream: Stream, dealer: Dealer, row: int, cards: Bytes, out: Words) -> None:
    """Writes both hands of a row to `out[side]`. `cards` is room for the deck and a hand."""
    size = len(dealer.deck)
    split, dealt = cards[:size], cards[size : size + size // 2]
    split_deck(stream, dealer, row // SIDE, split)
    for side in range(2):
        deal_hand(stream, dealer, row, side, split, dealt)
        hand = packed(dealt)
        out[side, 0], out[side, 1] = hand.low, hand.high
        out[side, 2], out[side, 3] = hand.courts, hand.bottom


@inline
def _fetch(hands: Words, row: int, side: int) -> PackedHand:
    words = hands[np.uint64(row), side]
    return PackedHand(words[0], words[1], Small(words[2]), Small(words[3]))


@inline
def _start(hands: Words, number: int) -> tuple[PackedHand, PackedHand]:
    first, second = rows_of(number)
    return _fetch(hands, first, as_int64(0)), _fetch(hands, second, as_int64(1))


@step
def screen_share(
    hands: Words, start: int, end: int, stride: int, threshold: int, kept: Integers
) -> int:
    """Counts the survivors among every `stride`th start, and keeps as many as there is room for.

    It is one loop, a few tricks a turn, so that threads stay in step however their games differ.
    The refill comes first: after the tricks, the compiler would play each game to its end.
    """
    leader, other = _start(hands, min(start, end - 1))
    to_lay, decided, found = Small(threshold), False, 0
    while start < end:
        if decided | (to_lay <= 0):
            if not decided:
                if found < len(kept):
                    kept[found] = start
                found += 1
            start += stride
            (leader, other), to_lay = _start(hands, min(start, end - 1)), Small(threshold)
        tricks = Small(TRICKS_IN_A_TURN)
        while True:
            leader, other, cards, decided = play_trick(leader, other)
            to_lay, tricks = Small(to_lay - cards), Small(tricks - 1)
            if decided | (to_lay <= 0) | (tricks == 0):
                break
    return found
