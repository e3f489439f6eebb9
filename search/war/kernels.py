"""Compiled loops that play many games of War, for hunts, censuses and the graph of all states.

A position is an array of `ranks`, of which the first `split` are the left hand. A `Player` holds
the deck, the rules and working memory. A *move* is one pile won. A game's *outcome* is a row of
numbers with the fields of `moves.Outcome`.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.arrangements import next_arrangement, number_of
from ...engine.kernels.chance import below, restart, shuffle
from ...engine.kernels.floyd import FINISHED
from ...engine.kernels.jit import Integers, as_int64, copy, inline, kernel
from . import moves
from .moves import OUTCOME_FIELDS, KernelRules, Ranks, Seats

Edges: TypeAlias = NDArray[np.int32]

PATIENCE = 200
UNREACHED = -1


class Player(NamedTuple):
    states: Seats
    rules: KernelRules
    pack: Ranks  # in order
    max_moves: int


@inline
def _play(player: Player, ranks: Ranks, stream: NDArray[np.uint64], row: Integers) -> None:
    split = (len(ranks) + 1) // 2
    outcome = moves.play_exactly(
        player.states, ranks, split, player.rules, stream, player.max_moves
    )
    for column in range(OUTCOME_FIELDS):
        row[column] = outcome[column]


@kernel
def play_position(player: Player, ranks: Ranks, split: int) -> moves.Outcome:
    stream = np.zeros(1, np.uint64)
    return moves.play_exactly(player.states, ranks, split, player.rules, stream, player.max_moves)


@kernel
def play_random(player: Player, seed: int, first: int, count: int) -> tuple[Ranks, Integers]:
    """Plays `count` random deals, numbered from `first`. Returns the deals and their outcomes.

    The deals are independent and uniform, and a game depends only on the seed and its number.
    """
    deals, outcomes = (
        np.empty((count, len(player.pack)), np.int16),
        np.empty((count, OUTCOME_FIELDS), np.int64),
    )
    stream = np.zeros(1, np.uint64)
    for row in range(count):
        restart(stream, seed, first + row)
        copy(deals[row], player.pack)
        shuffle(stream, deals[row])
        _play(player, deals[row], stream, outcomes[row])
    return deals, outcomes


@kernel
def climb(player: Player, seed: int, count: int) -> tuple[Ranks, Integers, Integers]:
    """Plays `count` deals in search of a long game. It starts from a random deal, and makes each
    later one by swapping two cards of the best since that start: the one with the longest game that
    ends. After PATIENCE tries without a longer game, it starts again.

    Returns every deal tried, its outcome, and the row of the deal that it was made from, or -1.
    """
    deals, outcomes = (
        np.empty((count, len(player.pack)), np.int16),
        np.empty((count, OUTCOME_FIELDS), np.int64),
    )
    parents, stream = np.empty(count, np.int64), np.zeros(1, np.uint64)
    restart(stream, seed, as_int64(0))
    best = improved_at = -1
    for row in range(count):
        deal = deals[row]
        if best < 0 or row - improved_at > PATIENCE:
            best = -1
            copy(deal, player.pack)
            shuffle(stream, deal)
        else:
            copy(deal, deals[best])
            one = below(stream, len(deal))
            other = (one + 1 + below(stream, len(deal) - 1)) % len(deal)
            deal[one], deal[other] = deal[other], deal[one]
        parents[row] = best
        _play(player, deal, stream, outcomes[row])
        status, _, length, _ = outcomes[row]
        if status == FINISHED and (best < 0 or length > outcomes[best, 2]):
            best = improved_at = row
    return deals, outcomes, parents


@kernel
def play_in_order(player: Player, ranks: Ranks, count: int) -> Integers:
    """Returns the outcomes of `count` deals in dictionary order, starting with the deal `ranks`,
    which it overwrites."""
    outcomes, stream = np.empty((count, OUTCOME_FIELDS), np.int64), np.zeros(1, np.uint64)
    for row in range(count):
        _play(player, ranks, stream, outcomes[row])
        next_arrangement(ranks)
    return outcomes


@kernel
def play_to_the_last_move(player: Player, ranks: Ranks, split: int) -> int:
    """Replaces `ranks` by the position before its game's last move. Returns the new `split`."""
    seats, stream = player.states[0], np.zeros(1, np.uint64)
    length = moves.play_exactly(
        player.states, ranks, split, player.rules, stream, player.max_moves
    ).moves
    moves.load(seats, ranks, split)
    moves.play_on(seats, player.rules, stream, length - 1)
    moves.unload(seats, ranks)
    return moves.size(seats, 0)


@kernel
def link_states(
    seats: Seats,
    orders: tuple[KernelRules, KernelRules],
    ranks: Ranks,
    first: int,
    draw: int,
    successors: Edges,
    winners: NDArray[np.uint8],
) -> None:
    """Writes each state's two `successors`, and who wins its next move, for a range of states.

    A state is a position. Number a * (n + 1) + s has the n cards in their a-th arrangement, in
    dictionary order, and s of them in the left hand. The range begins with arrangement number
    `first`, which is `ranks`.

    `orders` has the rules for each successor: the winner's own card goes under first, or last. A
    move that ends in a draw leads to the number `draw`. A state with an empty hand leads to itself.
    """
    splits, stream = len(ranks) + 1, np.zeros(1, np.uint64)
    after, counts = np.empty_like(ranks), np.zeros(ranks.max() + 1, np.int64)
    for row in range(len(successors)):
        split = row % splits
        for choice in range(2):
            successors[row, choice] = first * splits + row
            if 0 < split < len(ranks):
                moves.load(seats, ranks, split)
                is_draw = moves.play_on(seats, orders[choice], stream, as_int64(1))[0] == moves.DRAW
                moves.unload(seats, after)
                successors[row, choice] = (
                    draw if is_draw else number_of(after, counts) * splits + moves.size(seats, 0)
                )
                winners[row] = moves.size(seats, 0) < split
        if split == len(ranks):
            next_arrangement(ranks)


@kernel
def spread_back(successors: Edges, distances: NDArray[np.int32]) -> None:
    """Fills in `distances` with each state's fewest moves to a target. On entry, the targets have 0
    and all other states UNREACHED. A state that cannot get to a target stays UNREACHED."""
    waiting, level = np.empty(len(distances), np.int32), 0
    count = 0
    for state in range(len(distances)):
        waiting[count] = state
        count += distances[state] == UNREACHED
    while True:
        left = 0
        for state in waiting[:count]:
            if distances[successors[state, 0]] == level or distances[successors[state, 1]] == level:
                distances[state] = level + 1
            else:
                waiting[left] = state
                left += 1
        if left == count:
            return
        count, level = left, level + 1


@kernel
def in_degrees(successors: Edges) -> NDArray[np.int32]:
    """Counts each state's predecessors, leaving out the edge from a final state to itself."""
    degrees = np.zeros(len(successors), np.int32)
    for state in range(len(successors)):
        one, other = successors[state]
        degrees[one] += one != state
        degrees[other] += other != one
    return degrees
