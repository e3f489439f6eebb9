"""Sets up .venv in the checkout for run.py and check.py. Needs only Python itself.

To add extras by hand, as on a cluster's worker: python3 scripts/environment.py cluster cuda
"""

import hashlib
import os
import re
import runpy
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
EXTRAS = ("cluster", "cuda", "cuda12", "opencl", "dev")
_STAMP = VENV / "bmn-installed.txt"
_CARDS = runpy.run_path(str(ROOT / "search" / "devices" / "cards.py"))
gpu_extras: "Callable[[], list[str]]" = _CARDS["gpu_extras"]
cuda_extra: "Callable[[], str | None]" = _CARDS["cuda_extra"]


class SetUpError(Exception):
    """Its message is advice."""


def _run(command: "list[str | Path]", advice: str) -> None:
    if subprocess.run(command, stdout=sys.stderr, stdin=subprocess.DEVNULL, check=False).returncode:
        raise SetUpError(f"Set-up failed. {advice}")


def _stamp() -> "tuple[str, set[str]]":
    """What was last installed: a hash of the project, and the extras."""
    text = _STAMP.read_text() if _STAMP.exists() and PYTHON.exists() else ""
    project, _, extras = text.partition("[")
    return project, set(re.findall(r"\w+", extras))


def add_what_the_card_needs() -> None:
    """A failure is no reason not to go on with the CPU."""
    has_a_cuda = bool(_stamp()[1] & {"cuda", "cuda12"})  # the user may have chosen which
    for extra in gpu_extras():
        if has_a_cuda and extra.startswith("cuda"):
            continue
        try:
            install(extra)
        except SetUpError:
            print(
                f"The extra {extra} cannot be installed, so the GPU is not used.", file=sys.stderr
            )


def install(*extras: str) -> None:
    """Does nothing unless an extra is new, or pyproject.toml or the folder has changed."""
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    installed, held = _stamp()
    if installed == project and held >= set(extras):
        return
    if {"cuda", "cuda12"} & set(extras):  # one takes the other's place
        held -= {"cuda", "cuda12"}
    wanted = ",".join(sorted({*held, *extras}))
    listed = f"[{wanted}]" if wanted else ""
    print(f"Setting up {VENV}{listed}. This takes about a minute, once.", file=sys.stderr)
    if not installed:
        advice = "On Debian or Ubuntu, install the package python3-venv."
        _run([sys.executable, "-m", "venv", VENV], advice)
    pip: list[str | Path] = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
    _run([*pip, "install", "--quiet", "--editable", f"{ROOT}{listed}"], "See pip's message above.")
    _STAMP.write_text(project + listed)


def prepare(*extras: str) -> Path:
    """The environment's Python, with those extras. Ends the program if it cannot be had."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"bmn needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    try:
        install(*extras)
    except SetUpError as error:
        sys.exit(str(error))
    return PYTHON


if __name__ == "__main__":
    if unknown := set(sys.argv[1:]) - set(EXTRAS):
        sys.exit(f"There is no extra {min(unknown)}: use {', '.join(EXTRAS)}.")
    print(prepare(*sys.argv[1:]))
