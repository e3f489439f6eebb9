"""Plays one game exactly, on any deck, to its end or its cycle.

The figures that a search reports come from here, and the reference confirms them later. A `Table`
holds a position as tokens: court cards, each with its *gap*, the number of plain cards above it
(see `tokens`). So a trick costs a step for each court card and none for the plain ones. A position
given as an array has its first `split` cards in the leader's hand.
"""

from typing import NamedTuple

import numpy as np

from .chance import scramble
from .floyd import FINISHED, INFINITE, detector
from .jit import Bytes, Integers, as_int64, inline, kernel, step
from .tokens import (
    NEXT,
    ONE_PLAIN,
    Slots,
    Table,
    add_plain,
    gap,
    get_hands,
    load,
    penalty,
    put_token,
    same_seats,
    seat,
    set_hands,
    size,
    token_at,
    unload,
)

NOBODY = 0
TABLES = 3  # what `play_exactly` needs: the game, a tortoise and a hare


class Outcome(NamedTuple):
    status: int
    winner: int
    cards: int  # for an infinite game, those of the lead-in
    tricks: int
    period_cards: int
    period_tricks: int
    cycle_hash: int  # equal for games that run into the same cycle


OUTCOME_FIELDS = len(Outcome._fields)


@inline
def _play_trick(
    table: Table, leader: Slots, other: Slots, other_paid: int
) -> tuple[Slots, Slots, int, int]:
    """Plays a trick. Returns the winner's hand, the loser's, the cards laid, and a payment.

    The payment is the number of plain cards that the loser laid from their top token. They are not
    yet taken off that token's gap, so pass the payment to the next trick as `other_paid`. If the
    game ends, the payment is 0 and the hands' tokens are unchanged.
    """
    # The opening: plain cards in turn, until somebody turns up a court card or has no card.
    led, answered = token_at(table, leader.top), token_at(table, other.top) - other_paid * ONE_PLAIN
    leader_opens = gap(led) <= gap(answered)
    opening = min(gap(led), gap(answered) + 1) * ONE_PLAIN  # the answerer's share of those cards
    last, payer = (leader, other) if leader_opens else (other, leader)
    first = (led if leader_opens else answered) + opening
    answer = (answered if leader_opens else led) - opening
    if last.top == last.bottom:
        return payer, last, gap(first), 0

    # The exchange: each answers a court card with the next one, until a gap pays the penalty.
    # The pile is written under both hands, as it is not yet known who will take it.
    last = Slots(last.top + NEXT, last.bottom)
    cards, due, pile = gap(first) + 1, penalty(first), NEXT
    while gap(answer) < due:
        if payer.top == payer.bottom:
            return last, payer, cards + gap(answer), 0
        put_token(table, last.bottom + pile, answer)
        put_token(table, payer.bottom + pile, answer)
        cards, due, pile = cards + gap(answer) + 1, penalty(answer), pile + NEXT
        last, payer = Slots(payer.top + NEXT, payer.bottom), last
        answer = token_at(table, payer.top)
    if payer.top == payer.bottom and gap(answer) == due:
        return last, payer, cards + due, 0

    paid = gap(token_at(table, payer.top)) - gap(answer) + due
    put_token(table, last.bottom, token_at(table, last.bottom) + first)
    put_token(table, last.bottom + pile, due * ONE_PLAIN)
    return Slots(last.top, last.bottom + pile), payer, cards + due, paid


@step
def play_on(table: Table, max_tricks: int, max_cards: int) -> tuple[int, int, int]:
    """Plays until the end or either limit. Returns the winner or NOBODY, the cards and the tricks.

    If the game ends, its last trick is counted, but the table is left as it was before that trick.
    """
    leader, other = get_hands(table)
    winner, cards, tricks, paid = NOBODY, 0, 0, 0
    while tricks < max_tricks and cards < max_cards:
        won, lost, laid, payment = _play_trick(table, leader, other, paid)
        cards, tricks = cards + laid, tricks + 1
        if payment == 0:
            winner = seat(won)
            break
        leader, other, paid = won, lost, payment
    add_plain(table, other.top, -paid)
    set_hands(table, leader, other)
    return winner, cards, tricks


@inline
def play_tricks(table: Table, tricks: int) -> tuple[int, int, int]:
    return play_on(table, as_int64(tricks), as_int64(2**62))


@step
def _fingerprint(table: Table) -> int:
    hashed = np.uint64(0)
    for hand in get_hands(table):
        hashed = scramble(hashed + np.uint64(hand.bottom - hand.top))
        for slot in range(hand.top, hand.bottom + 1, NEXT):
            hashed = scramble(hashed + np.uint64(token_at(table, slot)))
    return as_int64(hashed)


@step
def hash_of_cycle(table: Table, period_tricks: int) -> int:
    hashed = _fingerprint(table)
    for _ in range(period_tricks):
        play_tricks(table, 1)
        hashed = min(hashed, _fingerprint(table))
    return hashed


@step
def _advance(table: Table, _: None) -> tuple[int, bool]:
    winner, cards, _tricks = play_tricks(table, 1)
    return cards, winner != NOBODY


_follow = detector("tricks", _advance, same_seats)


@step
def play_exactly(tables: Table, cards: Bytes, split: int, max_tricks: int) -> Outcome:
    """Plays a position, and returns its outcome, which is undecided if `max_tricks` are too few.

    It leaves `tables[0]` at the position before the last trick, or at the entry to the cycle, or at
    the start if the game is undecided. Floyd's cycle detection plays each trick one and a half
    times, so the game is first played without it, up to a limit that few games reach.
    """
    game = tables[0]
    load(game, cards, split)
    winner, laid, tricks = play_tricks(game, min(max_tricks, len(cards) ** 2 // 4))
    if winner != NOBODY:
        return Outcome(FINISHED, winner, laid, tricks, 0, 0, 0)

    load(game, cards, split)
    course = _follow(tables, None, max_tricks)
    hashed = hash_of_cycle(game, course.period_steps) if course.status == INFINITE else 0
    if course.status == FINISHED:
        winner = play_tricks(game, course.steps)[0]
    status, tricks, laid, period_tricks, period_cards = course
    return Outcome(status, winner, laid, tricks, period_cards, period_tricks, hashed)


@inline
def write_outcome(row: Integers, outcome: Outcome) -> None:
    for column in range(OUTCOME_FIELDS):
        row[column] = outcome[column]


@kernel
def play_all(tables: Table, positions: Bytes, split: int, max_tricks: int) -> Integers:
    """Plays each row of `positions`, and returns a row of `Outcome` fields for each."""
    outcomes = np.empty((len(positions), OUTCOME_FIELDS), np.int64)
    for row in range(len(positions)):
        write_outcome(outcomes[row], play_exactly(tables, positions[row], split, max_tricks))
    return outcomes


@kernel
def play_all_with_endings(
    tables: Table, positions: Bytes, splits: Integers, max_tricks: int
) -> Integers:
    """Plays each row of `positions`, and returns a row of `Outcome` fields for each.

    It overwrites each position and split with the position before the game's last trick, or for an
    infinite game with one on its cycle.
    """
    outcomes = np.empty((len(positions), OUTCOME_FIELDS), np.int64)
    for row in range(len(positions)):
        write_outcome(outcomes[row], play_exactly(tables, positions[row], splits[row], max_tricks))
        unload(tables[0], positions[row])
        splits[row] = size(tables[0], get_hands(tables[0])[0])
    return outcomes
