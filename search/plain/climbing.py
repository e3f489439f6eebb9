"""Hill-climbs from one deal by mutating it, and keeps the trail of the deals that it accepts."""

from typing import NamedTuple

import numpy as np

from ...engine.kernels.backward import Workspace
from ...engine.kernels.chance import RandomState, below, restart, shuffle
from ...engine.kernels.families import longest_before
from ...engine.kernels.floyd import FINISHED
from ...engine.kernels.forward import NOBODY, play_exactly, play_tricks
from ...engine.kernels.jit import Bytes, Integers, copy, inline, kernel
from ...engine.kernels.tokens import load

SWAP, MOVE, REWIND = range(3)
PATIENCE = 200  # mutations in a row that gain nothing, before a restart
REWIND_ONE_IN = 16
LONGEST_REWIND = 64  # tricks


class Trail(NamedTuple):
    """The deals that a climb accepted, from its start, and the mutation that gave each."""

    deals: Bytes
    mutations: Integers


@inline
def _swap_two_cards(stream: RandomState, deal: Bytes) -> None:
    one, other = below(stream, len(deal)), below(stream, len(deal))
    for _ in range(len(deal)):  # move on until the two cards differ
        if deal[one] != deal[other]:
            break
        other = (other + 1) % len(deal)
    deal[one], deal[other] = deal[other], deal[one]


@inline
def _move_a_card(stream: RandomState, deal: Bytes) -> None:
    source, target = below(stream, len(deal)), below(stream, len(deal))
    direction = 1 if source < target else -1
    for index in range(source, target, direction):
        deal[index], deal[index + direction] = deal[index + direction], deal[index]


@inline
def _rewind(stream: RandomState, work: Workspace, deals: Bytes, distance: Integers) -> None:
    """Plays `deals[0]` for a random number of tricks, at most LONGEST_REWIND, and replaces it by
    the deal that takes the most cards to reach the same position. `distance` is scratch memory."""
    load(work.tables[0], deals[0], deals.shape[1] // 2)
    winner, cards, _ = play_tricks(work.tables[0], 1 + below(stream, LONGEST_REWIND))
    if winner != NOBODY:
        cards -= play_tricks(work.tables[0], 1)[1]
    longest_before(work, cards, deals, distance)


@kernel
def climb(
    work: Workspace,
    trail: Trail,
    stream_name: tuple[int, int],
    limits: tuple[int, int],
    deal_first: bool,
) -> tuple[int, int, int, int, int]:
    """Mutates `trail.deals[0]` again and again, and adds to `trail` each deal that lasts longer.

    With `deal_first`, it shuffles that deal first. `stream_name` seeds the random numbers, and
    `limits` are the most games to play and the most tricks in each. It also stops after PATIENCE
    mutations in a row that gain nothing, when the trail is full, or at a game that does not finish,
    whose deal then ends the trail.

    Returns the games played, the trail's last row, and the status, cards and cycle hash of that
    row's game.
    """
    max_games, max_tricks = limits
    stream, distance = np.zeros(1, np.uint64), np.zeros(1, np.int64)
    restart(stream, stream_name[0], stream_name[1])
    if deal_first:
        shuffle(stream, trail.deals[0])
    half = trail.deals.shape[1] // 2
    best = play_exactly(work.tables, trail.deals[0], half, max_tricks)
    games, row, failures = 1, 0, 0
    while best.status == FINISHED and failures < PATIENCE and games < max_games:
        if row + 1 == len(trail.deals):
            break
        child = trail.deals[row + 1]
        copy(child, trail.deals[row])
        mutation = REWIND if below(stream, REWIND_ONE_IN) == 0 else below(stream, 2)
        if mutation == SWAP:
            _swap_two_cards(stream, child)
        elif mutation == MOVE:
            _move_a_card(stream, child)
        else:
            _rewind(stream, work, trail.deals[row + 1 : row + 2], distance)
        game = play_exactly(work.tables, child, half, max_tricks)
        games, failures = games + 1, failures + 1
        if game.status != FINISHED or game.cards > best.cards:
            best, row, failures = game, row + 1, 0
            trail.mutations[row] = mutation
    return games, row, best.status, best.cards, best.cycle_hash
