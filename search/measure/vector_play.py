"""Plays many games exactly, with most of their tricks played a vector at a time.

A block of games, one in each lane of a vector, is played a trick at a time by `vector_hands`. That
module can follow a game only while both players hold a court card, which is all but its last few
tricks. A game that gets that far waits in its lane. When few games are still going, or after
MOST_TRICKS tricks, `forward` finishes each game on its own.

A block has the token rows of `vector_hands`, then:

    LEFT_COURTS, LEFT_BOTTOM, RIGHT_BOTTOM   as in `vector_hands.Hands`
    GOING                                    1 until the game waits
    SECOND_LEADS                             1 if the left hand, which leads, is that of seat 2
    TRICKS, CARDS_LOW, CARDS_HIGH            played so far; the count of cards takes two bytes
"""

from typing import Any

import numpy as np
from numba import types

from ...engine.kernels.blocks import (
    BlockMemory,
    Blocks,
    align_the_stack,
    aligned_blocks,
    block_function,
)
from ...engine.kernels.floyd import FINISHED, UNDECIDED
from ...engine.kernels.forward import NOBODY, OUTCOME_FIELDS, Outcome, play_tricks, write_outcome
from ...engine.kernels.jit import Bytes, Integers, as_int64, inline, kernel, step
from ...engine.kernels.lanes import emit
from ...engine.kernels.tokens import (
    NEXT,
    ONE_PLAIN,
    Slots,
    Table,
    get_hands,
    load,
    put_token,
    set_hands,
    token_at,
)
from ...engine.kernels.vector_hands import Hands, collect, lay, opening_of
from ...engine.kernels.vector_trick import measure_pile

EXTRA_ROWS = 8
LEFT_COURTS, LEFT_BOTTOM, RIGHT_BOTTOM, GOING = range(-8, -4)
SECOND_LEADS, TRICKS, CARDS_LOW, CARDS_HIGH = range(-4, 0)
_FEW_GAMES = 3  # `forward` plays this many games as fast as a whole vector is played
MOST_TRICKS = 255  # the most that a byte can count; `forward` plays the rest


def new_block(court_cards: int, width: int) -> Blocks:
    return aligned_blocks(1, court_cards + EXTRA_ROWS, width)


def _emit_trick(builder: Any, block: Any, height: int, width: int) -> Any:
    """Emits LLVM code that plays one trick in each lane of `block`, and returns how many of its
    games played one."""
    align_the_stack(builder)
    memory = BlockMemory(builder, block, height, width)
    *tokens, courts, left, right, going, second_leads, tricks, low, high = memory.rows
    opening = opening_of(tokens, ONE_PLAIN)
    hands, laid = lay(Hands(tokens, courts, left, right), opening)
    pile, cards = measure_pile(laid)
    hands, decided = collect(hands, pile)
    lead_passes = opening.other_opens ^ (pile.courts & 1).equals(0)

    moves = going.equals(1) & ~decided
    carry = (low + cards).is_under(low).pick(1, 0)
    counts = [second_leads ^ lead_passes.pick(1, 0), tricks + 1, low + cards, high + carry]
    after = [*hands.tokens, *hands[1:], going, *counts]
    rows = [moves.pick(new, old) for new, old in zip(after, memory.rows, strict=True)]
    rows[GOING] = moves.pick(1, 0)
    emit(moves, *rows)
    memory.store(rows)
    return builder.ctpop(moves.bits())


_play_block = block_function(_emit_trick, types.int64)


@inline
def _courts(hand: Slots) -> int:
    return (hand.bottom - hand.top) // NEXT


@step
def _to_lane(table: Table, rows: Bytes, lane: int) -> None:
    """Copies a game that is about to start from `table` into a lane of the block `rows`. The lane
    stays idle if a hand has no court card, or if the game's number of court cards is not the one
    that the block was made for."""
    leader, other = get_hands(table)
    left, right, last = _courts(leader), _courts(other), len(rows) - EXTRA_ROWS - 1
    suits = left > 0 and right > 0 and left + right == last + 1
    rows[GOING, lane] = suits
    if suits:
        for index in range(left):
            rows[index, lane] = token_at(table, leader.top + index * NEXT)
        for index in range(right):
            rows[last - index, lane] = token_at(table, other.top + index * NEXT)
        rows[LEFT_COURTS, lane] = left
        rows[LEFT_BOTTOM, lane] = token_at(table, leader.bottom)
        rows[RIGHT_BOTTOM, lane] = token_at(table, other.bottom)
    for counter in range(SECOND_LEADS, 0):
        rows[counter, lane] = 0


@step
def _from_lane(table: Table, rows: Bytes, lane: int) -> None:
    left, last = as_int64(rows[LEFT_COURTS, lane]), len(rows) - EXTRA_ROWS - 1
    right, leaders_slot = last + 1 - left, as_int64(rows[SECOND_LEADS, lane])
    leader = Slots(leaders_slot, leaders_slot + left * NEXT)
    other = Slots(1 - leaders_slot, 1 - leaders_slot + right * NEXT)
    for index in range(left):
        put_token(table, leader.top + index * NEXT, as_int64(rows[index, lane]))
    for index in range(right):
        put_token(table, other.top + index * NEXT, as_int64(rows[last - index, lane]))
    put_token(table, leader.bottom, as_int64(rows[LEFT_BOTTOM, lane]))
    put_token(table, other.bottom, as_int64(rows[RIGHT_BOTTOM, lane]))
    set_hands(table, leader, other)


@inline
def _finish(table: Table, rows: Bytes, lane: int, max_tricks: int) -> Outcome:
    """Plays a lane's game to its end, or to `max_tricks`, and returns its outcome. If the lane
    played no trick, the game starts from `table`, which still holds its first position."""
    tricks = as_int64(rows[TRICKS, lane])
    cards = 256 * as_int64(rows[CARDS_HIGH, lane]) + as_int64(rows[CARDS_LOW, lane])
    if tricks:
        _from_lane(table, rows, lane)
    winner, last_cards, last_tricks = play_tricks(table, max_tricks - tricks)
    status = UNDECIDED if winner == NOBODY else FINISHED
    return Outcome(as_int64(status), winner, cards + last_cards, tricks + last_tricks, 0, 0, 0)


@step
def _play_in_step(
    block: Blocks, tables: Table, positions: Bytes, split: int, max_tricks: int, outcomes: Integers
) -> None:
    """Plays `positions`, at most one for each lane of the block, and fills in `outcomes`."""
    rows = block[0].rows
    for lane in range(rows.shape[1]):
        rows[GOING, lane] = 0
    for lane in range(len(positions)):
        load(tables[lane], positions[lane], split)
        _to_lane(tables[lane], rows, lane)
    for _ in range(min(MOST_TRICKS, max_tricks)):
        if _play_block(block[0]) <= _FEW_GAMES:
            break
    for lane in range(len(positions)):
        write_outcome(outcomes[lane], _finish(tables[lane], rows, lane, max_tricks))


@kernel
def finish_all(
    block: Blocks, tables: Table, positions: Bytes, split: int, max_tricks: int
) -> Integers:
    """Plays each row of `positions`, and returns a row of `forward.Outcome`'s fields for each.

    A row's first `split` cards are the first hand. Cycles are not detected: a game that has not
    ended after `max_tricks` is UNDECIDED. `tables` is scratch memory, a table for each lane.

    Positions with the number of court cards that `block` was made for are played in its lanes, and
    must have at most 63 plain cards. Any others are played one at a time.
    """
    outcomes = np.empty((len(positions), OUTCOME_FIELDS), np.int64)
    for first in range(0, len(positions), len(tables)):
        end = first + len(tables)
        _play_in_step(block, tables, positions[first:end], split, max_tricks, outcomes[first:end])
    return outcomes
