"""Plays a block of games a trick at a time, only to learn which last for a given number of cards.

A block is the rows of `vector_hands` for one vector of games, and under them five more:

    LEFT_COURTS, LEFT_BOTTOM, RIGHT_BOTTOM   as in `vector_hands.Hands`
    TO_LAY_LOW, TO_LAY_HIGH                  the two bytes of the cards still to be laid, less one

A game stops when a hand has no court card, or when it has laid enough cards. In the second case
the top bit of TO_LAY_HIGH is set.
"""

from functools import partial
from typing import Any

from numba import types

from .blocks import BlockMemory, align_the_stack, block_function
from .lanes import emit
from .vector_hands import SHORT_PILE, Hands
from .vector_trick import play_short_trick, play_trick

LEFT_COURTS, LEFT_BOTTOM, RIGHT_BOTTOM, TO_LAY_LOW, TO_LAY_HIGH = range(-5, 0)
EXTRA_ROWS = 5
MAX_THRESHOLD = 127 * 256


def emit_trick(builder: Any, block: Any, height: int, width: int, is_short: bool) -> Any:
    """Emits the LLVM code that plays one trick of every game in the block at the address `block`.

    Returns the LLVM value of a 64-bit word, in which bit i is set if the game in lane i stops. With
    `is_short`, the code plays only the tricks that have at most SHORT_PILE court cards and do not
    stop their game, and leaves the other games unchanged.
    """
    align_the_stack(builder)
    memory = BlockMemory(builder, block, height, width)
    *tokens, courts, left, right, low, high = memory.rows
    hands, decided = Hands(tokens, courts, left, right), courts.filled(0) > 0
    if not is_short:
        hands, cards, decided = play_trick(hands)
        cards = decided.pick(0, cards)
    elif len(tokens) > SHORT_PILE:
        hands, cards = play_short_trick(hands, most_cards=high.equals(0).pick(low, 255))
    else:
        cards = courts.filled(0)
    high = low.is_under(cards).pick(high - 1, high)
    rows, stops = [*hands.tokens, *hands[1:], low - cards, high], decided | (high < 0)
    emit(stops, *rows[-EXTRA_ROWS:], *hands.tokens)
    memory.store(rows)
    return stops.bits()


play_block = block_function(partial(emit_trick, is_short=False), types.uint64)
play_short_block = block_function(partial(emit_trick, is_short=True), types.uint64)
