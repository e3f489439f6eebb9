"""Turns a Python function of bitwise operations into a list of logic gates, by running it once.

The function is given `Plane` objects in place of real words of bits. Each stands for a wire, and
`&`, `|`, `^` and `~` on it record gates. Constants are folded, equal gates are made once, and a `~`
is absorbed by the gates that read it, so a circuit can be written for clarity. The helpers below
are the arithmetic that `circuit` needs.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import reduce
from operator import or_
from typing import NamedTuple

# A gate's truth table is its result on these three bytes, as both NVIDIA and Intel write it.
INPUT_TABLES = (0xF0, 0xCC, 0xAA)
AND, AND_NOT, OR, XOR, NOT, ZERO = 0xC0, 0x30, 0xFC, 0x3C, 0x0F, 0x00


class Gate(NamedTuple):
    table: int
    inputs: tuple[int, ...]  # wires


class Program(NamedTuple):
    """A circuit of gates on numbered wires. Wires 0 to `planes - 1` are its inputs."""

    planes: int
    gates: dict[int, Gate]  # by the wire that each drives, in an order in which they can be run
    results: dict[int, int]  # the wire that each changed plane takes


class _Trace:
    def __init__(self, planes: int, gate_inputs: int) -> None:
        self.planes, self.gate_inputs = planes, gate_inputs
        self.wires: dict[Gate, int] = {}

    def gate(self, table: int, *inputs: int) -> Plane:
        gate = Gate(table, inputs if table == AND_NOT else tuple(sorted(inputs)))
        return Plane(self, self.wires.setdefault(gate, self.planes + len(self.wires)))


@dataclass(frozen=True)
class Plane:
    """A wire that carries one truth value for each game, or a constant if `trace` is None."""

    trace: _Trace | None
    wire: int
    is_inverted: bool = False

    def __invert__(self) -> Plane:
        return Plane(self.trace, self.wire, not self.is_inverted)

    def __and__(self, other: Plane) -> Plane:
        if self == ~other or NONE in (self, other):
            return NONE
        if self.trace is None or self == other:
            return other
        if other.trace is None:
            return self
        if self.is_inverted and other.is_inverted:
            return ~self.trace.gate(OR, self.wire, other.wire)
        first, second = (other, self) if self.is_inverted else (self, other)
        return self.trace.gate(AND_NOT if second.is_inverted else AND, first.wire, second.wire)

    def __or__(self, other: Plane) -> Plane:
        return ~(~self & ~other)

    def __xor__(self, other: Plane) -> Plane:
        if self.trace is None or other.trace is None or self.wire == other.wire:
            return (self & ~other) | (~self & other)
        either = self.trace.gate(XOR, self.wire, other.wire)
        return either if self.is_inverted == other.is_inverted else ~either


NONE = Plane(None, -1)
ALL = ~NONE
Number = Sequence[Plane]  # lowest bit first


def any_of(planes: Iterable[Plane]) -> Plane:
    return reduce(or_, planes, NONE)


def pick(where: Plane, yes: Plane, no: Plane) -> Plane:
    return yes if yes == no else (where & yes) | (~where & no)


def pick_each(where: Plane, yes: Number, no: Number) -> list[Plane]:
    return [pick(where, one, other) for one, other in zip(yes, no, strict=True)]


def pick_of_four(first: Plane, second: Plane, third: Plane, *values: Plane) -> Plane:
    """Picks the value of the first condition that holds, or else the fourth value. The first two
    conditions must never hold together.

    Gates of three inputs do best with a chain of picks, and gates of two by masking each value.
    """
    if first.trace and first.trace.gate_inputs == 3:
        return pick(first, values[0], pick(second, values[1], pick(third, *values[2:])))
    neither = ~(first | second)
    masks = first, second, neither & third, neither & ~third
    return any_of(mask & value for mask, value in zip(masks, values, strict=True))


def swapped(where: Plane, one: Plane, other: Plane) -> tuple[Plane, Plane]:
    change = where & (one ^ other)
    return one ^ change, other ^ change


def majority(one: Plane, other: Plane, third: Plane) -> Plane:
    if constant := next((plane for plane in (one, other, third) if plane.trace is None), None):
        pairs = (one & other, one & third, other & third)
        return any_of(pairs) if constant == NONE else ~majority(~one, ~other, ~third)
    return (one & other) | (third & (one ^ other))


def add(one: Number, other: Number, carry: Plane = NONE) -> tuple[list[Plane], Plane]:
    """Returns the sum, as wide as `one`, and the carry out of it."""
    total = []
    for mine, theirs in zip(one, [*other, *[NONE] * len(one)], strict=False):
        total.append(mine ^ theirs ^ carry)
        carry = majority(mine, theirs, carry)
    return total, carry


def subtract(one: Number, other: Number, borrow: Plane = NONE) -> tuple[list[Plane], Plane]:
    """Returns the difference, and a plane that is set where it is below zero."""
    inverted, borrow = add([~bit for bit in one], other, borrow)
    return [~bit for bit in inverted], borrow


def at_least(number: Number, least: Number | int) -> Plane:
    if isinstance(least, int):
        if least >> len(number):
            return NONE
        least = [ALL if least >> bit & 1 else NONE for bit in range(len(number))]
    return ~subtract(number, least)[1]


def traced(function: Callable[[list[Plane]], None], planes: int, gate_inputs: int) -> Program:
    """Calls `function` on a list of `planes` wires, which it changes in place, and returns those
    changes as gates of at most two inputs.

    `gate_inputs` is how many inputs the machine's own gates have. `pick_of_four` adapts to it.
    """
    trace = _Trace(planes, gate_inputs)
    before = [Plane(trace, number) for number in range(planes)]
    function(after := before.copy())
    results = {}
    for number, plane in enumerate(after):
        if plane != before[number]:
            wire = plane.wire if plane.trace else trace.gate(ZERO).wire
            results[number] = trace.gate(NOT, wire).wire if plane.is_inverted else wire
    return pruned(Program(planes, {wire: gate for gate, wire in trace.wires.items()}, results))


def pruned(program: Program) -> Program:
    """Drops the gates that no result depends on."""
    needed = set(program.results.values())
    for wire, gate in reversed(program.gates.items()):
        if wire in needed:
            needed.update(gate.inputs)
    return program._replace(gates={w: gate for w, gate in program.gates.items() if w in needed})
