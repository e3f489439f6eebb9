"""Sets up .venv in the checkout for run.py and check.py. Needs only Python itself."""

import hashlib
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
VENV = ROOT / ".venv"
PYTHON = VENV / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
_STAMP = VENV / "bmn-installed.txt"


def _run(command: "list[str | Path]", advice: str) -> None:
    if subprocess.run(command, stdout=sys.stderr, stdin=subprocess.DEVNULL, check=False).returncode:
        sys.exit(f"Set-up failed. {advice}")


def prepare(extras: str = "") -> Path:
    """The environment's Python. Installs again only if pyproject.toml or the folder has changed."""
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit(f"bmn needs Python 3.11 or later; this is {sys.version.split()[0]}.")
    project = hashlib.sha256((ROOT / "pyproject.toml").read_bytes() + bytes(ROOT)).hexdigest()
    installed = _STAMP.read_text() if _STAMP.exists() and PYTHON.exists() else ""
    if not installed.startswith(project + extras):
        print(f"Setting up {VENV}. This takes about a minute, once.", file=sys.stderr, flush=True)
        if not installed:
            advice = "On Debian or Ubuntu, install the package python3-venv."
            _run([sys.executable, "-m", "venv", VENV], advice)
        pip: list[str | Path] = [PYTHON, "-m", "pip", "--disable-pip-version-check"]
        _run(
            [*pip, "install", "--quiet", "--editable", f"{ROOT}{extras}"],
            "See pip's message above.",
        )
        _STAMP.write_text(project + extras)
    return PYTHON
