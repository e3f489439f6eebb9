"""Plays a vector of games backwards on the CPU, to count the cards since their trunks began.

A *trunk* is the part of a game in which both hands end in a court card and the cards that paid it.
One trick of every game is taken back at once, without a branch. A block has a byte for each game in
each of its rows. The hand of the *leader*, who won the last trick and lays next, comes first, and
then the other's:

    rows 0 to 14   the hand's tokens, top card first
    COURTS         how many of those rows are in use
    BOTTOM         the plain cards under the last one

After the two hands come GOING, which is 1 until the trunk's beginning is reached, and the two bytes
of the count of cards that have been taken back.
"""

from typing import Any, NamedTuple

from numba import types

from ...engine.kernels.backward import is_on_a_trunk
from ...engine.kernels.blocks import (
    BlockMemory,
    Blocks,
    align_the_stack,
    aligned_blocks,
    block_function,
)
from ...engine.kernels.jit import Bytes, as_int64, inline, step
from ...engine.kernels.lanes import Lanes, emit
from ...engine.kernels.tokens import NEXT, ONE_PLAIN, Table, gap, get_hands, token_at
from ...engine.kernels.vector_hands import Rows, moved_down
from .layout import MOST_COURTS

COURTS, BOTTOM, HAND_ROWS = range(MOST_COURTS - 1, MOST_COURTS + 2)
GOING, CARDS_LOW, CARDS_HIGH, _HEIGHT = range(2 * HAND_ROWS, 2 * HAND_ROWS + 4)


class _Pile(NamedTuple):
    """Describes the last pile that the leader won, which lies at the bottom of their hand."""

    exists: Lanes  # if not, the trunk begins here
    start: Lanes  # the row of its first token
    opening: Lanes  # the plain cards that were laid before that
    owed: Lanes  # the rest of that token's gap, which is the payment of the pile before
    cards: Lanes


def new_block(width: int) -> Blocks:
    return aligned_blocks(1, _HEIGHT, width)


def _last_pile(hand: Rows) -> _Pile:
    """Finds the pile that was won in the last trick, at the bottom of the winner's `hand`.

    No court card of a pile is paid in full but its last. So the pile starts at the last token with
    enough plain cards above it to have paid the court card before it.

    The hand's first token has no card before it. If the pile starts there, the winner laid all
    their court cards, and the last of those now ends the pile. That card is used in its place.
    """
    start, paid, cards = hand[0].filled(COURTS), hand[0].filled(0), hand[0].filled(0)
    first_gap, owed = paid, hand[BOTTOM]
    for row, token in enumerate(hand[:COURTS]):
        is_held, its_gap = hand[COURTS] > row, token >> 2
        starts = is_held & ~(owed > its_gap)
        start, paid = starts.pick(row, start), starts.pick(owed, paid)
        first_gap = starts.pick(its_gap, first_gap)
        cards = is_held.pick(starts.pick(0, cards) + its_gap + 1, cards)
        owed = (token & 3) + 1
        emit(start, paid, first_gap, cards)
    return _Pile(start < COURTS, start, first_gap - paid, paid, cards - paid + hand[BOTTOM])


def _with_on_top(hand: Rows, tokens: Rows, count: Lanes) -> Rows:
    """Returns a hand's tokens with the first `count` of `tokens` put on top of them."""
    rows = moved_down(hand[:COURTS], count)
    for row, token in enumerate(tokens):
        rows[row] = (count > row).pick(token, rows[row])
    return rows


def _dealt_back(winner: Rows, loser: Rows, pile: _Pile) -> Rows:
    """Takes back the trick in which `winner` won `pile`. Returns the rows of both hands as they
    were before it, starting with the hand that led that trick."""
    courts, winner_opened = winner[COURTS] - pile.start, (winner[COURTS] - pile.start).has_bit(1)
    laid = [*moved_down(winner[:COURTS][::-1], pile.start)[::-1], winner[0]]
    laid[0] = (laid[0] & 3) + (pile.opening >> 1) * ONE_PLAIN  # the opener's half of the opening
    pairs = list(zip(laid[::2], laid[1::2], strict=True))
    of_the_winner = [winner_opened.pick(one, other) for one, other in pairs]
    of_the_loser = [winner_opened.pick(other, one) for one, other in pairs]

    winners_share, losers_share = (courts + 1) >> 1, courts >> 1
    repaid = [loser[0] + winner[BOTTOM] * ONE_PLAIN, *loser[1:]]
    winners_rows = _with_on_top(winner, of_the_winner, winners_share)
    losers_rows = _with_on_top(repaid, of_the_loser, losers_share)
    other_half = ((pile.opening + 1) >> 1) * ONE_PLAIN
    winners_rows[0] += winner_opened.pick(0, other_half)
    losers_rows[0] += winner_opened.pick(other_half, 0)
    winners_rows += [pile.start + winners_share, pile.owed]
    losers_rows += [loser[COURTS] + losers_share, loser[BOTTOM]]

    winner_led = winner_opened ^ pile.opening.has_bit(1)
    ways = zip(winners_rows + losers_rows, losers_rows + winners_rows, strict=True)
    return [winner_led.pick(*rows) for rows in ways]


def _emit_trick(builder: Any, block: Any, height: int, width: int) -> Any:
    """Emits LLVM code that takes back one trick of every game in a block.

    The code returns a mask, with a bit set for each game that had a trick to take back. The other
    games have reached the beginning of their trunks. Their counts of cards stay right, but their
    hands are overwritten.
    """
    align_the_stack(builder)
    memory = BlockMemory(builder, block, height, width)
    winner, loser = memory.rows[:HAND_ROWS], memory.rows[HAND_ROWS:GOING]
    going, low, high = memory.rows[GOING:]
    pile = _last_pile(winner)
    goes = going.equals(1) & pile.exists
    total = low + goes.pick(pile.cards, 0)
    counts = [goes.pick(1, 0), total, high + total.is_under(low).pick(1, 0)]
    emit(*(rows := [*_dealt_back(winner, loser, pile), *counts]))
    memory.store(rows)
    return goes.bits()


_take_back_a_trick = block_function(_emit_trick, types.int64)


@step
def to_lane(table: Table, rows: Bytes, lane: int) -> None:
    first = 0
    for hand in get_hands(table):
        courts = (hand.bottom - hand.top) // NEXT
        for row in range(courts):
            rows[first + row, lane] = token_at(table, hand.top + NEXT * row)
        rows[first + COURTS, lane] = courts
        rows[first + BOTTOM, lane] = gap(token_at(table, hand.bottom))
        first += HAND_ROWS
    rows[GOING, lane], rows[CARDS_LOW, lane], rows[CARDS_HIGH, lane] = is_on_a_trunk(table), 0, 0


@step
def play_back(block: Blocks) -> None:
    """Plays every game of the block back to where its trunk begins. No game may be infinite."""
    while _take_back_a_trick(block[0]):
        pass


@inline
def cards_taken_back(rows: Bytes, lane: int) -> int:
    return 256 * as_int64(rows[CARDS_HIGH, lane]) + as_int64(rows[CARDS_LOW, lane])
