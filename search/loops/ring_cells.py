"""Stores the cards that `ring` guesses, and logs changes on a *trail* so they can be undone.

A *tape* is a row of *cells*, with the cards that one player lays in one go through the hands. A
cell is UNKNOWN, PLAIN, or the number of a court card. A court card has a set of ranks, with bit p
set if it may demand p cards. Numbers that turn out to be one card are merged, by union-find.

    memory   | tape 0 | tape 1 | tape 2 | tape 3 | merged into | ranks |     256 bytes each

A tape's cell 0 is at _ORIGIN, since the search may write before it. With a deck of up to 64 cards
and offsets (see `ring_setup.Start`) of up to 40, every cell lies on its tape.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.jit import Bytes, as_int64, inline
from .rank_counts import counts_of

PLAIN, UNKNOWN = 0, 255
MAX_HEADS = 2

_TAPE, _ORIGIN = 256, 64
_MERGED_INTO = 2 * MAX_HEADS * _TAPE
_RANKS = _MERGED_INTO + _TAPE


class Cells(NamedTuple):
    memory: Bytes
    trail: NDArray[np.int32]  # the count of changes, then each change's address and old byte


def new_cells() -> Cells:
    return Cells(np.full(_RANKS + _TAPE, UNKNOWN, np.uint8), np.zeros(1 << 13, np.int32))


@inline
def address(tape: int, index: int) -> int:
    return tape * _TAPE + _ORIGIN + index


@inline
def get(cells: Cells, at: int) -> int:
    return as_int64(cells.memory[np.uint64(at)])


@inline
def put(cells: Cells, at: int, value: int) -> None:
    cells.trail[0] += 1
    cells.trail[np.uint64(cells.trail[0])] = at << 8 | get(cells, at)
    cells.memory[np.uint64(at)] = value


@inline
def undo(cells: Cells, height: int) -> None:
    for entry in range(cells.trail[0], height, -1):
        change = cells.trail[np.uint64(entry)]
        cells.memory[np.uint64(change >> 8)] = change & 0xFF
    cells.trail[0] = height


@inline
def new_court(cells: Cells, number: int, ranks: int) -> int:
    cells.memory[np.uint64(_MERGED_INTO + number)] = number
    cells.memory[np.uint64(_RANKS + number)] = ranks
    return number


@inline
def root(cells: Cells, court: int) -> int:
    """Returns the number that stands for this court card and all that were merged with it."""
    while get(cells, _MERGED_INTO + court) != court:
        court = get(cells, _MERGED_INTO + court)
    return court


@inline
def ranks_of(cells: Cells, card: int) -> int:
    return 1 if card == PLAIN else get(cells, _RANKS + root(cells, card))


@inline
def set_ranks(cells: Cells, court: int, ranks: int) -> None:
    put(cells, _RANKS + root(cells, court), ranks)


@inline
def merge(cells: Cells, one: int, other: int) -> bool:
    """Records that two known cards are the same card. Returns False if they cannot be."""
    if one == PLAIN or other == PLAIN:
        return one == other
    one, other = root(cells, one), root(cells, other)
    ranks = ranks_of(cells, one) & ranks_of(cells, other)
    if one != other and ranks:
        put(cells, _MERGED_INTO + other, one)
        put(cells, _RANKS + one, ranks)
    return ranks != 0


@inline
def counted(cells: Cells, tape: int, cards: int) -> int:
    """Counts the known cards among a tape's first `cards`, by the ranks that each may have.

    The counts are packed into one word, as `rank_counts.fit_in` takes them.
    """
    counts = 0
    for index in range(cards):
        card = get(cells, address(tape, index))
        if card != UNKNOWN:
            counts += counts_of(ranks_of(cells, card))
    return counts
