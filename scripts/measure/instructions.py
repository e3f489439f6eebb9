"""Counts the machine code of breeding's kernel for NVIDIA, AMD and Intel cards. It needs no GPU.

    pip install nvidia-cuda-cuobjdump nvidia-cuda-nvdisasm
    sudo apt install clang-19 intel-opencl-icd
    python scripts/measure/instructions.py [TARGET...]

Run it with the Python that bmn and its extras `cuda` and `opencl` are installed in. A target is an
architecture of NVIDIA (sm_90 is an H200), of AMD (gfx1101 is an RX 7800 XT) or of Intel (dg2 is an
Arc A770). Set CLANG to use another clang.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from importlib.metadata import files
from pathlib import Path
from typing import NamedTuple

from bmn.search.breed import gpu_code
from bmn.search.breed.layout import STEPS

SOURCE = gpu_code.source(cards=52, courts=16, lower=3)
TARGETS = ("sm_90", "gfx1030", "gfx1101", "dg2")
LEAST_IN_TWO_STEPS = 1000  # instructions; shorter loops are not the circuit

# What AMD's own library and driver would supply.
AMD_BUILTINS = r"""
#define __OPENCL_VERSION__ 120
#define get_global_id(_) \
    (__builtin_amdgcn_workgroup_id_x() * BLOCK + __builtin_amdgcn_workitem_id_x())
#define get_global_size(_) __builtin_amdgcn_grid_size_x()
#define atomic_add __sync_fetch_and_add
#define atomic_max __sync_fetch_and_umax
#define popcount __builtin_popcount
"""


class Listing(NamedTuple):
    """The machine code of the kernel `grow`."""

    instructions: list[str]  # their names
    jumps: list[tuple[int, int]]  # the index of each jump's target, and its own
    registers: int
    spilled_bytes: int


def number(pattern: str, text: str) -> int:
    return int(re.findall(pattern, text)[0])


def nvidia(target: str, folder: Path) -> Listing:
    from bmn.search.devices.cuda import machine_code

    def tool(name: str) -> Path:
        return next(Path(f.locate()) for f in files(f"nvidia-cuda-{name}") or () if f.stem == name)

    (cubin := folder / "islands.cubin").write_bytes(machine_code(SOURCE, target, "cubin"))
    command = [str(tool("cuobjdump")), "-sass", "-res-usage", "-fun", "grow", str(cubin)]
    environment = os.environ | {"NVDISASM_PATH": str(tool("nvdisasm").parent)}
    text = subprocess.check_output(command, text=True, env=environment)
    lines = re.findall(r"/\*[0-9a-f]{4,}\*/\s+(?:@!?\w+ )?(\w+)([^;]*);", text)
    jumps = [
        (int(rest.split()[-1], 16) // 16, index)  # each instruction takes 16 bytes
        for index, (name, rest) in enumerate(lines)
        if name == "BRA"
    ]
    usage = number(r"REG:(\d+)", text), number(r"STACK:(\d+)", text)
    return Listing([name for name, _ in lines], jumps, *usage)


def with_labels(text: str, instruction: str, jump: str) -> tuple[list[str], list[tuple[int, int]]]:
    """Reads assembly in which jumps name labels. Each pattern's group is that of a name."""
    names, labels, jumps = list[str](), dict[str, int](), list[tuple[str, int]]()
    for line in text.splitlines():
        if label := re.match(r"([.\w]+):", line):
            labels[label[1]] = len(names)
        elif name := re.match(instruction, line):
            jumps += [(target, len(names)) for target in re.findall(jump, line)]
            names.append(name[1])
    return names, [(labels[target], index) for target, index in jumps]


def amd(target: str, folder: Path) -> Listing:
    options = f"-x cl -cl-std=CL1.2 -target amdgcn-amd-amdhsa -mcpu={target} -nogpulib -O3 -S -w"
    command = [os.environ.get("CLANG", "clang-19"), *options.split(), "-o", "-", "-"]
    text = subprocess.check_output(command, input=AMD_BUILTINS + SOURCE, text=True)
    code, _, after = text.partition("\ngrow:")[2].partition(".Lfunc_end")
    usage = number(r"NumVgprs: (\d+)", after), number(r"ScratchSize: (\d+)", after)
    return Listing(*with_labels(code, r"\t([a-z]\w+)", r"\.LBB\w+"), *usage)


def intel(target: str, folder: Path) -> Listing:
    from bmn.search.devices.opencl import INTELS_OPTIONS

    (folder / "islands.cl").write_text(SOURCE, "utf-8")
    options = " ".join(["-cl-std=CL1.2", *INTELS_OPTIONS])
    command = ["ocloc", "compile", "-q", "-file", "islands.cl", "-device", target]
    dumping = os.environ | {"IGC_ShaderDumpEnable": "1", "IGC_DumpToCustomDir": f"{folder}/"}
    subprocess.check_output([*command, "-options", options], cwd=folder, env=dumping)
    dumps = (path.read_text("utf-8") for path in folder.glob("*.asm"))
    attempts = [intels_listing(text) for text in dumps if "//.kernel grow\n" in text]
    return min(attempts, key=lambda attempt: attempt.spilled_bytes)  # it tries again after a spill


def intels_listing(text: str) -> Listing:
    spilled = re.search(r"spill size (\d+)", text)
    listed = with_labels(text, r"(?:\(.*?\))?\s+([a-z]\w+)", r"\b_0_\d+\b|\bL\d+\b")
    return Listing(*listed, number(r"numGRF=(\d+)", text), int(spilled[1]) if spilled else 0)


def report(target: str) -> None:
    compiler = nvidia if target.startswith("sm_") else amd if target.startswith("gfx") else intel
    with tempfile.TemporaryDirectory() as folder:
        code = compiler(target, Path(folder))
    loops = [code.instructions[first : last + 1] for first, last in code.jumps]
    long_loops = [loop for loop in loops if len(loop) >= LEAST_IN_TWO_STEPS]
    long_loops.sort(key=len)
    two_steps, of_a_round = Counter(long_loops[0]), Counter(long_loops[-1])
    service = of_a_round - two_steps
    print(f"{target}: {code.registers} registers, {code.spilled_bytes} bytes spilled")
    for name, counts in (("two steps", two_steps), ("the service", service)):
        print(f"  {name}: {counts.total()} instructions,", dict(counts.most_common(6)))
    print(f"  a round: {STEPS // 2 * two_steps.total() + service.total()}")


if __name__ == "__main__":
    for one in sys.argv[1:] or TARGETS:
        report(one)
