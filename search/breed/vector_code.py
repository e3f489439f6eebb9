"""Compiles breeding's logic gates (see `circuit`) into one function for a CPU.

Kernels call the function by its address. Each element of a vector holds one island. A call plays
one *round*, which is a few steps of every game:

1. Unpack each game's *row* of 16 bytes into planes.
2. `arrive`: set up the games that were just taken from the stack, and turn parents into children.
3. Play STEPS steps, each of one or two court cards in every game.
4. `depart`: mark the games that will have a child, or that leave the island.
5. Pack the planes back into rows.

LLVM lowers it to AVX-512, AVX2, SSE or NEON, or to plain words. It is compiled separately from
numba's kernels, so that those need no recompiling for each deck. LLVM's optimisation passes are not
run on it, since they would rewrite gates that have already been chosen to suit this CPU.
"""

import timeit
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from ctypes import CFUNCTYPE, c_void_p
from functools import cache, partial
from itertools import count
from typing import Any, NamedTuple

import numpy as np
from llvmlite import binding, ir
from numba import types
from numba.extending import intrinsic

from ...engine.kernels.blocks import aligned_zeros
from ...engine.kernels.jit import cached_on_disk
from ...engine.kernels.lanes import Processor, processor
from . import circuit
from .gates import AND, AND_NOT, NOT, OR, XOR, ZERO, Gate, Program
from .layout import FIELDS, PLANES, ROW_BYTES, ROW_PLANES, STEPS

GROUP = 4  # islands in 128 bits, the span within which every CPU can shuffle bytes

_GATES_IN_A_REGISTER = 12  # a loaded plane is reused for this many gates, and then loaded again
_LOW_BLOCKS = {4: 0x0F0F0F0F, 2: 0x33333333, 1: 0x55555555}


class _Writer:
    """Builds a function's LLVM text. Loads and stores are volatile, so LLVM keeps their order."""

    def __init__(self, width: int) -> None:
        self.width, self.plane, self.bytes = width, f"<{width} x i32>", f"<{4 * width} x i8>"
        self.lines = ["entry:"]
        self._names = map("%v{}".format, count())
        self._block = "%entry"

    def value(self, instruction: str) -> str:
        name = next(self._names)
        self.lines.append(f"{name} = {instruction}")
        return name

    def filled(self, word: int) -> str:
        return "<" + ", ".join([f"i32 {word}"] * self.width) + ">"

    def apply(self, operation: str, one: str, other: str) -> str:
        return self.value(f"{operation} {self.plane} {one}, {other}")

    def address(self, start: str, vectors: int | str) -> str:
        return self.value(f"getelementptr {self.plane}, ptr {start}, i64 {vectors}")

    def load(self, start: str, vectors: int) -> str:
        return self.value(f"load volatile {self.plane}, ptr {self.address(start, vectors)}")

    def store(self, value: str, start: str, vectors: int) -> None:
        self.lines.append(
            f"store volatile {self.plane} {value}, ptr {self.address(start, vectors)}"
        )

    def _begin(self, block: str) -> None:
        self.lines.append(f"{block[1:]}:")
        self._block = block

    @contextmanager
    def loop(self, end: int, stride: int = 1) -> Iterator[str]:
        """Puts the code that is written inside the `with` block into a loop, and yields the name of
        its counter, which runs from 0 to below `end` by `stride`. Loops do not nest."""
        before, body, after, following = self._block, *(next(self._names) for _ in range(3))
        self.lines.append(f"br label {body}")
        self._begin(body)
        counter = self.value(f"phi i64 [0, {before}], [{following}, {body}]")
        yield counter
        self.lines.append(f"{following} = add i64 {counter}, {stride}")
        goes_on = self.value(f"icmp ult i64 {following}, {end}")
        self.lines.append(f"br i1 {goes_on}, label {body}, label {after}")
        self._begin(after)


def _ternary_instruction(width: int) -> str:
    return f"@llvm.x86.avx512.pternlog.d.{32 * width}"


def _gate_of_three(code: _Writer, table: int, inputs: Sequence[str]) -> str:
    padded = [*inputs, *[inputs[0] if inputs else code.filled(0)] * 3][:3]
    operands = "".join(f"{code.plane} {one}, " for one in padded)
    return code.value(
        f"call {code.plane} {_ternary_instruction(code.width)}({operands}i32 {table})"
    )


def _gate_of_two(code: _Writer, table: int, inputs: Sequence[str]) -> str:
    if table == ZERO:
        return code.filled(0)
    if table == NOT:
        return code.apply("xor", inputs[0], code.filled(-1))
    if table == AND_NOT:
        return code.apply("and", inputs[0], _gate_of_two(code, NOT, inputs[1:]))
    return code.apply({AND: "and", OR: "or", XOR: "xor"}[table], *inputs)


GateWriter = Callable[[_Writer, int, Sequence[str]], str]


def _write_program(code: _Writer, program: Program, write_gate: GateWriter) -> None:
    """Emits the LLVM code of a program's gates.

    Planes stay in memory, as a CPU has too few registers. A plane's new value is stored as soon as
    it is computed. If a later gate still needs the old value, that is loaded first.
    """
    gates: list[tuple[int, Gate]] = list(program.gates.items())
    last_read = {wire: time for time, (_, gate) in enumerate(gates) for wire in gate.inputs}
    copies = {plane: wire for plane, wire in program.results.items() if wire < program.planes}
    copied = {plane: code.load("%planes", wire) for plane, wire in copies.items()}
    values: dict[int, str] = {}
    expiry: dict[int, float] = {}  # the last gate that may reuse each loaded plane

    def read(wire: int, time: int) -> str:
        if wire < program.planes and expiry.get(wire, -1) < time:
            values[wire] = code.load("%planes", wire)
            expiry[wire] = time + _GATES_IN_A_REGISTER
        return values[wire]

    for time, (wire, gate) in enumerate(gates):
        values[wire] = write_gate(code, gate.table, [read(one, time) for one in gate.inputs])
        for plane in (plane for plane, result in program.results.items() if result == wire):
            if last_read.get(plane, -1) > time:
                read(plane, time)
                expiry[plane] = len(gates)
            code.store(values[wire], "%planes", plane)
    for plane, value in copied.items():
        code.store(value, "%planes", plane)


def _transpose_bits(code: _Writer, write_gate: GateWriter) -> None:
    """Emits code that turns each 8 planes into one byte for each game, or the reverse.

    It transposes the bits by swapping ever smaller blocks of them across the diagonal.
    """

    def crossed(upper: str, lower: str, bits: int) -> tuple[str, str]:
        low, shift = code.filled(_LOW_BLOCKS[bits]), code.filled(bits)
        lowered = code.apply("lshr", upper, shift)
        if write_gate is _gate_of_three:
            picks = (low, upper, code.apply("shl", lower, shift)), (low, lowered, lower)
            return _gate_of_three(code, 0xCA, picks[0]), _gate_of_three(code, 0xCA, picks[1])
        change = code.apply("and", code.apply("xor", lowered, lower), low)
        raised = code.apply("shl", change, shift)
        return code.apply("xor", upper, raised), code.apply("xor", lower, change)

    with code.loop(ROW_PLANES, stride=8) as first:
        start = code.address("%planes", first)
        words = [code.load(start, index) for index in range(8)]
        for bits in _LOW_BLOCKS:
            for index in (index for index in range(8) if not index & bits):
                words[index], words[index + bits] = crossed(words[index], words[index + bits], bits)
        for index, word in enumerate(words):
            code.store(word, start, index)


def _transpose_bytes(code: _Writer, source: str, target: str) -> None:
    """Emits code that gathers each game's 16 bytes into a row, or scatters them again.

    Interleaving the first half of 16 vectors with the second, four times over, transposes 16 by 16
    bytes.
    """

    def interleaved(one: str, other: str, half: int) -> str:
        size = 4 * code.width
        places = (
            f"i32 {operand + group + 8 * half + byte}"
            for group in range(0, size, ROW_BYTES)
            for byte in range(8)
            for operand in (0, size)
        )
        mask = f"<{size} x i32> <{', '.join(places)}>"
        return code.value(f"shufflevector {code.bytes} {one}, {code.bytes} {other}, {mask}")

    def transposed(vectors: list[str]) -> Iterator[str]:
        if len(vectors) == 1:
            yield from vectors
            return
        middle = len(vectors) // 2
        pairs = list(zip(vectors[:middle], vectors[middle:], strict=True))
        for half in ([interleaved(*pair, half) for pair in pairs] for half in (0, 1)):
            yield from transposed(half)

    with code.loop(8) as offset:
        read, written = code.address(source, offset), code.address(target, offset)
        words = (code.load(read, 8 * index) for index in range(ROW_BYTES))
        vectors = [code.value(f"bitcast {code.plane} {word} to {code.bytes}") for word in words]
        for index, vector in enumerate(transposed(vectors)):
            word = code.value(f"bitcast {code.bytes} {vector} to {code.plane}")
            code.store(word, written, 8 * index)


def llvm_source(courts: int, lower: int, width: int, gate_inputs: int) -> str:
    """Returns the LLVM text of `round(planes, rows)`, which plays a round of `width` islands.

    The other arguments are those of `circuit.programs`. In `rows`, the game in lane j of island e
    is at [e % GROUP, j, e // GROUP].
    """
    code, programs = _Writer(width), circuit.programs(courts, lower, gate_inputs)
    write_gate = _gate_of_three if gate_inputs == 3 else _gate_of_two
    (moved,), (ran,) = FIELDS["moved"], FIELDS["ran"]

    _transpose_bytes(code, "%rows", "%planes")
    _transpose_bits(code, write_gate)
    _write_program(code, programs["arrive"], write_gate)
    with code.loop(STEPS) as step:
        _write_program(code, programs["step"], write_gate)
        is_early = code.value(f"icmp ule i64 {step}, {STEPS // 2}")
        target = code.address(
            "%planes", code.value(f"select i1 {is_early}, i64 {ran}, i64 {moved}")
        )
        code.store(code.load("%planes", moved), target, 0)
    _write_program(code, programs["depart"], write_gate)
    _transpose_bits(code, write_gate)
    _transpose_bytes(code, "%planes", "%rows")

    operands = f"{code.plane}, " * 3
    ternary = f"declare {code.plane} {_ternary_instruction(width)}({operands}i32)"
    declared = [ternary] if gate_inputs == 3 else []
    head = "define void @round(ptr %planes, ptr %rows) nounwind alignstack(64) {"
    return "\n".join([*declared, head, *code.lines, "ret void", "}"])


def target_machine(cpu: Processor) -> Any:
    target = binding.Target.from_triple(cpu.triple)
    return target.create_target_machine(cpu.name, cpu.features, opt=2, jit=True)


def inputs_of_a_gate(cpu: Processor, width: int) -> int:
    return 3 if "+avx512vl" in cpu.features.split(",") and width == 16 else 2


@cached_on_disk
def _object_code(courts: int, lower: int, width: int, cpu: Processor) -> bytes:
    source = llvm_source(courts, lower, width, inputs_of_a_gate(cpu, width))
    return bytes(target_machine(cpu).emit_object(binding.parse_assembly(source)))


class Round(NamedTuple):
    address: int
    engine: Any  # owns the code, so it must be kept alive


def loaded(object_code: bytes) -> Round:
    nothing = binding.parse_assembly("")
    engine = binding.create_mcjit_compiler(nothing, target_machine(processor()))
    engine.add_object_file(binding.ObjectFileRef.from_data(object_code))
    engine.finalize_object()
    return Round(engine.get_function_address("round"), engine)


def _seconds_for(code: Round, width: int) -> float:
    planes, rows = aligned_zeros((2, PLANES, width), np.uint32)
    play = CFUNCTYPE(None, c_void_p, c_void_p)(code.address)
    return min(timeit.repeat(partial(play, planes.ctypes.data, rows.ctypes.data), number=20))


@cache
def compiled_round(courts: int, lower: int, width: int) -> Round:
    """Returns the compiled function that plays a round of `width` islands.

    It loads three copies and keeps the quickest. On AMD's Zen 3, up to one copy in twenty lands in
    memory where it runs at half speed for as long as the process lives.
    """
    object_code = _object_code(courts, lower, width, processor())
    return min((loaded(object_code) for _ in range(3)), key=lambda code: _seconds_for(code, width))


@intrinsic  # type: ignore[untyped-decorator]
def play_round(_context: Any, _address: Any, planes: Any, rows: Any) -> Any:
    """Calls the round function at `_address`. Both arrays must start on a cache line."""

    def emit(context: Any, builder: Any, _signature: Any, operands: Any) -> None:
        address, *arrays = operands
        kinds = zip((planes, rows), arrays, strict=True)
        starts = [context.make_array(kind)(context, builder, array).data for kind, array in kinds]
        function = ir.FunctionType(ir.VoidType(), [start.type for start in starts])
        builder.call(builder.inttoptr(address, function.as_pointer()), starts)

    return types.none(types.intp, planes, rows), emit
