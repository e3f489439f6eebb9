"""Goes through every choice of ranks for a layout, and picks one position of each cycle."""

import numpy as np

from ...engine.kernels.backward import Workspace
from ...engine.kernels.forward import mark_of_cycle, play_tricks
from ...engine.kernels.jit import Bytes, Integers, as_int64, copy, inline, kernel, step
from ...engine.kernels.tokens import load, unload

_PENALTIES = 5


@step
def _choose(layout: Bytes, places: Integers, left: Integers, cards: Bytes, found: Bytes) -> int:
    """Counts the ways to use up `left` on those places, and writes those that there is room for."""
    count, depth = 0, 0
    while depth >= 0:
        if depth == len(places):
            if count < len(found):
                copy(found[count], cards)
            count, depth = count + 1, depth - 1
            continue
        place = places[depth]
        left[cards[place]] += cards[place] > 0
        penalty = cards[place] + 1
        while penalty < _PENALTIES and not (left[penalty] and layout[place] >> penalty & 1):
            penalty += 1
        if penalty < _PENALTIES:
            cards[place], left[penalty], depth = penalty, left[penalty] - 1, depth + 1
        else:
            cards[place], depth = 0, depth - 1
    return count


@kernel
def positions_of(layout: Bytes, deck: Bytes) -> Bytes:
    """Every position of a deck that a layout allows. See `layout_bits`."""
    left, places, courts = np.zeros(_PENALTIES, np.int64), np.empty(len(layout), np.int64), 0
    for card in deck:
        left[card] += 1
    for highest_first in range(_PENALTIES - 1, 0, -1):  # the cards with least choice go first
        for place in range(len(layout)):
            if layout[place] & -np.int64(layout[place]) == 1 << highest_first:
                places[courts], courts = place, courts + 1
    cards, found = np.zeros(len(layout), np.uint8), np.empty((0, len(layout)), np.uint8)
    if len(layout) == len(deck) == courts + left[0]:
        count = _choose(layout, places[:courts], left, cards, found)
        found = np.empty((count, len(layout)), np.uint8)
        _choose(layout, places[:courts], left, cards, found)
    return found


@inline
def _difference(one: Bytes, other: Bytes) -> int:
    """At the first card in which they differ."""
    for place in range(len(one)):
        if one[place] != other[place]:
            return as_int64(one[place]) - as_int64(other[place])
    return 0


@kernel
def cycles_of(work: Workspace, positions: Bytes, split: int, tricks: int) -> Integers:
    """For each position that is the least of its cycle: its mark, cards and tricks. Else zeros.

    The positions are of one layout, which returns after `tricks`, with its ranks perhaps permuted.
    """
    cycles, table = np.zeros((len(positions), 3), np.int64), work.tables[0]
    for row in range(len(positions)):
        load(table, positions[row], split)
        cards, rounds, difference = 0, 0, 1
        while difference > 0:
            cards, rounds = cards + play_tricks(table, tricks)[1], rounds + 1
            unload(table, work.scratch)
            difference = _difference(work.scratch, positions[row])
        if difference == 0:
            mark = mark_of_cycle(table, rounds * tricks)
            cycles[row, 0], cycles[row, 1], cycles[row, 2] = mark, cards, rounds * tricks
    return cycles
