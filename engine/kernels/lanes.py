"""Does byte arithmetic on many games at once, with operators that emit LLVM vector code.

Python that uses `Lanes` runs while a kernel is being compiled: `a + b` adds nothing, but stands for
an instruction of the kernel. LLVM lowers those to AVX-512, AVX2, SSE or NEON. An instruction is
emitted only when its `value` is first needed. So each result is computed in full before the next,
which spills fewer registers than advancing all the results together.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache, cached_property
from typing import Any, NamedTuple

from llvmlite import ir
from numba.core.registry import cpu_target


class Processor(NamedTuple):
    """Describes a CPU in LLVM's terms."""

    triple: str
    name: str
    features: str


def processor() -> Processor:
    """Returns the CPU that numba compiles for."""
    return Processor(*cpu_target.target_context.codegen().magic_tuple())


@cache
def cpu_features() -> frozenset[str]:
    """Returns the features of the CPU that numba compiles for, such as `avx2`."""
    triple, _, features = processor()
    if triple.startswith(("aarch64", "arm64")):
        return frozenset({"neon"})
    return frozenset(name[1:] for name in features.split(",") if name.startswith("+"))


class Lanes:
    """Holds one unsigned byte, or one truth value, for each game. Arithmetic wraps."""

    def __init__(self, builder: Any, width: int, make: Callable[[], Any]) -> None:
        self.builder, self.width, self._make = builder, width, make

    @cached_property
    def value(self) -> Any:
        return self._make()

    @staticmethod
    def load(builder: Any, address: Any, width: int) -> Lanes:
        """Returns the bytes at `address`. The load is lazy: emit its uses before storing there."""
        vector = ir.VectorType(ir.IntType(8), width)
        return Lanes(builder, width, lambda: builder.load(address, typ=vector, align=1))

    def store(self, address: Any) -> None:
        pointer = self.builder.bitcast(address, self.value.type.as_pointer())
        self.builder.store(self.value, pointer, align=1)

    def bits(self) -> Any:
        """Packs truth values into a 64-bit word, lane 0 lowest."""
        packed = self.builder.bitcast(self.value, ir.IntType(self.width))
        return self.builder.zext(packed, ir.IntType(64))

    def filled(self, value: int) -> Lanes:
        """Returns a constant with `value` in every lane."""
        vector = ir.VectorType(ir.IntType(8), self.width)
        return Lanes(self.builder, self.width, lambda: ir.Constant(vector, [value] * self.width))

    def _apply(self, emit: Callable[..., Any], *operands: Lanes | int) -> Lanes:
        lanes = [self, *(one if isinstance(one, Lanes) else self.filled(one) for one in operands)]
        return Lanes(self.builder, self.width, lambda: emit(*[one.value for one in lanes]))

    def _compare(self, relation: str, operand: Lanes | int, signed: bool = False) -> Lanes:
        emit = self.builder.icmp_signed if signed else self.builder.icmp_unsigned
        return self._apply(lambda left, right: emit(relation, left, right), operand)

    def __add__(self, operand: Lanes | int) -> Lanes:
        return self._apply(self.builder.add, operand)

    def __sub__(self, operand: Lanes | int) -> Lanes:
        return self._apply(self.builder.sub, operand)

    def __mul__(self, operand: int) -> Lanes:
        return self._apply(self.builder.mul, operand)

    def __and__(self, operand: Lanes | int) -> Lanes:
        return self._apply(self.builder.and_, operand)

    def __or__(self, operand: Lanes | int) -> Lanes:
        return self._apply(self.builder.or_, operand)

    def __xor__(self, operand: Lanes | int) -> Lanes:
        return self._apply(self.builder.xor, operand)

    def __invert__(self) -> Lanes:
        return self._apply(self.builder.not_)

    def __rshift__(self, operand: int) -> Lanes:
        return self._apply(self.builder.lshr, operand)

    def __gt__(self, operand: Lanes | int) -> Lanes:
        """Compares as signed bytes, which x86 does fastest. Values from 128 count as negative."""
        return self._compare(">", operand, signed=True)

    def __lt__(self, operand: Lanes | int) -> Lanes:
        return self._compare("<", operand, signed=True)

    def is_under(self, operand: Lanes | int) -> Lanes:
        """Tells for each game if its byte is less than `operand`. Unlike `<`, it is unsigned."""
        return self._compare("<", operand)

    def equals(self, operand: Lanes | int) -> Lanes:
        return self._compare("==", operand)

    def has_bit(self, bit: int) -> Lanes:
        return (self & bit).equals(bit)

    def pick(self, if_true: Lanes | int, if_false: Lanes | int) -> Lanes:
        return self._apply(self.builder.select, if_true, if_false)


def emit(*results: Lanes) -> list[Any]:
    """Emits the code for these results now, in this order."""
    return [result.value for result in results]
