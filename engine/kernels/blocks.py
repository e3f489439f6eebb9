"""Lays out the memory of the vector kernels, which play many games at once.

A *block* is a table of bytes. Each game has a column, its *lane*, and each row is one vector. A
block's shape is part of its numpy type, so numba compiles and caches a kernel for each shape.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import DTypeLike, NDArray

from .lanes import Lanes

Blocks: TypeAlias = NDArray[np.void]

_BYTE = ir.IntType(8)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Returns an array of zeros that starts on a cache line."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    memory = np.zeros(size + 64, np.uint8)
    start = -memory.ctypes.data % 64
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned_blocks(count: int, height: int, width: int) -> Blocks:
    return aligned_zeros((count,), [("rows", np.uint8, (height, width))])


def block_function(emit_code: Callable[[Any, Any, int, int], Any], result_type: Any) -> Any:
    """Returns a function of one block, which kernels can call.

    `emit_code(builder, block, height, width)` emits its LLVM code, and returns the LLVM value of
    its result. That result has the numba type `result_type`.
    """

    def for_shape(_context: Any, block: Any) -> Any:
        def generate(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit_code(builder, arguments[0], *block.typeof("rows").shape)

        return result_type(block), generate

    return intrinsic(for_shape)


def align_the_stack(builder: Any) -> None:
    """Emits code that aligns the call stack to 64 bytes, so that no row that the compiler saves
    there straddles two cache lines."""
    with builder.goto_entry_block():
        anchor = builder.alloca(_BYTE)
        anchor.align = 64
    builder.asm(
        ir.FunctionType(ir.VoidType(), [anchor.type]), "", "r,~{memory}", [anchor], side_effect=True
    )


class BlockMemory:
    """Emits LLVM code to load and store a block's rows. A row is loaded when it is first needed."""

    def __init__(self, builder: Any, block: Any, height: int, width: int) -> None:
        start = builder.bitcast(block, _BYTE.as_pointer())
        self._addresses = [
            builder.gep(start, [ir.IntType(64)(row * width)], source_etype=_BYTE)
            for row in range(height)
        ]
        self.rows = [Lanes.load(builder, address, width) for address in self._addresses]

    def store(self, rows: Sequence[Lanes]) -> None:
        """Stores the rows that have changed. Emit all code that reads the old rows before this."""
        for row, old, address in zip(rows, self.rows, self._addresses, strict=True):
            if row is not old:
                row.store(address)
