"""Screens numbered deals, or *starts*, a vector at a time, refilling a lane when its game stops.

A block (see `screening_blocks`) has a *column* of bytes for each game, which holds a *left* and a
*right* hand. Each start pairs a hand of `firsts` with one of `seconds` (see `pools`).
"""

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ...engine.kernels.blocks import Blocks, aligned_blocks
from ...engine.kernels.jit import Bytes, Integers, as_int64, inline, kernel, step
from ...engine.kernels.screening_blocks import (
    EXTRA_ROWS,
    LEFT_BOTTOM,
    LEFT_COURTS,
    RIGHT_BOTTOM,
    TO_LAY_HIGH,
    TO_LAY_LOW,
    play_block,
    play_short_block,
)
from ...engine.kernels.tokens import ONE_PLAIN
from .pools import pairing

SHORT_TRICKS = 3  # before each full one
BLOCKS = 4  # played in turn, so that a refill has reached memory before its block is loaded again


def new_blocks(court_cards: int, width: int) -> Blocks:
    return aligned_blocks(BLOCKS, court_cards + EXTRA_ROWS, width)


@step
def _encode(hands: Bytes, bottom_row: int, columns: Bytes) -> None:
    """Writes each of `hands` to `columns`, as a block's column with zeros in the other hand's rows.

    `bottom_row` is LEFT_BOTTOM for left hands, and RIGHT_BOTTOM for right ones. The bitwise OR of a
    left hand's column and a right hand's is then the column of their deal.
    """
    on_left, last_token = bottom_row == LEFT_BOTTOM, columns.shape[1] - EXTRA_ROWS - 1
    for index in range(len(hands)):
        column, courts, above = columns[index], 0, 0
        for card in hands[index]:
            row = courts if on_left else last_token - courts
            column[row] = (above * ONE_PLAIN + card - 1) * (card > 0)
            courts += card > 0
            above = (above + 1) * (card == 0)
        column[LEFT_COURTS] = courts if on_left else 0
        column[bottom_row] = above * ONE_PLAIN


@inline
def _refill(rows: Bytes, lane: np.uint64, first: Bytes, second: Bytes) -> None:
    for row in range(rows.shape[0]):
        rows[row, lane] = first[row] | second[row]


@step
def _run(
    blocks: Blocks,
    shares: tuple[Bytes, Bytes],
    starts: tuple[int, int],
    lanes: tuple[Integers, NDArray[np.uint64], NDArray[np.uint64]],
    survivors: Integers,
) -> int:
    """Screens `range(*starts)`, writes the survivors to `survivors`, and returns how many they are.

    `shares` has the columns that `_encode` made of the first hands, and those of the second.
    """
    # `playing` has each lane's start. `in_use` and `stopped` have a bit for each lane of a block.
    (firsts, seconds), (start, end), (playing, in_use, stopped) = shares, starts, lanes
    found, busy = 0, True
    while busy:
        busy = False
        for block in range(BLOCKS):
            rows, waiting = blocks[block].rows, stopped[block] & in_use[block]
            while waiting:
                lane = np.uint64(trailing_zeros(waiting))
                waiting &= waiting - np.uint64(1)
                survivors[np.uint64(found)] = playing[block, lane]  # kept if it laid enough cards
                found += rows[TO_LAY_HIGH, lane] >> 7
                if start < end:
                    first, second = pairing(start)
                    _refill(rows, lane, firsts[first], seconds[second])
                    playing[block, lane] = start
                    start += 1
                else:
                    in_use[block] ^= np.uint64(1) << lane
        for turn in range(SHORT_TRICKS * BLOCKS):
            if in_use[turn % BLOCKS]:
                play_short_block(blocks[turn % BLOCKS])
        for block in range(BLOCKS):
            if in_use[block]:
                stopped[block] = play_block(blocks[block])
                busy = True
    return found


@kernel
def screen(
    blocks: Blocks, firsts: Bytes, seconds: Bytes, start: int, end: int, threshold: int
) -> Integers:
    """Returns the survivors among the starts in `range(start, end)`, unsorted.

    A game survives if both hands hold a court card after the trick that reaches `threshold` cards.
    `blocks` must come unused from `new_blocks`.
    """
    height, width = blocks[0].rows.shape
    left = np.zeros((len(firsts), height), np.uint8)
    right = np.zeros((len(seconds), height), np.uint8)
    _encode(firsts, as_int64(LEFT_BOTTOM), left)
    _encode(seconds, as_int64(RIGHT_BOTTOM), right)
    for column in left:
        column[TO_LAY_HIGH], column[TO_LAY_LOW] = divmod(threshold - 1, 256)
    every_lane = np.full(BLOCKS, ~np.uint64(0) >> np.uint64(64 - width))
    lanes = np.zeros((BLOCKS, width), np.int64), every_lane, every_lane.copy()
    survivors = np.empty(end - start + 1, np.int64)
    return survivors[: _run(blocks, (left, right), (start, end), lanes, survivors)]
