"""Runs the tests, setting up first if need be. Arguments go to pytest.

With --lint it runs ruff on everything, and strict mypy and import-linter on the source, instead.
The tests of the CUDA back end need its extra, which is added if the machine has a GPU.
"""

import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from environment import ROOT, add_what_the_card_needs, prepare

SOURCE = (
    "__init__.py",
    "__init__.pyi",
    "__main__.py",
    "version.py",
    "war.py",
    "catalog",
    "cli",
    "engine",
    "plots",
    "search",
    "tracking",
    "unattended",
    "wording",
)


def lint(python: Path) -> int:
    failures = [
        subprocess.call([python, "-m", "ruff", *task, "."], cwd=ROOT)
        for task in (["check"], ["format", "--check"])
    ]
    with tempfile.TemporaryDirectory() as folder:  # mypy names a package after its folder
        package = Path(folder, "bmn")
        package.mkdir()
        for name in SOURCE:
            (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(
                ROOT / name, package / name
            )
        shutil.copytree(ROOT / "scripts", Path(folder, "scripts"))
        options = [
            "--config-file",
            str(ROOT / "pyproject.toml"),
            "--cache-dir",
            str(ROOT / ".mypy_cache"),
        ]
        failures.append(
            subprocess.call([python, "-m", "mypy", *options, "bmn", "scripts"], cwd=folder)
        )
        config = ["--no-cache", "--no-logo", str(ROOT / "pyproject.toml")]
        failures.append(subprocess.call([python.with_name("lint-imports"), *config], cwd=folder))
    return int(any(failures))


if __name__ == "__main__":
    python = prepare("dev")
    add_what_the_card_needs()
    if sys.argv[1:] == ["--lint"]:
        sys.exit(lint(python))
    sys.exit(subprocess.call([python, "-P", "-m", "pytest", *sys.argv[1:]], cwd=ROOT))
