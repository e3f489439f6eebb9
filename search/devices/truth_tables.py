"""Finds a short C expression for each bitwise function of three inputs.

NVIDIA's GPUs compute any such function in one instruction, but AMD's and Intel's need an
expression. Their compilers do not simplify a generic formula, whose code is 2.7 times as long.

A function is given as its truth *table*: the byte that it returns for the inputs 0xF0, 0xCC and
0xAA, whose bits go through all eight combinations.
"""

from collections.abc import Iterator
from functools import cache
from itertools import product

_INPUTS = {0xF0: "(a)", 0xCC: "(b)", 0xAA: "(c)"}


@cache
def shortest_expressions() -> dict[int, str]:
    """Returns an expression in `a`, `b` and `c` for each table, with the fewest instructions."""
    found, by_cost = _INPUTS | {0x00: "0u", 0xFF: "~0u"}, [dict(_INPUTS)]
    while len(found) < 256:
        new: dict[int, str] = {}
        for table, expression in _one_instruction_more(by_cost):
            if table not in found:
                found[table] = new[table] = expression
        by_cost.append(new)
    return found


def _one_instruction_more(by_cost: list[dict[int, str]]) -> Iterator[tuple[int, str]]:
    """Yields (truth table, expression) for the expressions of `len(by_cost)` instructions, each
    made by applying one of AMD's bit instructions to known ones. `by_cost[n]` holds the known
    expressions of n instructions, by their tables."""
    for ((x, one),) in _operands(by_cost, 1):
        yield x ^ 0xFF, f"~{one}"
    for (x, one), (y, other) in _operands(by_cost, 2):
        yield x & y, f"({one} & {other})"
        yield x | y, f"({one} | {other})"
        yield x ^ y, f"({one} ^ {other})"
        yield x ^ y ^ 0xFF, f"~({one} ^ {other})"
    for (x, one), (y, other), (z, third) in _operands(by_cost, 3):
        yield z ^ (x & (y ^ z)), f"selected({one}, {other}, {third})"  # see dialect.h
        yield x & y | z, f"(({one} & {other}) | {third})"
        yield x | y | z, f"({one} | {other} | {third})"
        yield x ^ y ^ z, f"({one} ^ {other} ^ {third})"


def _operands(by_cost: list[dict[int, str]], many: int) -> Iterator[tuple[tuple[int, str], ...]]:
    """Yields each choice of `many` known expressions that have, in all, as many instructions as the
    longest so far. `by_cost[n]` holds those of n instructions, by their tables."""
    for costs in product(range(len(by_cost)), repeat=many):
        if sum(costs) == len(by_cost) - 1:
            yield from product(*(by_cost[cost].items() for cost in costs))
