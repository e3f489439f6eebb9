"""Compiled loops play many games of War: random deals, all deals, climbs, and the state graph."""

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
    outcome = moves.settle(player.states, ranks, split, player.rules, stream, player.max_moves)
    for column in range(OUTCOME_FIELDS):
        row[column] = outcome[column]


@kernel
def play_position(player: Player, ranks: Ranks, split: int) -> moves.Outcome:
    stream = np.zeros(1, np.uint64)
    return moves.settle(player.states, ranks, split, player.rules, stream, player.max_moves)


@kernel
def play_random(player: Player, seed: int, first: int, count: int) -> tuple[Ranks, Integers]:
    """Returns independent uniform deals and their outcomes. Game i depends only on seed and i."""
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
    """Hill-climbs by swapping two cards, with a random restart when patience runs out.

    Returns every deal tried, its outcome, and the row of its parent or -1.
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
    """Returns the outcomes of `count` deals in dictionary order, from `ranks` on."""
    outcomes, stream = np.empty((count, OUTCOME_FIELDS), np.int64), np.zeros(1, np.uint64)
    for row in range(count):
        _play(player, ranks, stream, outcomes[row])
        next_arrangement(ranks)
    return outcomes


@kernel
def play_to_the_last_move(player: Player, ranks: Ranks, split: int) -> int:
    """Replaces a position that ends by the hands before its last move. Returns the left one's
    size."""
    seats, stream = player.states[0], np.zeros(1, np.uint64)
    length = moves.settle(player.states, ranks, split, player.rules, stream, player.max_moves).moves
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
    """Fills in the states of the arrangements from `ranks` on, which is number `first`.

    State a * (n + 1) + s is arrangement a with s cards in the left hand. Its successors are those
    with the winner's own card first and last. A final state, and the draw, lead to themselves.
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
    """Turns UNREACHED into the fewest moves to a state at distance 0, where there is a way."""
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
