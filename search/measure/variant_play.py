"""Plays games under any variant of the rules in compiled code, a card at a time.

A game's state, called a table, is one array. Each player, or seat, keeps their hand in a ring
buffer. A seat's top is the index of its top card in that ring, and its size is the cards it holds:

| leader | each seat's top | each seat's size | each seat's ring ... | pile ... | a ring's size |
"""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.floyd import FINISHED, State, detector
from ...engine.kernels.forward import OUTCOME_FIELDS
from ...engine.kernels.jit import Bytes, Integers, as_int64, inline, kernel, step
from ...engine.rules import MAX_PLAYERS, Rules

LEADER, TOP, SIZE, RINGS = 0, 1, 1 + MAX_PLAYERS, 1 + 2 * MAX_PLAYERS
_NOBODY = -1


class _KernelRules(NamedTuple):
    players: int
    empty_loses: bool
    penalties: tuple[int, ...]  # indexed by card, with the plain card at 0
    ring: int  # slots, a power of two


@inline
def _slot(seat: int, place: int, ring: int) -> np.uint64:
    return np.uint64(RINGS + seat * ring + (place & (ring - 1)))


@inline
def _size(table: State, seat: int) -> int:
    return as_int64(table[np.uint64(SIZE + seat)])


@inline
def _seats_with_cards(table: State, players: int) -> int:
    """Returns a bit mask of the seats that still hold cards."""
    seats = 0
    for seat in range(players):
        seats |= as_int64(_size(table, seat) > 0) << seat
    return seats


@inline
def _is_one(seats: int) -> bool:
    return seats & (seats - 1) == 0


@inline
def _next_of(seats: int, seat: int, players: int) -> int:
    while True:
        seat = 0 if seat + 1 == players else seat + 1
        if seats >> seat & 1:
            return seat


@inline
def _draw(table: State, seat: int, ring: int) -> int:
    top = as_int64(table[np.uint64(TOP + seat)])
    table[np.uint64(TOP + seat)] = (top + 1) & (ring - 1)
    table[np.uint64(SIZE + seat)] -= 1
    return as_int64(table[_slot(seat, top, ring)])


@step
def _play_trick(table: State, rules: _KernelRules) -> tuple[int, bool]:
    """Plays one trick. Returns the number of cards laid, and whether the game is over."""
    players, ring = rules.players, rules.ring
    pile, seats = RINGS + players * ring, _seats_with_cards(table, players)
    seat, winner, due, laid = as_int64(table[LEADER]), _NOBODY, 0, 0
    while True:
        is_out, demand = _size(table, seat) == 0, 0
        if not is_out:
            card = _draw(table, seat, ring)
            table[np.uint64(pile + laid)] = card
            laid += 1
            is_out, demand = rules.empty_loses and _size(table, seat) == 0, rules.penalties[card]
        if is_out:
            seats &= ~(1 << seat)
            if due:
                break
            if _is_one(seats):
                winner = _next_of(seats, seat, players)
                break
        elif demand:
            winner, due = seat, demand
        elif due == 1:
            break
        elif due:
            due -= 1
            continue
        seat = _next_of(seats, seat, players)

    bottom = as_int64(table[np.uint64(TOP + winner)]) + _size(table, winner)
    for index in range(laid):
        table[_slot(winner, bottom + index, ring)] = table[np.uint64(pile + index)]
    table[np.uint64(SIZE + winner)] += laid
    table[LEADER] = winner
    return laid, _is_one(_seats_with_cards(table, players))


@step
def _same(one: State, other: State) -> bool:
    if one[LEADER] != other[LEADER]:
        return False
    ring = as_int64(one[-1])
    for seat in range(MAX_PLAYERS):
        if _size(one, seat) != _size(other, seat):
            return False
        for depth in range(_size(one, seat)):
            here, there = one[TOP + seat] + depth, other[TOP + seat] + depth
            if one[_slot(seat, here, ring)] != other[_slot(seat, there, ring)]:
                return False
    return True


_follow = detector("variant", _play_trick, _same)


@step
def _load(table: State, cards: Bytes, sizes: Integers, ring: int) -> None:
    table[LEADER], table[-1], dealt = 0, ring, 0
    for seat in range(len(sizes)):
        table[TOP + seat], table[SIZE + seat] = 0, sizes[seat]
        for depth in range(sizes[seat]):
            table[_slot(seat, depth, ring)] = cards[dealt + depth]
        dealt += sizes[seat]


@step
def _play_on(table: State, rules: _KernelRules, most_tricks: int, outcome: Integers) -> bool:
    """Plays up to `most_tricks` tricks. Returns whether the game ended, and if so fills in
    `outcome` with its status, winner, cards and tricks."""
    cards = 0
    for tricks in range(1, most_tricks + 1):
        laid, is_over = _play_trick(table, rules)
        cards += laid
        if is_over:
            outcome[0], outcome[1], outcome[2], outcome[3] = (
                FINISHED,
                table[LEADER] + 1,
                cards,
                tricks,
            )
            return True
    return False


@kernel
def _play_all(deals: Bytes, sizes: Integers, rules: _KernelRules, max_tricks: int) -> Integers:
    outcomes = np.zeros((len(deals), OUTCOME_FIELDS), np.int64)
    tables = np.zeros((3, RINGS + (rules.players + 1) * rules.ring + 1), np.int16)
    cap = min(deals.shape[1] ** 2 // 4, max_tricks)  # only longer games need cycle detection
    for row in range(len(deals)):
        game, outcome = tables[0], outcomes[row]
        _load(game, deals[row], sizes, rules.ring)
        if _play_on(game, rules, cap, outcome):
            continue
        _load(game, deals[row], sizes, rules.ring)
        course = _follow(tables, rules, max_tricks)
        if course.status == FINISHED:
            _play_on(game, rules, course.steps, outcome)
        else:
            outcome[0], outcome[2], outcome[3] = course.status, course.cards, course.steps
            outcome[4], outcome[5] = course.period_cards, course.period_steps
    return outcomes


def play_all_under(rules: Rules, deals: Bytes, sizes: list[int], max_tricks: int) -> Integers:
    """Plays each row of `deals` under `rules`, and returns a row of `forward.Outcome`'s fields for
    each. A row holds the hands in turn, of `sizes` cards each, and the first hand leads."""
    ring = 1 << (deals.shape[1] - 1).bit_length()
    its = _KernelRules(rules.players, rules.empty_loses, (0, *rules.penalties), ring)
    return _play_all(deals, np.array(sizes, np.int64), its, max_tricks)
