"""Reads and copies bytes in breeding's kernels, without the checks that numba would add."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from ....engine.kernels.jit import inline
from ....engine.kernels.lanes import Lanes

BLOCK = 64  # bytes

_Emitted: TypeAlias = tuple[Any, Callable[..., None]]  # a signature, and what emits the code


@inline
def at(index: int) -> np.uint64:
    """Casts an index to unsigned, so that numba omits its check for a negative index."""
    return np.uint64(index)


def _address(context: Any, builder: Any, array_type: Any, array: Any, index: Any) -> Any:
    data = context.make_array(array_type)(context, builder, array).data
    return builder.gep(data, [index], source_etype=ir.IntType(8))


@intrinsic  # type: ignore[untyped-decorator]
def copy_block(_: Any, target: Any, to: Any, source: Any, start: Any) -> _Emitted:
    """Copies BLOCK bytes at once, from `source[start]` to `target[to]`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        block = Lanes.load(builder, _address(context, builder, source, *values[2:]), BLOCK)
        block.store(_address(context, builder, target, *values[:2]))

    return types.none(target, types.int64, source, types.int64), emit


@intrinsic  # type: ignore[untyped-decorator]
def copy_block_swapping(
    _: Any, target: Any, to: Any, source: Any, start: Any, one: Any, other: Any
) -> _Emitted:
    """Copies as `copy_block` does, but writes the byte `one` for `other`, and `other` for `one`."""

    def emit(context: Any, builder: Any, _: Any, values: Any) -> None:
        def repeated(byte: Any) -> Lanes:
            vector = ir.Constant(ir.VectorType(ir.IntType(8), BLOCK), None)
            first = builder.insert_element(vector, byte, ir.IntType(32)(0))
            zeros = ir.Constant(ir.VectorType(ir.IntType(32), BLOCK), None)
            return Lanes(builder, BLOCK, lambda: builder.shuffle_vector(first, vector, zeros))

        block = Lanes.load(builder, _address(context, builder, source, *values[2:4]), BLOCK)
        ones, others = map(repeated, values[4:])
        swapped = block.equals(ones).pick(others, block.equals(others).pick(ones, block))
        swapped.store(_address(context, builder, target, *values[:2]))

    return types.none(target, types.int64, source, types.int64, types.uint8, types.uint8), emit
