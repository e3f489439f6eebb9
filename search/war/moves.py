"""Plays War in compiled code. A *move* is one pile won, with any *wars* (cards laid after a tie).

A `Seats` is an array that holds one position. Seat 0 is the left player, and seat 1 the right.
After a header comes a ring buffer, with the left hand in its even slots and the right hand in its
odd ones. The header says where in the ring each hand's top card is, and how many cards the hand
has:

    | left's top | right's top | left's size | right's size | ring ... |

A card's *depth* is its place in its hand, where the top card has 0.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.chance import RandomState, below, happens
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
    wars_shrink: bool  # whether a war takes fewer cards when a hand is too short for it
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
    """Allocates three `Seats`: one for a game, and two for detecting its cycle. Each has room for a
    full hand and pile."""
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
    """Copies the cards of player `seat` in the range `depths` into the winner's hand, from depth
    `end` on. Returns the depth after the last of them."""
    for depth in range(depths[0], depths[1]):
        seats[_slot(seats, winner, end)] = card(seats, seat, depth)
        end += 1
    return end


@step
def _gather_wars(
    seats: Seats, winner: int, first: int, laid: tuple[int, int], rules: KernelRules
) -> None:
    """Puts the pile of a move with wars under the winner's hand. `laid` counts each player's cards.

    If `rules.pile` is LATEST_FIRST, the cards go under war by war, from the last war back to the
    first tie. If it is DECIDERS_FIRST, the two cards that decided the move go first, and then the
    others as they were laid. Within a war, or of those two cards, player `first`'s go first. The
    caller handles BLOCKS.
    """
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
    """Sorts the winner's cards from depth `bottom` to just before `end`, the strongest first. With
    `one_high`, a smaller number is stronger."""
    for last in range(bottom + 1, end):
        for place in range(last, bottom, -1):
            upper, lower = _slot(seats, winner, place - 1), _slot(seats, winner, place)
            if (seats[upper] > seats[lower]) != one_high:
                break
            seats[upper], seats[lower] = seats[lower], seats[upper]


@inline
def _collect(
    seats: Seats, winner: int, laid: tuple[int, int], rules: KernelRules, stream: RandomState
) -> None:
    """Moves the laid cards from the tops of both hands to under the winner's, in the order that
    `rules` asks for. `laid` counts each player's cards."""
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
def play_move(seats: Seats, rules: KernelRules, stream: RandomState) -> int:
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
def play_on(
    seats: Seats, rules: KernelRules, stream: RandomState, max_moves: int
) -> tuple[int, int]:
    """Plays until the game ends, or for `max_moves` moves. Returns (result, moves played).

    The result is LEFT_WINS, RIGHT_WINS or DRAW, or GOING_ON if the game has not ended.
    """
    result, moves = GOING_ON, 0
    while result == GOING_ON and moves < max_moves:
        result = play_move(seats, rules, stream)
        moves += 1
    return result, moves


@step
def _advance(seats: Seats, context: tuple[KernelRules, RandomState]) -> tuple[int, bool]:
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
def play_exactly(
    states: Seats, ranks: Ranks, split: int, rules: KernelRules, stream: RandomState, max_moves: int
) -> Outcome:
    """Plays a position to its end or its cycle. The left hand is the first `split` of `ranks`, and
    `states` is working memory from `new_states`.

    It looks for a cycle, by Floyd's method, only in a long game whose rules leave nothing to
    chance. The status is UNDECIDED if it finds neither an end nor a cycle within the limit
    `max_moves`.
    """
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
