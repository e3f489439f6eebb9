"""Counts the machine code of breeding's kernel for an NVIDIA card. It needs no GPU.

    pip install nvidia-cuda-cuobjdump nvidia-cuda-nvdisasm
    python scripts/count_instructions.py [ARCHITECTURE...]

Run it with the Python that bmn and its extra `cuda` are installed in. 90 is an H100 or H200.
"""

import os
import re
import subprocess
import sys
import tempfile
from collections import Counter
from importlib.metadata import files
from pathlib import Path

from bmn.search.breed import gpu_code
from bmn.search.breed.layout import STEPS
from bmn.search.devices.cuda import machine_code

INSTRUCTION = re.compile(r"/\*([0-9a-f]{4,})\*/\s+(?:@!?\w+ )?(\w+)([^;]*);")


def tool(name: str) -> Path:
    return next(Path(f.locate()) for f in files(f"nvidia-cuda-{name}") or () if f.stem == name)


def dump(code: bytes, *options: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        (cubin := Path(folder, "islands.cubin")).write_bytes(code)
        command = [str(tool("cuobjdump")), *options, "-fun", "grow", str(cubin)]
        environment = os.environ | {"NVDISASM_PATH": str(tool("nvdisasm").parent)}
        return subprocess.check_output(command, text=True, env=environment)


def loops(code: bytes) -> list[Counter[str]]:
    """The instructions between each backward branch and its target, the longest loop first."""
    lines = INSTRUCTION.findall(dump(code, "-sass"))
    listed = [(int(at, 16), name, rest) for at, name, rest in lines]
    jumps = [(int(rest.split()[-1], 16), at) for at, name, rest in listed if name == "BRA"]
    spans = sorted((span for span in jumps if span[0] < span[1]), key=lambda s: s[0] - s[1])
    return [Counter(name for at, name, _ in listed if low <= at <= high) for low, high in spans]


def main(architecture: int) -> None:
    code = machine_code(gpu_code.source(cards=52, courts=16, lower=3), architecture)
    of_a_round, two_steps, *_ = loops(code)
    service = of_a_round - two_steps
    print(f"sm_{architecture}:", *re.findall(r"(?:REG|STACK):\d+", dump(code, "-res-usage")))
    for name, counts in (("two steps", two_steps), ("the service", service)):
        print(f"  {name}: {counts.total()} instructions,", dict(counts.most_common(6)))
    print(f"  a round: {STEPS // 2 * two_steps.total() + service.total()}")


if __name__ == "__main__":
    for one in sys.argv[1:] or ["90"]:
        main(int(one))
