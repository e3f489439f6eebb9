"""Turns layouts of pieces, and mutations of cycles, into positions, and finds their cycles."""

import numpy as np

from ...engine.kernels.backward import Workspace, explore
from ...engine.kernels.chance import Stream, below, restart
from ...engine.kernels.floyd import INFINITE
from ...engine.kernels.forward import play_tricks, settle
from ...engine.kernels.jit import Bytes, Integers, as_bool, as_int64, copy, inline, kernel, step
from ...engine.kernels.tokens import get_hands, load, size, unload
from .climbing import MAX_VISITS, move_a_card, swap_two_cards

PENALTIES = 5
MAX_TRICKS = 100_000


@inline
def _choices(card: int) -> int:
    return (card & 1) + (card >> 1 & 1) + (card >> 2 & 1) + (card >> 3 & 1) + (card >> 4 & 1)


@step
def _choose_ranks(stream: Stream, layout: Bytes, left: Integers, cards: Bytes) -> bool:
    """Gives each card one of its penalties, using up `left`. The cards with least choice go first,
    and as the sets nest (A; K or A; Q, K or A), that fails only if nothing would succeed."""
    for choices in range(1, 4):
        for index in range(len(layout)):
            if _choices(layout[index]) != choices:
                continue
            total = 0
            for penalty in range(PENALTIES):
                total += left[penalty] * (layout[index] >> penalty & 1)
            if total == 0:
                return False
            drawn, penalty = below(stream, total), -1
            while drawn >= 0:
                penalty += 1
                drawn -= left[penalty] * (layout[index] >> penalty & 1)
            cards[index] = penalty
            left[penalty] -= 1
    return True


@kernel
def fill_layouts(layouts: Bytes, deck: Bytes, seed: int) -> tuple[Bytes, Integers]:
    """A random position of `deck` for each layout that allows one, and those layouts' rows.

    In a layout, a card has bit p set if its penalty may be p.
    """
    positions, rows = np.empty_like(layouts), np.empty(len(layouts), np.int64)
    stream, left, count = np.zeros(1, np.uint64), np.zeros(PENALTIES, np.int64), 0
    restart(stream, seed, as_int64(0))
    for row in range(len(layouts)):
        left[:] = 0
        for card in deck:
            left[card] += 1
        rows[count] = row
        count += _choose_ranks(stream, layouts[row], left, positions[count])
    return positions[:count], rows[:count]


@kernel
def mutants(
    work: Workspace, cards: Bytes, split: int, count: int, seed: int
) -> tuple[Bytes, Integers]:
    """Goes round a cycle, mutating each position one to three times. Returns their splits too."""
    positions, splits = np.empty((count, len(cards)), np.uint8), np.empty(count, np.int64)
    table, stream = work.tables[0], np.zeros(1, np.uint64)
    restart(stream, seed, as_int64(0))
    load(table, cards, split)
    for row in range(count):
        play_tricks(table, 1)
        unload(table, positions[row])
        splits[row] = size(table, get_hands(table)[0])
        for _ in range(1 + below(stream, 3)):
            if below(stream, 2):
                swap_two_cards(stream, positions[row])
            else:
                move_a_card(stream, positions[row])
    return positions, splits


@kernel
def survey(work: Workspace, positions: Bytes, splits: Integers) -> Integers:
    """For each position that never ends, its cycle's mark and period; zeros for the others.

    The position and its split are replaced by one on the cycle.
    """
    cycles = np.zeros((len(positions), 2), np.int64)
    for row in range(len(positions)):
        game = settle(work.tables, positions[row], splits[row], as_int64(MAX_TRICKS))
        if game.status == INFINITE:
            cycles[row, 0], cycles[row, 1] = game.cycle_mark, game.period_cards
            unload(work.tables[0], positions[row])
            splits[row] = size(work.tables[0], get_hands(work.tables[0])[0])
    return cycles


@kernel
def rewind_cycles(work: Workspace, positions: Bytes, splits: Integers) -> tuple[Integers, Bytes]:
    """How many even deals reach the cycle that each position is on, and one of them."""
    counts, examples = np.empty(len(positions), np.int64), np.empty_like(positions)
    deals, distances = np.empty((2, positions.shape[1]), np.uint8), np.empty(2, np.int64)
    for row in range(len(positions)):
        load(work.tables[0], positions[row], splits[row])
        counts[row] = explore(
            work, as_bool(True), as_int64(0), as_int64(MAX_VISITS), deals, distances
        )
        copy(examples[row], deals[0])
    return counts, examples
