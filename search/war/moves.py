"""Plays War in compiled code. `Seats` holds both hands in one ring, the left in the even slots:

| left's top | right's top | left's size | right's size | ring ... |
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.chance import Stream, below, happens
from ...engine.kernels.floyd import FINISHED, UNDECIDED, detector
from ...engine.kernels.jit import as_int64, inline, step
from ...engine.war.rules import PILES, Pack, Rules

Seats: TypeAlias = NDArray[np.int16]
Ranks: TypeAlias = NDArray[np.int16]

TOP, SIZE, HEADER = 0, 2, 4
GOING_ON, LEFT_WINS, RIGHT_WINS, DRAW = range(4)
BLOCKS, LATEST_FIRST, DECIDERS_FIRST = range(len(PILES))


class KernelRules(NamedTuple):
    own_card_last: tuple[float, float]
    is_fixed: bool
    shuffles: bool
    upset: int  # the difference of ranks at which the lower card wins; 0 for none
    war_cards: int  # the cards that each player lays in a war, face down and face up
    last_card_stands: bool
    short_is_draw: bool
    one_high: bool
    sorts: bool
    wars_shrink: bool  # to the cards that the shorter hand has left
    pile: int


class Outcome(NamedTuple):
    status: int
    result: int  # LEFT_WINS, RIGHT_WINS or DRAW
    moves: int  # of an endless game: its lead-in
    period: int


OUTCOME_FIELDS = len(Outcome._fields)


def kernel_rules(rules: Rules, pack: Pack) -> KernelRules:
    upset = pack.highest - pack.lowest if rules.low_beats_high else 0
    is_fixed, shuffles = bool(rules.fixed_order), rules.order == "shuffle"
    return KernelRules(
        rules.own_card_last,
        is_fixed,
        shuffles,
        upset,
        int(rules.face_down) + 1,
        rules.short == "last-card",
        rules.short == "draw",
        bool(rules.one_high),
        rules.order == "high",
        rules.short == "reduce",
        PILES.index(rules.pile),
    )


def new_states(pack: Pack) -> Seats:
    """Allocates seats for a game, a tortoise and a hare, with room for a full hand and pile."""
    return np.zeros((3, HEADER + (2 << (2 * pack.size).bit_length())), np.int16)


@inline
def _slot(seats: Seats, seat: int, depth: int) -> np.uint64:
    return np.uint64(
        HEADER + ((2 * (seats[np.uint64(TOP + seat)] + depth) + seat) & (len(seats) - HEADER - 1))
    )


@inline
def size(seats: Seats, seat: int) -> int:
    return as_int64(seats[np.uint64(SIZE + seat)])


@inline
def card(seats: Seats, seat: int, depth: int) -> int:
    return as_int64(seats[_slot(seats, seat, depth)])


@step
def load(seats: Seats, ranks: Ranks, split: int) -> None:
    seats[TOP], seats[TOP + 1], seats[SIZE], seats[SIZE + 1] = 0, 0, split, len(ranks) - split
    for index in range(len(ranks)):
        seat = as_int64(index >= split)
        seats[_slot(seats, seat, index - seat * split)] = ranks[index]


@step
def unload(seats: Seats, ranks: Ranks) -> None:
    """Writes the left hand and then the right into `ranks`."""
    for index in range(len(ranks)):
        seat = as_int64(index >= size(seats, 0))
        ranks[index] = card(seats, seat, index - seat * size(seats, 0))


@inline
def _put_under(seats: Seats, winner: int, end: int, seat: int, depths: tuple[int, int]) -> int:
    """Copies a stretch of a seat's cards to the end of the winner's. Returns the new end."""
    for depth in range(depths[0], depths[1]):
        seats[_slot(seats, winner, end)] = card(seats, seat, depth)
        end += 1
    return end


@step
def _gather_wars(
    seats: Seats, winner: int, first: int, laid: tuple[int, int], rules: KernelRules
) -> None:
    """Puts a pile under the winner's hand in one of the ways that are not blocks."""
    end, most, war = size(seats, winner), max(laid[0], laid[1]), rules.war_cards
    if rules.pile == LATEST_FIRST:
        for stop in range(1 + (most + war - 2) // war * war, 0, -war):
            for seat in (first, 1 - first):
                end = _put_under(
                    seats, winner, end, seat, (max(stop - war, 0), min(stop, laid[seat]))
                )
    else:
        for seat in (first, 1 - first):
            end = _put_under(seats, winner, end, seat, (laid[seat] - 1, laid[seat]))
        for depth in range(most):
            for seat in range(2):
                end = _put_under(seats, winner, end, seat, (depth, min(depth + 1, laid[seat] - 1)))


@step
def _sort(seats: Seats, winner: int, bottom: int, end: int, one_high: bool) -> None:
    """Sorts a stretch of a hand by insertion, the highest card first."""
    for last in range(bottom + 1, end):
        for place in range(last, bottom, -1):
            upper, lower = _slot(seats, winner, place - 1), _slot(seats, winner, place)
            if (seats[upper] > seats[lower]) != one_high:
                break
            seats[upper], seats[lower] = seats[lower], seats[upper]


@inline
def _collect(
    seats: Seats, winner: int, laid: tuple[int, int], rules: KernelRules, stream: Stream
) -> None:
    """Puts the laid cards under the winner's hand."""
    bottom = size(seats, winner)
    end, first = bottom + laid[0] + laid[1], winner ^ happens(stream, rules.own_card_last[winner])
    if end - bottom == 2 or rules.pile == BLOCKS:
        middle = _put_under(seats, winner, bottom, first, (as_int64(0), laid[first]))
        _put_under(seats, winner, middle, 1 - first, (as_int64(0), laid[1 - first]))
    else:
        _gather_wars(seats, winner, first, laid, rules)
    if rules.sorts:
        _sort(seats, winner, bottom, end, rules.one_high)
    if rules.shuffles and end - bottom > 2:  # two cards were as good as shuffled already
        for last in range(end - 1, bottom, -1):
            one, other = (
                _slot(seats, winner, last),
                _slot(seats, winner, bottom + below(stream, last - bottom + 1)),
            )
            seats[one], seats[other] = seats[other], seats[one]
    seats[np.uint64(SIZE + winner)] = end
    for seat in range(2):
        seats[TOP + seat] += laid[seat]  # wraps, and the ring's size divides 2**16
        seats[SIZE + seat] -= laid[seat]


@inline
def play_move(seats: Seats, rules: KernelRules, stream: Stream) -> int:
    """Plays a move with its wars. Returns the game's result, or GOING_ON."""
    left = right = 1
    lead = card(seats, 0, 0) - card(seats, 1, 0)
    while lead == 0:
        has_left, has_right = size(seats, 0) - left, size(seats, 1) - right
        fewest = min(has_left, has_right)
        needed = max(min(rules.war_cards, fewest), 1) if rules.wars_shrink else rules.war_cards
        can_go_on = has_left + has_right > 0 if rules.last_card_stands else fewest >= needed
        if not can_go_on:
            if has_left == has_right or rules.short_is_draw:
                return DRAW
            loser = as_int64(has_left > has_right)
            _collect(seats, 1 - loser, (size(seats, 0), size(seats, 1)), rules, stream)
            return RIGHT_WINS - loser
        left, right = left + min(has_left, needed), right + min(has_right, needed)
        lead = card(seats, 0, left - 1) - card(seats, 1, right - 1)
    winner = as_int64(((lead < 0) != rules.one_high) != (abs(lead) == rules.upset))
    if left + right == 2:  # nearly always; with constant counts this compiles without loops
        _collect(seats, winner, (as_int64(1), as_int64(1)), rules, stream)
    else:
        _collect(seats, winner, (left, right), rules, stream)
    return LEFT_WINS + winner if size(seats, 1 - winner) == 0 else GOING_ON


@step
def play_on(seats: Seats, rules: KernelRules, stream: Stream, max_moves: int) -> tuple[int, int]:
    """Returns the result or GOING_ON, and the moves played."""
    result, moves = GOING_ON, 0
    while result == GOING_ON and moves < max_moves:
        result = play_move(seats, rules, stream)
        moves += 1
    return result, moves


@step
def _advance(seats: Seats, context: tuple[KernelRules, Stream]) -> tuple[int, bool]:
    return 0, play_move(seats, context[0], context[1]) != GOING_ON


@inline
def _same(one: Seats, other: Seats) -> bool:
    if size(one, 0) != size(other, 0):
        return False
    for seat in range(2):
        for depth in range(size(one, seat)):
            if card(one, seat, depth) != card(other, seat, depth):
                return False
    return True


_follow = detector("war", _advance, _same)


@step
def settle(
    states: Seats, ranks: Ranks, split: int, rules: KernelRules, stream: Stream, max_moves: int
) -> Outcome:
    """Plays a position out, whose left hand is the first `split` cards. Under a fixed order, one
    that outlasts a cap goes to Floyd's detection."""
    game = states[0]
    load(game, ranks, split)
    cap = min(len(ranks) ** 2 // 2, max_moves) if rules.is_fixed else max_moves
    result, moves = play_on(game, rules, stream, cap)
    if result != GOING_ON:
        return Outcome(FINISHED, result, moves, 0)
    if not rules.is_fixed:
        return Outcome(UNDECIDED, GOING_ON, 0, 0)
    load(game, ranks, split)
    course = _follow(states, (rules, stream), max_moves)
    if course.status == FINISHED:
        result, _ = play_on(game, rules, stream, course.steps)
    return Outcome(course.status, result, course.steps, course.period_steps)
