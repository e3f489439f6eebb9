"""Measures on the CPU the lengths of the *leavers*, the games that have left their islands.

Leavers come as rows of 16 bytes (see `layout`). Some are survivors, and the others left early
because they were too large for an island. A vector kernel weeds out those that end too soon to
become survivors. Each game that remains is played to its end, and then backwards, a vector at a
time, to the beginning of its *trunk*: the part of a game in which both hands end in a court card
and the cards that paid it. A GPU does this work in `islands.c`.
"""

from typing import NamedTuple

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ...engine.kernels import screening_blocks as screening
from ...engine.kernels.backward import MOST_CARDS_FOR_ONE
from ...engine.kernels.blocks import Blocks, aligned_blocks
from ...engine.kernels.forward import NOBODY, play_on
from ...engine.kernels.jit import Bytes, Integers, as_int64, inline, kernel, step
from ...engine.kernels.tokens import ONE_PLAIN, Table, new_tables
from .layout import A_LEADS_AT, AGE_AT, BOTTOM_A_AT, BOTTOM_B_AT, ENDLESS, SPLIT_AT
from .plan import Plan
from .playing_back import cards_taken_back, new_block, play_back, to_lane
from .rows import header_of, token_of, unpack


class SecondStage(NamedTuple):
    plan: Plan
    table: Table
    screening_block: Blocks
    backward_block: Blocks

    @staticmethod
    def of(plan: Plan, width: int) -> "SecondStage":
        """Allocates the second stage's memory, for vectors of `width` bytes."""
        screening_block = aligned_blocks(1, plan.courts + screening.EXTRA_ROWS, width)
        return SecondStage(plan, new_tables(1, plan.courts)[0], screening_block, new_block(width))

    def trunks_of(self, leavers: Bytes) -> Integers:
        """Returns each leaver's length in cards, from its trunk's beginning to the game's end.

        A game that goes on for over `plan.most_cards` more cards gets ENDLESS. A game that left
        early gets 0 if it ends too soon to become a survivor.
        """
        trunks = np.zeros(len(leavers), np.int64)
        chosen = _may_last(leavers, self.plan, self.screening_block)
        trunks[chosen] = _trunks(leavers[chosen], self.plan, self.table, self.backward_block)
        return trunks


@inline
def _cards_to_last(row: Bytes, plan: Plan) -> int:
    return (plan.age_to_survive - (header_of(row) >> AGE_AT)) * plan.cards_in_a_tick


@step
def _to_screening_lane(row: Bytes, cards: int, plan: Plan, rows: Bytes, lane: int) -> None:
    """Loads a leaver's `row` into a lane of the block `rows`, to screen it for `cards` cards.

    A block starts with the hand that lays next, so the tokens are reversed if that is hand B.
    """
    header = header_of(row)
    a_leads, split = header >> A_LEADS_AT & 1, header >> SPLIT_AT & 15
    for place in range(plan.courts):
        rows[place, lane] = token_of(
            as_int64(row[place if a_leads else plan.courts - 1 - place]), plan.lower
        )
    bottoms = (header >> BOTTOM_A_AT & 3) + 1, (header >> BOTTOM_B_AT & 3) + 1
    rows[screening.LEFT_COURTS, lane] = split if a_leads else plan.courts - split
    rows[screening.LEFT_BOTTOM, lane] = bottoms[1 - a_leads] * ONE_PLAIN
    rows[screening.RIGHT_BOTTOM, lane] = bottoms[a_leads] * ONE_PLAIN
    rows[screening.TO_LAY_HIGH, lane], rows[screening.TO_LAY_LOW, lane] = divmod(cards - 1, 256)


@kernel
def _may_last(leavers: Bytes, plan: Plan, block: Blocks) -> NDArray[np.bool_]:
    """Tells which leavers may last long enough to be survivors. It is a quick first test: each that
    does last passes, and so do some that fall short."""
    # Screening stops when a hand has no court card, but the game may lay this many more cards.
    unseen_cards = plan.cards + MOST_CARDS_FOR_ONE * (plan.cards - plan.courts)
    may_last, rows = np.ones(len(leavers), np.bool_), block[0].rows
    in_the_lanes = np.empty(rows.shape[1], np.int64)
    every_lane, in_use, index = (
        as_int64(~np.uint64(0) >> np.uint64(64 - rows.shape[1])),
        as_int64(0),
        0,
    )
    while in_use or index < len(leavers):
        while in_use != every_lane and index < len(leavers):
            cards = min(
                _cards_to_last(leavers[index], plan) - unseen_cards, screening.MAX_THRESHOLD
            )
            if cards > 0:
                lane = trailing_zeros(~in_use)
                _to_screening_lane(leavers[index], cards, plan, rows, lane)
                in_the_lanes[lane], in_use = index, in_use | 1 << lane
            index += 1
        stopped = as_int64(screening.play_block(block[0])) & in_use
        in_use ^= stopped
        while stopped:
            lane, stopped = trailing_zeros(stopped), stopped & stopped - 1
            may_last[in_the_lanes[lane]] = rows[screening.TO_LAY_HIGH, lane] >> 7
    return may_last


@step
def _cards_ahead(row: Bytes, plan: Plan, table: Table) -> int:
    unpack(row, plan, table)
    winner, ahead, _ = play_on(table, as_int64(2**62), plan.most_cards)
    if winner == NOBODY:
        return ENDLESS
    return ahead if ahead >= _cards_to_last(row, plan) else 0


@kernel
def _trunks(leavers: Bytes, plan: Plan, table: Table, block: Blocks) -> Integers:
    trunks, rows = np.zeros(len(leavers), np.int64), block[0].rows
    in_the_lanes, filled = np.empty(rows.shape[1], np.int64), as_int64(0)
    for index in range(len(leavers)):
        trunks[index] = _cards_ahead(leavers[index], plan, table)
        if 0 < trunks[index] < ENDLESS:
            unpack(leavers[index], plan, table)
            to_lane(table, rows, filled)
            in_the_lanes[filled], filled = index, filled + 1
        if filled == len(in_the_lanes) or index == len(leavers) - 1:
            play_back(block)
            for lane in range(filled):
                trunks[in_the_lanes[lane]] += cards_taken_back(rows, lane)
            filled = 0
    return trunks
