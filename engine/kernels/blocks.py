"""The vector kernels' memory: a block has a lane for each game, and a row for each byte of it.

A block's shape is part of its numpy type, so numba compiles and caches a kernel for each shape.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from .lanes import GROUP, Lanes, emit

Blocks: TypeAlias = NDArray[np.void]

_BYTE = ir.IntType(8)


def aligned_blocks(count: int, height: int, width: int) -> Blocks:
    """Zeroed blocks that start on a cache line."""
    block = np.dtype([("rows", np.uint8, (height, width))])
    memory = np.zeros(count * block.itemsize + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + count * block.itemsize].view(block)


def shape_of(block_type: Any) -> tuple[int, int]:
    """The height and width of a block, from its numba type."""
    height, width = block_type.typeof("rows").shape
    return height, width


def align_the_stack(builder: Any) -> None:
    """Or the rows that do not fit in registers may each straddle two cache lines."""
    with builder.goto_entry_block():
        anchor = builder.alloca(_BYTE)
        anchor.align = 64
    builder.asm(
        ir.FunctionType(ir.VoidType(), [anchor.type]), "", "r,~{memory}", [anchor], side_effect=True
    )


class BlockMemory:
    """A block at an address, while code is emitted. Each of `rows` is loaded when first needed."""

    def __init__(self, builder: Any, block: Any, height: int, width: int) -> None:
        start = builder.bitcast(block, _BYTE.as_pointer())
        self._addresses = [
            builder.gep(start, [ir.IntType(64)(row * width)], source_etype=_BYTE)
            for row in range(height)
        ]
        self.rows = [Lanes.load(builder, address, width) for address in self._addresses]

    def store(self, rows: Sequence[Lanes]) -> None:
        """Writes the rows that have changed. Whatever needs an old row must have loaded it."""
        for row, old, address in zip(rows, self.rows, self._addresses, strict=True):
            if row is not old:
                row.store(address)


def _counted_up_to(marked: Lanes) -> Lanes:
    """How many lanes of its group are marked, up to and including each lane."""
    counts = marked.pick(1, 0)
    for stride in (1, 2, 4, 8):
        counts += counts.moved_up(stride)
    return counts


def _first_to_reach(counts: Lanes, wanted: Lanes) -> Lanes:
    """The first lane of the group whose count is `wanted` or more: a binary search in each lane."""
    lane = counts.filled(0)
    for stride in (8, 4, 2, 1):
        lane = ((lane + (stride - 1)).look_up(counts) < wanted).pick(lane + stride, lane)
    return lane


def emit_move(
    source: BlockMemory, offered: Lanes, target: BlockMemory, free: Lanes
) -> tuple[Lanes, Lanes]:
    """Within each group, the kth offered game goes to the kth free lane.

    Returns the games that found no lane, and the lanes that are still free.
    """
    offers, vacancies, last = _counted_up_to(offered), _counted_up_to(free), free.filled(GROUP - 1)
    filled = free & ~(vacancies > last.look_up(offers))
    left_over = offered & (offers > last.look_up(vacancies))
    lane = _first_to_reach(offers, vacancies)
    emit(filled, left_over, lane)
    pairs = zip(source.rows, target.rows, strict=True)
    target.store([filled.pick(lane.look_up(new), old) for new, old in pairs])
    return left_over, free & ~filled


@intrinsic  # type: ignore[untyped-decorator]
def move_games(_context: Any, source: Any, _offered: Any, target: Any, _free: Any) -> Any:
    """`emit_move` for kernels, with a bit for each lane. It costs one shuffle a row, however many
    games move, where a copy costs a load and a store for each byte of each game."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        height, width = shape_of(source)
        giver, taker = (BlockMemory(builder, block, height, width) for block in arguments[::2])
        offered, free = (Lanes.from_bits(builder, word, width) for word in arguments[1::2])
        results = [lanes.bits() for lanes in emit_move(giver, offered, taker, free)]
        return context.make_tuple(builder, signature.return_type, results)

    return types.UniTuple(types.uint64, 2)(source, types.uint64, target, types.uint64), generate


@intrinsic(prefer_literal=True)  # type: ignore[untyped-decorator]
def copy_lanes(_context: Any, source: Any, _lanes: Any, target: Any, first_row: Any) -> Any:
    """Copies the lanes whose bits are set, from a constant row on."""

    def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        height, width = shape_of(source)
        giver, taker = (BlockMemory(builder, block, height, width) for block in arguments[::2])
        chosen, kept = Lanes.from_bits(builder, arguments[1], width), first_row.literal_value
        rows = [chosen.pick(new, old) for new, old in zip(giver.rows, taker.rows, strict=True)]
        taker.store([*taker.rows[:kept], *rows[kept:]])

    return types.none(source, types.uint64, target, first_row), generate
