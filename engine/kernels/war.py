"""War, compiled. A table holds the ranks of both hands in one ring, the left in the even slots:

| left's top | right's top | left's size | right's size | ring ... |
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..war.rules import Pack, Rules
from .chance import Stream, below, happens
from .floyd import FINISHED, UNDECIDED, detector
from .jit import inline, step, wide

Table: TypeAlias = NDArray[np.int16]
Ranks: TypeAlias = NDArray[np.int16]

TOP, SIZE, HEADER = 0, 2, 4
GOING_ON, LEFT_WINS, RIGHT_WINS, DRAW = range(4)


class Terms(NamedTuple):
    """`Rules` as a kernel takes them."""

    own_card_last: tuple[float, float]
    is_fixed: bool
    shuffles: bool
    upset: int  # the difference of ranks at which the lower card wins; 0 for none
    war_cards: int  # face down and face up
    last_card_stands: bool


class Outcome(NamedTuple):
    status: int
    result: int  # LEFT_WINS, RIGHT_WINS or DRAW
    moves: int  # of an endless game: its lead-in
    period: int


OUTCOME_FIELDS = len(Outcome._fields)


def terms_of(rules: Rules, pack: Pack) -> Terms:
    upset = (pack.highest - pack.lowest) * rules.low_beats_high
    is_fixed, shuffles = bool(rules.fixed_order), rules.order == "shuffle"
    return Terms(
        rules.own_card_last,
        is_fixed,
        shuffles,
        upset,
        int(rules.face_down) + 1,
        rules.short == "last-card",
    )


def new_tables(pack: Pack) -> Table:
    """For a game, a tortoise and a hare. A seat has room for a full hand and a full pile."""
    return np.zeros((3, HEADER + (2 << (2 * pack.size).bit_length())), np.int16)


@inline
def _slot(table: Table, seat: int, depth: int) -> np.uint64:
    return np.uint64(
        HEADER + ((2 * (table[np.uint64(TOP + seat)] + depth) + seat) & (len(table) - HEADER - 1))
    )


@inline
def size(table: Table, seat: int) -> int:
    return wide(table[np.uint64(SIZE + seat)])


@inline
def card(table: Table, seat: int, depth: int) -> int:
    return wide(table[_slot(table, seat, depth)])


@step
def load(table: Table, ranks: Ranks, split: int) -> None:
    table[TOP], table[TOP + 1], table[SIZE], table[SIZE + 1] = 0, 0, split, len(ranks) - split
    for index in range(len(ranks)):
        seat = wide(index >= split)
        table[_slot(table, seat, index - seat * split)] = ranks[index]


@step
def unload(table: Table, ranks: Ranks) -> None:
    """The left hand and then the right."""
    for index in range(len(ranks)):
        seat = wide(index >= size(table, 0))
        ranks[index] = card(table, seat, index - seat * size(table, 0))


@inline
def _collect(
    table: Table, winner: int, laid: tuple[int, int], terms: Terms, stream: Stream
) -> None:
    """Each player's cards go under the winner's hand as a block."""
    bottom = end = size(table, winner)
    first = winner ^ happens(stream, terms.own_card_last[winner])
    for seat in (first, 1 - first):
        for depth in range(laid[seat]):
            table[_slot(table, winner, end)] = card(table, seat, depth)
            end += 1
    if terms.shuffles and end - bottom > 2:  # two cards were as good as shuffled already
        for last in range(end - 1, bottom, -1):
            one, other = (
                _slot(table, winner, last),
                _slot(table, winner, bottom + below(stream, last - bottom + 1)),
            )
            table[one], table[other] = table[other], table[one]
    table[np.uint64(SIZE + winner)] = end
    for seat in range(2):
        table[TOP + seat] += laid[seat]  # wraps, and the ring's size divides 2**16
        table[SIZE + seat] -= laid[seat]


@inline
def play_move(table: Table, terms: Terms, stream: Stream) -> int:
    """Plays a move with its wars. Returns the game's result, or GOING_ON."""
    left = right = 1
    lead = card(table, 0, 0) - card(table, 1, 0)
    while lead == 0:
        has_left, has_right = size(table, 0) - left, size(table, 1) - right
        can_go_on = (
            has_left + has_right > 0
            if terms.last_card_stands
            else min(has_left, has_right) >= terms.war_cards
        )
        if not can_go_on:
            if has_left == has_right:
                return DRAW
            loser = wide(has_left > has_right)
            _collect(table, 1 - loser, (size(table, 0), size(table, 1)), terms, stream)
            return RIGHT_WINS - loser
        left, right = left + min(has_left, terms.war_cards), right + min(has_right, terms.war_cards)
        lead = card(table, 0, left - 1) - card(table, 1, right - 1)
    winner = wide((lead < 0) != (abs(lead) == terms.upset))
    if left + right == 2:  # nearly always; with constant counts this compiles without loops
        _collect(table, winner, (wide(1), wide(1)), terms, stream)
    else:
        _collect(table, winner, (left, right), terms, stream)
    return LEFT_WINS + winner if size(table, 1 - winner) == 0 else GOING_ON


@step
def play_on(table: Table, terms: Terms, stream: Stream, max_moves: int) -> tuple[int, int]:
    """Returns the result or GOING_ON, and the moves played."""
    result, moves = GOING_ON, 0
    while result == GOING_ON and moves < max_moves:
        result = play_move(table, terms, stream)
        moves += 1
    return result, moves


@step
def _advance(table: Table, context: tuple[Terms, Stream]) -> tuple[int, bool]:
    return 0, play_move(table, context[0], context[1]) != GOING_ON


@inline
def _same(one: Table, other: Table) -> bool:
    if size(one, 0) != size(other, 0):
        return False
    for seat in range(2):
        for depth in range(size(one, seat)):
            if card(one, seat, depth) != card(other, seat, depth):
                return False
    return True


_follow = detector("war", _advance, _same)


@step
def settle(tables: Table, ranks: Ranks, terms: Terms, stream: Stream, max_moves: int) -> Outcome:
    """The outcome of a deal. Under a fixed order, one that outlasts a cap is handed on to Floyd."""
    game, split = tables[0], (len(ranks) + 1) // 2
    load(game, ranks, split)
    cap = min(len(ranks) ** 2 // 2, max_moves) if terms.is_fixed else max_moves
    result, moves = play_on(game, terms, stream, cap)
    if result != GOING_ON:
        return Outcome(FINISHED, result, moves, 0)
    if not terms.is_fixed:
        return Outcome(UNDECIDED, GOING_ON, 0, 0)
    load(game, ranks, split)
    course = _follow(tables, (terms, stream), max_moves)
    if course.status == FINISHED:
        result, _ = play_on(game, terms, stream, course.steps)
    return Outcome(course.status, result, course.steps, course.period_steps)
