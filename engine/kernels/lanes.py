"""Byte arithmetic on many games at once, as operators that emit LLVM vector code.

Only target-independent operations are used, so LLVM lowers them to AVX-512, AVX2, SSE2 or NEON.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir


class Lanes:
    """One unsigned byte, or one truth value, for each game. Arithmetic wraps."""

    def __init__(self, builder: Any, value: Any) -> None:
        self.builder, self.value = builder, value

    @staticmethod
    def load(builder: Any, address: Any, width: int) -> Lanes:
        return Lanes(
            builder, builder.load(address, typ=ir.VectorType(ir.IntType(8), width), align=1)
        )

    def store(self, address: Any) -> None:
        pointer = self.builder.bitcast(address, self.value.type.as_pointer())
        self.builder.store(self.value, pointer, align=1)

    def bits(self) -> Any:
        """Truth values as a 64-bit word, lane 0 lowest."""
        packed = self.builder.bitcast(self.value, ir.IntType(self.value.type.count))
        return self.builder.zext(packed, ir.IntType(64))

    def _vector(self, operand: Lanes | int) -> Any:
        if isinstance(operand, Lanes):
            return operand.value
        width = self.value.type.count
        return ir.Constant(ir.VectorType(ir.IntType(8), width), [operand] * width)

    def _emit(self, instruction: str, operand: Lanes | int) -> Lanes:
        emit = getattr(self.builder, instruction)
        return Lanes(self.builder, emit(self.value, self._vector(operand)))

    def _compare(self, relation: str, operand: Lanes | int, signed: bool = False) -> Lanes:
        emit = self.builder.icmp_signed if signed else self.builder.icmp_unsigned
        return Lanes(self.builder, emit(relation, self.value, self._vector(operand)))

    def __add__(self, operand: Lanes | int) -> Lanes:
        return self._emit("add", operand)

    def __sub__(self, operand: Lanes | int) -> Lanes:
        return self._emit("sub", operand)

    def __mul__(self, operand: int) -> Lanes:
        return self._emit("mul", operand)

    def __and__(self, operand: Lanes | int) -> Lanes:
        return self._emit("and_", operand)

    def __or__(self, operand: Lanes | int) -> Lanes:
        return self._emit("or_", operand)

    def __rshift__(self, operand: int) -> Lanes:
        return self._emit("lshr", operand)

    def __gt__(self, operand: Lanes | int) -> Lanes:
        """For values under 128; those above count as negative. x86 compares these fastest."""
        return self._compare(">", operand, signed=True)

    def __lt__(self, operand: Lanes | int) -> Lanes:
        return self._compare("<", operand, signed=True)

    def is_under(self, operand: Lanes | int) -> Lanes:
        """`<` for the whole range of a byte."""
        return self._compare("<", operand)

    def equals(self, operand: Lanes | int) -> Lanes:
        return self._compare("==", operand)

    def has_bit(self, bit: int) -> Lanes:
        return (self & bit).equals(bit)

    def pick(self, if_true: Lanes | int, if_false: Lanes | int) -> Lanes:
        chosen = self.builder.select(self.value, self._vector(if_true), self._vector(if_false))
        return Lanes(self.builder, chosen)

    def filled(self, value: int) -> Lanes:
        return Lanes(self.builder, self._vector(value))
