"""Translates breeding's logic gates (see `circuit`) into C for a GPU, one instruction a gate."""

from functools import cache

from ..devices.stream import c_files, c_source
from . import circuit, layout
from .gates import Program


def _function(name: str, program: Program) -> str:
    """Returns a C function that applies the gates of `program` to an island's planes, in place. It
    reads all the planes that it needs before it changes any."""
    read = {*program.results.values(), *(w for gate in program.gates.values() for w in gate.inputs)}
    lines = [f"u32 w{wire} = planes[{wire}];" for wire in sorted(read) if wire < program.planes]
    for wire, gate in program.gates.items():
        inputs = [*(f"w{one}" for one in gate.inputs), "0u", "0u", "0u"][:3]
        lines.append(f"u32 w{wire}; GATE(w{wire}, {gate.table:#04x}, {', '.join(inputs)});")
    lines += [f"planes[{plane}] = w{wire};" for plane, wire in program.results.items()]
    return "\n    ".join([f"FN void {name}(u32 *planes) {{", *lines]) + "\n}\n"


@cache
def source(cards: int, courts: int, lower: int) -> str:
    """Returns the C source of breeding's kernels for a deck with `courts` court cards.

    The ranks that are swapped demand `lower` and `lower + 1` cards. Each field of
    `layout.WITHIN_A_ROUND` becomes a constant: the index of its first plane.
    """
    constants = {"CARDS": cards, "COURTS": courts, "LOWER": lower}
    constants |= {
        name: it for name, it in vars(layout).items() if name.isupper() and type(it) is int
    }
    constants |= {name.upper(): planes[0] for name, planes in layout.WITHIN_A_ROUND.items()}
    programs = circuit.programs(courts, lower, gate_inputs=3)
    functions = (_function(name, program) for name, program in programs.items())
    return c_source(constants, *functions, c_files(__package__, "islands.c"))
