"""Grows trees on the vector trick, giving each lane a waiting child when its game stops.

A copy of one game into a lane, byte by byte, costs about as much as half of its play. So children
wait in one more block, the nursery, and `move_games` takes them in and out a vector at a time.
Only when a group of the nursery is full or empty does a game go to or come from a plain stack.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import intrinsic

from ...engine.kernels.blocks import (
    BlockMemory,
    Blocks,
    align_the_stack,
    aligned_blocks,
    copy_lanes,
    move_games,
    shape_of,
)
from ...engine.kernels.jit import Bytes, as_int64, inline, kernel, step
from ...engine.kernels.lanes import emit
from .breed_games import (
    CODE,
    LEADER_COURTS,
    MOST_TRICKS_LATE,
    ONE_PLAIN,
    TOO_LARGE,
    Plan,
    Survived,
    penalty_of,
)
from .breed_vector_trick import PlanRows, play_full_trick, play_short_trick, ready

SHORT_TRICKS = 4  # before each full one
BLOCKS = 2  # played in turn, so that the work on one hides the waits of another

# Where the blocks lie: BLOCKS in play, their children, their games at birth, and two more.
_CHILDREN, _BIRTHS, _NURSERY, _PLAN = BLOCKS, 2 * BLOCKS, 3 * BLOCKS, 3 * BLOCKS + 1
_NO_LANE, _ONE_LANE = np.uint64(0), np.uint64(1)


def new_blocks(height: int, width: int) -> Blocks:
    return aligned_blocks(_PLAN + 1, height, width)


def _plan_in(block: BlockMemory) -> PlanRows:
    return PlanRows(*block.rows[: len(PlanRows._fields)])


def emit_short_trick(games: BlockMemory, plan: BlockMemory) -> list[Any]:
    rows = play_short_trick(games.rows, _plan_in(plan))
    emit(*rows)
    games.store(rows)
    return []


def emit_ready(games: BlockMemory, children: BlockMemory, plan: BlockMemory) -> list[Any]:
    readied = ready(games.rows, _plan_in(plan))
    games.store(readied.games)
    words = [readied.born.bits(), readied.survives.bits()]
    children.store(readied.children)
    return words


def emit_full_trick(games: BlockMemory, plan: BlockMemory) -> list[Any]:
    rows, decided = play_full_trick(games.rows, _plan_in(plan))
    words = [decided.bits()]
    emit(*rows)
    games.store(rows)
    return words


def _on_blocks(emit_step: Callable[..., list[Any]], words: int, *blocks: Any) -> Any:
    """The signature and code of an intrinsic. It returns so many words, a bit for each lane."""

    def generate(context: Any, builder: Any, signature: Any, addresses: Any) -> Any:
        align_the_stack(builder)
        memories = (BlockMemory(builder, address, *shape_of(blocks[0])) for address in addresses)
        return context.make_tuple(builder, signature.return_type, emit_step(*memories))

    return types.BaseTuple.from_types([types.uint64] * words)(*blocks), generate


_play_short = intrinsic(lambda _, games, plan: _on_blocks(emit_short_trick, 0, games, plan))
_ready = intrinsic(lambda _, games, young, plan: _on_blocks(emit_ready, 2, games, young, plan))
_play_full = intrinsic(lambda _, games, plan: _on_blocks(emit_full_trick, 1, games, plan))


@intrinsic  # type: ignore[untyped-decorator]
def _count_lanes(_context: Any, _lanes: Any) -> Any:
    def generate(_context: Any, builder: ir.IRBuilder, _signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), generate


class Room(NamedTuple):
    """Rows of games. The stack starts as the roots, and must have room for their descendants."""

    stack: Bytes
    survivors: Survived


@step
def _write_plan(rows: Bytes, plan: Plan) -> None:
    """In the order of `PlanRows`."""
    for lane in range(rows.shape[1]):
        rows[0, lane] = penalty_of(lane & CODE, plan.lower) * ONE_PLAIN
        rows[1, lane] = plan.lower * ONE_PLAIN
        rows[2, lane], rows[3, lane] = plan.pace, plan.epoch
        rows[4, lane] = plan.epoch + (MOST_TRICKS_LATE - 1) * plan.pace
        rows[5, lane] = plan.epochs_to_survive


@inline
def _push(rows: Bytes, lanes: np.uint64, stack: Bytes, height: int) -> int:
    """Copies the games of these lanes onto a stack, and returns its new height."""
    while lanes:
        lane, game = np.uint64(trailing_zeros(lanes)), stack[np.uint64(height)]
        for row in range(rows.shape[0]):
            game[row] = rows[row, lane]
        lanes, height = lanes & (lanes - _ONE_LANE), height + 1
    return height


@inline
def _pop(rows: Bytes, free: np.uint64, stack: Bytes, height: int) -> tuple[np.uint64, int]:
    """Fills free lanes from a stack. Returns the lanes that stay free, and its new height."""
    while free and height:
        lane, game = np.uint64(trailing_zeros(free)), stack[np.uint64(height - 1)]
        for row in range(rows.shape[0]):
            rows[row, lane] = game[row]
        free, height = free & (free - _ONE_LANE), height - 1
    return free, height


@step
def _run(blocks: Blocks, in_use: Any, room: Room, roots: int, most_games: int) -> tuple[int, int]:
    """`in_use` has a bit for each lane of each block in play."""
    nursery, plan, width = blocks[_NURSERY], blocks[_PLAN], blocks[0].rows.shape[1]
    every_lane = ~_NO_LANE >> np.uint64(64 - width)
    survivors, their_births = room.survivors
    vacant, games, height, found, busy = every_lane, roots, roots, 0, True
    while busy:
        for turn in range(SHORT_TRICKS * BLOCKS):
            if in_use[turn % BLOCKS]:
                _play_short(blocks[turn % BLOCKS], plan)
        busy = False
        for block in range(BLOCKS):
            playing, births = blocks[block], blocks[_BIRTHS + block]
            children = blocks[_CHILDREN + block]
            if in_use[block]:
                born, survives = _ready(playing, children, plan)
                (decided,) = _play_full(playing, plan)
                born &= in_use[block] & ~decided
                games += _count_lanes(born)
                is_full = height + width > len(room.stack) or found + width > len(survivors)
                if games > most_games or is_full:
                    return TOO_LARGE, 0
                _push(births.rows, survives & in_use[block], their_births, found)
                found = _push(children.rows, survives & in_use[block], survivors, found)
                born, vacant = move_games(children, born, nursery, vacant)
                height = _push(children.rows, born, room.stack, height)
                in_use[block] &= ~(survives | decided)
            waiting, free = move_games(
                nursery, every_lane ^ vacant, playing, every_lane ^ in_use[block]
            )
            free, height = _pop(playing.rows, free, room.stack, height)
            copy_lanes(playing, ~in_use[block], births, LEADER_COURTS)
            vacant, in_use[block] = every_lane ^ waiting, every_lane ^ free
            busy |= free != every_lane
    return games, found


@kernel
def grow(blocks: Blocks, room: Room, roots: int, plan: Plan, most_games: int) -> tuple[int, int]:
    """Plays the whole trees of the first `roots` games of the stack, in no order.

    Returns the count of games, or TOO_LARGE, and the count of survivors.
    """
    _write_plan(blocks[_PLAN].rows, plan)
    return _run(blocks, np.zeros(BLOCKS, np.uint64), room, as_int64(roots), most_games)
