"""Breeding one game at a time, for any deck on any CPU.

Unlike the other kernels it plays a tree in order and can stop at any game, so it also plays the
tree that the end of a batch cuts off, and it follows a survivor's descent from its root.
"""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.jit import Bytes, Integers, as_int64, copy, inline, kernel, step
from .breed_games import (
    CLOCK,
    CODE,
    EPOCHS_LEFT,
    FORKING_CARDS,
    FORKS,
    LEADER_BOTTOM,
    LEADER_COURTS,
    MAX_FORKS,
    MAX_GAP,
    OLD,
    ONE_PLAIN,
    ONE_STAGE,
    OTHER_BOTTOM,
    PATH,
    RANK,
    STAGE,
    TOKENS,
    YOUNG,
    Plan,
    Survived,
    courts_of,
    is_child_at,
    penalty_of,
    token_row,
)

_RING = 256  # tokens. While a game is played, each hand is a ring, and a third holds the pile.
_PILE = 2 * _RING
_DECIDED, _SURVIVED, _FORKED = range(3)
_NONE = -1


class _RingHand(NamedTuple):
    ring: int  # where it begins
    top: int
    courts: int
    bottom: int


class _Pile(NamedTuple):
    courts: int
    payment: int  # 0 if the payer runs out of court cards first
    first_old_seen: int  # its place, or _NONE


class _Stop(NamedTuple):
    reason: int
    tricks: int  # of a fork: played before the trick at which the child was born
    seen_row: int  # and the two tokens that were swapped
    partner_row: int


@inline
def _slot(hand: _RingHand, place: int) -> np.uint64:
    return np.uint64(hand.ring + ((hand.top + place) & (_RING - 1)))


@inline
def _load(game: Bytes, side: int, rings: Bytes) -> _RingHand:
    hand = _RingHand(side * _RING, 0, courts_of(game, side), as_int64(game[LEADER_BOTTOM + side]))
    for place in range(hand.courts):
        rings[_slot(hand, place)] = game[token_row(game, side, place)]
    return hand


@step
def _store(game: Bytes, leader: _RingHand, other: _RingHand, rings: Bytes) -> None:
    for side, hand in enumerate((leader, other)):
        for place in range(hand.courts):
            game[token_row(game, side, place)] = rings[_slot(hand, place)]
    game[LEADER_COURTS] = leader.courts
    game[LEADER_BOTTOM], game[OTHER_BOTTOM] = leader.bottom, other.bottom


@inline
def _grow_older(hand: _RingHand, rings: Bytes) -> None:
    for place in range(hand.courts):
        slot = _slot(hand, place)
        rings[slot] += ONE_STAGE * (0 < rings[slot] & STAGE < OLD)


@inline
def _lay(opener: _RingHand, answerer: _RingHand, opening: int, rings: Bytes, lower: int) -> _Pile:
    """Copies tokens to the pile, up to the first that is paid. Seen cards are young again there."""
    token, following = as_int64(rings[_slot(opener, 0)]), rings[_slot(answerer, 0)] - opening
    payer, last, courts, first_old_seen = answerer, opener, 0, _NONE
    while True:
        is_seen = (following >= lower * ONE_PLAIN) & (token & STAGE > 0)
        if is_seen & (token & STAGE == OLD) & (first_old_seen == _NONE):
            first_old_seen = courts
        rings[np.uint64(_PILE + courts)] = token & ~STAGE | YOUNG if is_seen else token
        courts, penalty = courts + 1, penalty_of(token, lower) * ONE_PLAIN
        if following >= penalty:
            return _Pile(courts, penalty, first_old_seen)
        payer, last, place = last, payer, (courts + 1) >> 1
        if place >= payer.courts:
            return _Pile(courts, 0, _NONE)
        token, following = following, as_int64(rings[_slot(payer, place)])


@inline
def _collect(winner: _RingHand, pile: _Pile, rings: Bytes) -> _RingHand:
    laid = (pile.courts + 1) >> 1
    for place in range(pile.courts):
        rings[_slot(winner, winner.courts + place)] = rings[np.uint64(_PILE + place)]
    return _RingHand(
        winner.ring, winner.top + laid, winner.courts - laid + pile.courts, pile.payment
    )


@step
def _swap(child: Bytes, seen_row: int) -> int:
    """Swaps that card with the first old one of the other rank. Returns its row, or _NONE."""
    for row in range(TOKENS, len(child)):
        if child[row] & CODE == (child[seen_row] & CODE) ^ RANK:
            child[row] ^= RANK
            child[seen_row] ^= OLD ^ YOUNG ^ RANK
            return row
    return _NONE


@step
def _play_to_a_fork(game: Bytes, child: Bytes, rings: Bytes, plan: Plan) -> _Stop:
    """Plays on until the game stops or forks. After a fork, it has played that trick too."""
    leader, other = _load(game, as_int64(0), rings), _load(game, as_int64(1), rings)
    tricks, seen_row, partner_row = 0, _NONE, _NONE
    while partner_row == _NONE:
        if game[CLOCK] >= plan.epoch:
            game[CLOCK] -= plan.epoch
            game[EPOCHS_LEFT] -= 1
            if game[EPOCHS_LEFT] == 0:
                _store(game, leader, other, rings)
                return _Stop(_SURVIVED, tricks, _NONE, _NONE)
            _grow_older(leader, rings)
            _grow_older(other, rings)

        leader_gap, other_gap = rings[_slot(leader, 0)] & ~CODE, rings[_slot(other, 0)] & ~CODE
        other_opens = leader_gap > other_gap
        opening = min(leader_gap, other_gap + ONE_PLAIN)  # the answerer's share of it
        opener, answerer = (other, leader) if other_opens else (leader, other)
        first = rings[_slot(opener, 0)] + opening
        if (first + max(leader.bottom, other.bottom)) // ONE_PLAIN > MAX_GAP:
            _store(game, leader, other, rings)
            return _Stop(_SURVIVED, tricks, _NONE, _NONE)
        pile = _lay(opener, answerer, opening, rings, plan.lower)
        if pile.payment == 0:
            return _Stop(_DECIDED, tricks, _NONE, _NONE)

        if 0 <= pile.first_old_seen < FORKING_CARDS and game[FORKS] < MAX_FORKS:
            copy(child, game[:TOKENS])
            _store(child, leader, other, rings)
            side = (pile.first_old_seen + other_opens) & 1
            seen_row = token_row(child, side, pile.first_old_seen >> 1)
            partner_row = _swap(child, seen_row)

        winner, loser = (opener, answerer) if pile.courts & 1 else (answerer, opener)
        lost = pile.courts >> 1
        rings[_PILE] += opening + winner.bottom
        rings[_slot(loser, lost)] -= pile.payment + opening * (lost == 0)
        leader = _collect(winner, pile, rings)
        other = _RingHand(loser.ring, loser.top + lost, loser.courts - lost, loser.bottom)
        game[CLOCK] += plan.pace
        tricks += 1

    _store(game, leader, other, rings)
    fork = as_int64(game[FORKS])
    child[PATH + fork // 8] |= 0x80 >> fork % 8
    child[EPOCHS_LEFT] = plan.epochs_to_survive
    child[FORKS] = game[FORKS] = fork + 1
    return _Stop(_FORKED, tricks - 1, seen_row, partner_row)


@kernel
def grow_in_order(
    stack: Bytes, height: int, plan: Plan, most_games: int, survivors: Survived
) -> tuple[int, int, int]:
    """Plays games off the top of a stack, which gets their children, until it is empty, or
    `most_games` are played, or `survivors` is full. It grows by MAX_FORKS + 1 rows at most.

    Returns the new height, and the counts of games and survivors.
    """
    rings, game = np.zeros(3 * _RING, np.uint8), np.empty(stack.shape[1], np.uint8)
    games = found = 0
    while height and games < most_games and found < len(survivors.games):
        height, games = height - 1, games + 1
        copy(game, stack[height])
        copy(survivors.births[found], game)  # kept if it survives
        reason = _FORKED
        while reason == _FORKED:
            reason = _play_to_a_fork(game, stack[height], rings, plan).reason
            height += reason == _FORKED
        if reason == _SURVIVED:
            copy(survivors.games[found], game)
            found += 1
    return height, games, found


@inline
def _card_number(game: Bytes, row: int) -> int:
    """Counted from 1, down the leader's hand and then down the other."""
    number = 0
    for side in range(2):
        for place in range(courts_of(game, side)):
            number += game[token_row(game, side, place)] // ONE_PLAIN + 1
            if token_row(game, side, place) == row:
                return as_int64(number)
        number += game[LEADER_BOTTOM + side] // ONE_PLAIN
    return number


@kernel
def follow(root: Bytes, descendant: Bytes, plan: Plan) -> Integers:
    """A row for each swap from a root to its descendant: the tricks played since the swap before,
    and the numbers of the two cards."""
    rings, game, child = np.zeros(3 * _RING, np.uint8), root.copy(), root.copy()
    swaps, count, tricks = np.empty((MAX_FORKS, 3), np.int64), 0, 0
    for fork in range(descendant[FORKS]):
        stop = _play_to_a_fork(game, child, rings, plan)
        tricks += stop.tricks
        if is_child_at(descendant, fork):
            seen, partner = (
                _card_number(child, stop.seen_row),
                _card_number(child, stop.partner_row),
            )
            swaps[count, 0], swaps[count, 1], swaps[count, 2] = tricks, seen, partner
            copy(game, child)
            count, tricks = count + 1, 0
        else:
            tricks += 1
    return swaps[:count]
