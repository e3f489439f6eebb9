"""Breeds islands on the CPU, one in each element of a vector.

`vector_code` plays a *round*, a few steps of every game, and then packs each game into a 16-byte
*row* (see `layout`). The kernel here moves rows between each island's 32 lanes and its stack, and
gives new roots to an island that has no game left. It collects the *leavers*: games that leave
their island, as survivors or because they are too large for it. A *candidate* is a leaver that is
long enough to rewind.
"""

from collections.abc import Iterator
from typing import NamedTuple, TypeAlias

import numpy as np
from numba.cpython.unsafe.numbers import trailing_zeros
from numpy.typing import NDArray

from ...engine import vectors
from ...engine.kernels.blocks import aligned_zeros
from ...engine.kernels.jit import Integers, as_int64, inline, kernel, step
from ...engine.kernels.tokens import new_tables
from .islands import IslandWork, Survivors
from .layout import (
    FASTEST_PACE,
    FIELDS,
    HEIGHT_OF_A_PACE,
    ISLAND_GAMES,
    LANES,
    PLANES,
    ROOTS,
    ROW_BYTES,
    STACK_ROOM,
)
from .plan import Plan
from .rows import Origins, Scratch, make_root
from .second_stage import SecondStage
from .vector_code import GROUP, compiled_round, play_round

Planes: TypeAlias = NDArray[np.uint32]  # by plane and island
Rows: TypeAlias = NDArray[np.complex128]  # not numbers: a 16-byte type, to copy a row at once

_PACE, _TICKS, _MAY_BREED = (FIELDS[name][0] for name in ("pace", "ticks", "may_breed"))
_PARENTS, _LEAVERS, _FREE = (FIELDS[name][0] for name in ("parents", "leavers", "free"))
_EVERY_LANE = 2**LANES - 1


class _Islands(NamedTuple):
    """A vector of islands. Every field but `planes` and `lanes` has an entry for each island."""

    planes: Planes
    lanes: Rows  # as `vector_code` lays them out
    stacks: Rows  # each begins with LANES rows of zeros, which free lanes take if it is empty
    heights: Integers
    next_games: Integers  # the number, within the run, of the next game to start
    end_games: Integers
    rounds_to_a_tick: Integers
    is_empty: NDArray[np.bool_]


class _Lanes(NamedTuple):
    """Says where an island's rows are: that of lane j has the index `first + j * stride`."""

    first: int
    stride: int


class _Leavers(NamedTuple):
    rows: Rows
    elements: Integers


def islands_in_a_vector() -> int:
    """Returns how many islands this CPU breeds at once: one for each 32 bits of its vectors.

    A CPU without vector instructions gets the narrowest vector, which it plays a word at a time.
    """
    return vectors.VECTOR_WIDTHS.get(vectors.kernel_of_this_cpu(), 16) // 4


@step
def _plant(islands: _Islands, island: int, origins: Origins, plan: Plan, scratch: Scratch) -> None:
    first = islands.next_games[island]
    islands.next_games[island] = min(first + ROOTS, islands.end_games[island])
    for game in range(first, islands.next_games[island]):
        top = LANES + islands.heights[island]
        row = islands.stacks[island][top : top + 1].view(np.uint8)
        islands.heights[island] += make_root(origins, game, plan, scratch, row)
    islands.rounds_to_a_tick[island] = 0


@inline
def _give_orders(islands: _Islands, island: int, plan: Plan) -> None:
    """Sets the three fields that control an island's next round.

    A child is made by swapping *old* cards, whose ranks have not affected play for a while (see
    `games`). `pace` is how soon a card counts as old. It is higher when few games wait on the
    stack, so that more children are made. `may_breed` says whether there is room for children.
    `ticks` is set once in `plan.rounds_in_a_tick` rounds, and adds one to each game's age, which
    decides when the game is a survivor.
    """
    planes, height = islands.planes, islands.heights[island]
    pace = max(FASTEST_PACE - height // HEIGHT_OF_A_PACE, 0)
    for bit in range(3):
        planes[_PACE + bit, island] = -(pace >> bit & 1)
    room = min(STACK_ROOM - height, islands.end_games[island] - islands.next_games[island])
    planes[_MAY_BREED, island] = -(room >= LANES)
    wait = islands.rounds_to_a_tick[island]
    planes[_TICKS, island] = -(wait == 0)
    islands.rounds_to_a_tick[island] = (wait or plan.rounds_in_a_tick) - 1


@inline
def _lowest(chosen: int, lanes: _Lanes) -> np.uint64:
    """Returns the row index of the first lane in `chosen`, a mask with a bit for each lane."""
    return np.uint64(lanes.first + lanes.stride * trailing_zeros(chosen))


@inline
def _exchange(islands: _Islands, island: int, leavers: _Leavers, found: int) -> int:
    """Moves an island's games after a round, and returns how many games `leavers` then holds.

    `found` is how many it holds before. Games that leave are appended to it, games that have a
    child are pushed on the stack, and free lanes are refilled from the stack.
    """
    planes, rows, stack = islands.planes, islands.lanes, islands.stacks[island]
    stride, top = planes.shape[1] // GROUP, LANES + islands.heights[island]
    lanes = _Lanes(island % GROUP * LANES * stride + island // GROUP, stride)

    chosen = as_int64(planes[_LEAVERS, island])
    while chosen:
        leavers.rows[found], leavers.elements[found] = rows[_lowest(chosen, lanes)], island
        chosen, found = chosen & chosen - 1, found + 1

    chosen = as_int64(planes[_PARENTS, island])
    while chosen:
        stack[np.uint64(top)] = rows[_lowest(chosen, lanes)]
        chosen, top = chosen & chosen - 1, top + 1
    islands.next_games[island] += top - LANES - islands.heights[island]

    chosen = as_int64(planes[_FREE, island])
    islands.is_empty[island] = chosen == _EVERY_LANE and top == LANES
    while chosen:
        rows[_lowest(chosen, lanes)] = stack[np.uint64(top - 1)]
        chosen, top = chosen & chosen - 1, top - 1
    islands.heights[island] = max(top - LANES, 0)
    return found


@step
def _play_out(
    code: int, islands: _Islands, origins: Origins, plan: Plan, scratch: Scratch, leavers: _Leavers
) -> int:
    found = 0
    while True:
        any_is_at_work = False
        for island in range(len(islands.heights)):
            has_games_to_start = islands.next_games[island] < islands.end_games[island]
            any_is_at_work |= has_games_to_start or not islands.is_empty[island]
            if islands.is_empty[island] and has_games_to_start:
                _plant(islands, island, origins, plan, scratch)
            _give_orders(islands, island, plan)
        if not any_is_at_work:
            return found
        play_round(code, islands.planes, islands.lanes)
        for island in range(len(islands.heights)):
            found = _exchange(islands, island, leavers, found)


@kernel
def _grow_vector(
    code: int, islands: _Islands, origins: Origins, plan: Plan, scratch: Scratch, leavers: _Leavers
) -> int:
    """Plays all the games of a vector of islands, puts those that leave in `leavers`, and returns
    their count. `code` is the address of the function that plays a round."""
    return _play_out(code, islands, origins, plan, scratch, leavers)


def _new_islands(first: int, width: int, work: IslandWork) -> _Islands:
    planes = aligned_zeros((PLANES, width), np.uint32)
    for name in ("age_to_survive", "age_to_keep"):
        for bit, plane in enumerate(FIELDS[name]):
            planes[plane] = _EVERY_LANE * (getattr(work.plan, name) >> bit & 1)
    edges = np.minimum(np.arange(first, first + width + 1) * ISLAND_GAMES, work.games.stop)
    return _Islands(
        planes,
        lanes=aligned_zeros((LANES * width,), np.complex128),
        stacks=np.zeros((width, LANES + STACK_ROOM), np.complex128),
        heights=np.zeros(width, np.int64),
        next_games=edges[:-1].copy(),
        end_games=edges[1:],
        rounds_to_a_tick=np.zeros(width, np.int64),
        is_empty=np.ones(width, np.bool_),
    )


def grow(work: IslandWork) -> Iterator[Survivors]:
    """Grows the islands of `work`, a vector of them at a time, and yields their candidates."""
    width = islands_in_a_vector()
    plan, most = work.plan, min(width * ISLAND_GAMES, len(work.games))  # no game leaves twice
    code = compiled_round(plan.courts, plan.lower, width)
    tables, stream = new_tables(1, plan.courts), np.zeros(1, np.uint64)
    scratch = Scratch(tables, np.empty(plan.cards, np.uint8), stream)
    leavers = _Leavers(np.empty(most, np.complex128), np.empty(most, np.int64))
    second_stage = SecondStage.of(plan, 4 * width)
    for first in work.islands[::width]:
        work.check_cancelled()
        islands = _new_islands(first, width, work)
        found = _grow_vector(code.address, islands, work.origins, plan, scratch, leavers)
        rows = leavers.rows[:found].view(np.uint8).reshape(found, ROW_BYTES)
        trunks = second_stage.trunks_of(rows)
        yield Survivors(rows, first + leavers.elements[:found], trunks).candidates(work)
