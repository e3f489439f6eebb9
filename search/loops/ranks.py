"""Does the last step of building cycles: chooses a rank for each card of a pattern, and measures
the cycles that the resulting positions are on.

A *pattern* is a position in which a card may have any of several ranks. Here it has a byte for each
card, with bit p set if the card's *penalty* may be p: 0 if plain, and 1 to 4 for jack to ace. Decks
and positions are arrays of penalties, and a *split* is the size of the first hand.
"""

import numpy as np

from ...engine.kernels.backward import Workspace, explore
from ...engine.kernels.chance import below, restart
from ...engine.kernels.families import MAX_VISITS
from ...engine.kernels.forward import hash_of_cycle, play_tricks
from ...engine.kernels.jit import Bytes, Integers, as_bool, as_int64, copy, inline, kernel, step
from ...engine.kernels.tokens import load, unload

_PENALTIES = 5


@step
def _choose(pattern: Bytes, places: Integers, left: Integers, cards: Bytes, found: Bytes) -> int:
    """Counts the ways to fill `places` of a pattern from `left`, a count of cards by penalty.

    The resulting positions are written to `found`, as far as it has room.
    """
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
        while penalty < _PENALTIES and not (left[penalty] and pattern[place] >> penalty & 1):
            penalty += 1
        if penalty < _PENALTIES:
            cards[place], left[penalty], depth = penalty, left[penalty] - 1, depth + 1
        else:
            cards[place], depth = 0, depth - 1
    return count


@step
def _list_places(pattern: Bytes, deck: Bytes, places: Integers, left: Integers) -> int:
    """Writes the places of the pattern's court cards to `places`, and returns how many there are.

    Places whose lowest allowed rank is highest come first, as they have the least choice. The
    deck's count of each penalty is added to `left`.
    """
    courts = 0
    for card in deck:
        left[card] += 1
    for lowest_rank in range(_PENALTIES - 1, 0, -1):
        for place in range(len(pattern)):
            if pattern[place] & -np.int64(pattern[place]) == 1 << lowest_rank:
                places[courts], courts = place, courts + 1
    return courts


@kernel
def positions_of(pattern: Bytes, deck: Bytes) -> Bytes:
    """Returns every position that fits a pattern and uses exactly the cards of `deck`."""
    left, places = np.zeros(_PENALTIES, np.int64), np.empty(len(pattern), np.int64)
    courts = _list_places(pattern, deck, places, left)
    cards, found = np.zeros(len(pattern), np.uint8), np.empty((0, len(pattern)), np.uint8)
    if len(pattern) == len(deck) == courts + left[0]:
        count = _choose(pattern, places[:courts], left, cards, found)
        found = np.empty((count, len(pattern)), np.uint8)
        _choose(pattern, places[:courts], left, cards, found)
    return found


@kernel
def random_positions_of(pattern: Bytes, deck: Bytes, seed: int, count: int) -> Bytes:
    """Tries `count` times to fill a pattern at random with the cards of `deck`. Returns the
    positions of the tries that succeed, some perhaps twice."""
    held, places = np.zeros(_PENALTIES, np.int64), np.empty(len(pattern), np.int64)
    courts = _list_places(pattern, deck, places, held)
    found, stream, row = np.zeros((count, len(pattern)), np.uint8), np.zeros(1, np.uint64), 0
    restart(stream, seed, as_int64(0))
    for _ in range(count if len(pattern) == len(deck) == courts + held[0] else 0):
        left, placed = held.copy(), 0
        for place in places[:courts]:
            choices = 0
            for penalty in range(1, _PENALTIES):
                choices += left[penalty] * (pattern[place] >> penalty & 1)
            if choices == 0:
                break
            drawn, penalty = below(stream, choices), 0
            while drawn >= 0:
                penalty += 1
                drawn -= left[penalty] * (pattern[place] >> penalty & 1)
            found[row, place], left[penalty], placed = penalty, left[penalty] - 1, placed + 1
        row += placed == courts
    return found[:row]


@inline
def _difference(one: Bytes, other: Bytes) -> int:
    """Returns the difference of the first cards that differ, or 0 if none do."""
    for place in range(len(one)):
        if one[place] != other[place]:
            return as_int64(one[place]) - as_int64(other[place])
    return 0


@kernel
def cycles_of(
    work: Workspace, positions: Bytes, split: int, tricks: int, least_only: bool
) -> Integers:
    """Returns the hash of each position's cycle, and its period in cards and in tricks.

    All the positions have one pattern, which recurs every `tricks` tricks, perhaps with its ranks
    permuted. With `least_only`, a position gets zeros if one of those recurrences sorts before it,
    so that each cycle is reported once.
    """
    cycles, table = np.zeros((len(positions), 3), np.int64), work.tables[0]
    for row in range(len(positions)):
        load(table, positions[row], split)
        cards, rounds, difference = 0, 0, 1
        while difference > 0 or (difference < 0 and not least_only):
            cards, rounds = cards + play_tricks(table, tricks)[1], rounds + 1
            unload(table, work.scratch)
            difference = _difference(work.scratch, positions[row])
        if difference == 0:
            cycle_hash = hash_of_cycle(table, rounds * tricks)
            cycles[row, 0], cycles[row, 1], cycles[row, 2] = cycle_hash, cards, rounds * tricks
    return cycles


@kernel
def rewind_cycles(work: Workspace, positions: Bytes, splits: Integers) -> tuple[Integers, Bytes]:
    """Returns how many deals of equal hands reach each position's cycle, and one such deal each.

    A count is negative if the backward search gave up. Use a deal only if its count is above 0.
    """
    counts, examples = np.empty(len(positions), np.int64), np.empty_like(positions)
    deals, distances = np.empty((2, positions.shape[1]), np.uint8), np.empty(2, np.int64)
    for row in range(len(positions)):
        load(work.tables[0], positions[row], splits[row])
        counts[row] = explore(
            work, as_bool(True), as_int64(0), as_int64(MAX_VISITS), deals, distances
        )
        copy(examples[row], deals[0])
    return counts, examples
