"""Instructions of a GPU that its compiler does not choose by itself.

Each has a plain definition here, which is what runs on a CPU.
"""

from collections.abc import Callable
from typing import Any, TypeAlias, cast

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from .jit import Function

Word: TypeAlias = np.uint64
Half: TypeAlias = np.uint32

_REGISTERS = {types.uint32: "r", types.uint64: "l"}
_OF_HALVES = types.uint32(types.uint32, types.uint32, types.uint32)
_SHIFT = types.uint64(types.uint64, types.uint32)


def _instruction(name: str, signature: Any) -> Callable[[Function], Function]:
    """On a GPU, the function becomes this one instruction of PTX."""
    kinds = (signature.return_type, *signature.args)
    text = f"{name} {', '.join(f'${number}' for number in range(len(kinds)))};"
    registers = "=" + ",".join(_REGISTERS[kind] for kind in kinds)

    def define(plain: Function) -> Function:
        def emit(context: Any, builder: Any, _signature: Any, operands: Any) -> Any:
            if not builder.module.triple.startswith("nvptx"):
                return context.compile_internal(builder, plain, signature, operands)
            result, *arguments = map(context.get_value_type, kinds)
            return builder.asm(ir.FunctionType(result, arguments), text, registers, operands, False)

        def of_two(_context: Any, _first: Any, _second: Any) -> Any:
            return signature, emit

        def of_three(_context: Any, _first: Any, _second: Any, _third: Any) -> Any:
            return signature, emit

        return cast(Function, intrinsic(of_two if len(signature.args) == 2 else of_three))

    return define


@_instruction("shl.b64", _SHIFT)
def shifted_left(word: Word, bits: Any) -> Word:
    """0 unless `bits` is 0 to 63."""
    return word << Word(bits) if bits < 64 else Word(0)


@_instruction("shr.b64", _SHIFT)
def shifted_right(word: Word, bits: Any) -> Word:
    """0 unless `bits` is 0 to 63."""
    return word >> Word(bits) if bits < 64 else Word(0)


@_instruction("prmt.b32", _OF_HALVES)
def permuted(low: Half, high: Half, places: Any) -> Half:
    """Four of the eight bytes of `low` and `high`. Each hex digit of `places` names one, 0 to 7."""
    both, chosen = Word(low) | Word(high) << Word(32), Word(0)
    for byte in range(4):
        place = places >> 4 * byte & 7
        chosen |= (both >> Word(8 * place) & Word(255)) << Word(8 * byte)
    return Half(chosen)


@_instruction("dp4a.u32.s32", _OF_HALVES)
def weighted_sum(values: Half, weights: Half, start: Half) -> Half:
    """`start` plus each byte of `values` times that of `weights`, which has a sign."""
    total = np.int64(start)
    for bits in range(0, 32, 8):
        total += np.int64(np.uint8(values >> bits)) * np.int8(weights >> bits)
    return Half(total)


@intrinsic  # type: ignore[untyped-decorator]
def next_number(_context: Any, counter: Any) -> Any:
    """Adds 1 to the first element of an array that threads share, and gives its old value."""

    def emit(context: Any, builder: Any, _signature: Any, operands: Any) -> Any:
        address = context.make_array(counter)(context, builder, operands[0]).data
        return builder.atomic_rmw("add", address, ir.IntType(64)(1), "monotonic")

    return types.int64(counter), emit
