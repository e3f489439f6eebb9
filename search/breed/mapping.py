"""Merges gates of two inputs into as few as it can of three, which GPUs and AVX-512 have.

Compilers do this too, but they end up with 50% more gates. A *cut* of a wire is up to three earlier
wires that decide it, so that one gate can compute it from them. Each wire first takes the cut that
is cheapest by an estimate, which divides the cost of a shared gate among its readers. Each wire
then tries its other cuts, and keeps the one with which the whole circuit has the fewest gates.
"""

from collections import Counter
from itertools import product

from .gates import INPUT_TABLES, Gate, Program, pruned

Cut = frozenset[int]

_IMPROVING_PASSES = 3


def with_three_inputs(program: Program) -> Program:
    cuts = _cuts_of(program)
    cover = _Cover(program, _cheapest_by_estimate(program, cuts))
    for _ in range(_IMPROVING_PASSES):
        for wire in program.gates:
            cover.choose_again(wire, cuts[wire])
    gates = {wire: _gate_for(program, wire, cut) for wire, cut in cover.chosen.items()}
    return pruned(program._replace(gates=gates))


def _cuts_of(program: Program) -> dict[int, list[Cut]]:
    cuts: dict[int, list[Cut]] = {}
    for wire, gate in program.gates.items():
        options = ([Cut({one}), *cuts.get(one, [])] for one in gate.inputs)
        joined = (Cut().union(*parts) for parts in product(*options))
        cuts[wire] = list(dict.fromkeys(cut for cut in joined if len(cut) <= len(INPUT_TABLES)))
    return cuts


def _cheapest_by_estimate(program: Program, cuts: dict[int, list[Cut]]) -> dict[int, Cut]:
    readers = Counter(one for gate in program.gates.values() for one in gate.inputs)
    readers.update(program.results.values())
    share: dict[int, float] = {}  # the gates that compute a wire, divided by its number of readers
    chosen = {}

    def cost(cut: Cut) -> float:
        return 1 + sum(share.get(one, 0) for one in cut)

    for wire in program.gates:
        chosen[wire] = min(cuts[wire], key=cost)
        share[wire] = cost(chosen[wire]) / readers[wire]
    return chosen


class _Cover:
    """Holds the chosen cut of each wire, and counts the readers of each wire that is in use."""

    def __init__(self, program: Program, chosen: dict[int, Cut]) -> None:
        self.chosen, self._readers = chosen, Counter[int]()
        self._read(Cut(program.results.values()), +1)

    def _read(self, cut: Cut, change: int) -> int:
        """Adds (`change` = +1) or removes (-1) one reader of each wire of `cut`.

        Returns how many gates the circuit gains or loses by that.
        """
        gates = 0
        for wire in cut & self.chosen.keys():
            was_in_use = self._readers[wire] > 0
            self._readers[wire] += change
            if was_in_use != (self._readers[wire] > 0):
                gates += 1 + self._read(self.chosen[wire], change)
        return gates

    def _gates_added_by(self, cut: Cut) -> int:
        self._read(cut, +1)
        return self._read(cut, -1)

    def choose_again(self, wire: int, cuts: list[Cut]) -> None:
        if self._readers[wire]:
            self._read(self.chosen[wire], -1)
            self.chosen[wire] = min(reversed(cuts), key=self._gates_added_by)
            self._read(self.chosen[wire], +1)


def _gate_for(program: Program, wire: int, cut: Cut) -> Gate:
    inputs = tuple(sorted(cut))
    tables = dict(zip(inputs, INPUT_TABLES, strict=False))

    def table_of(one: int) -> int:
        if one not in tables:
            gate = program.gates[one]
            tables[one] = _applied(gate.table, [*map(table_of, gate.inputs), 0, 0, 0])
        return tables[one]

    return Gate(table_of(wire), inputs)


def _applied(table: int, operands: list[int]) -> int:
    """Applies a gate's truth table to three bytes, bit by bit."""
    first, second, third, *_ = operands
    rows = (
        4 * (first >> bit & 1) + 2 * (second >> bit & 1) + (third >> bit & 1) for bit in range(8)
    )
    return sum((table >> row & 1) << bit for bit, row in enumerate(rows))
