"""Runs bmn from a checkout, setting it up first if need be: python3 scripts/run.py hunt

It installs the extra that your graphics card or `--cluster` needs.
"""

import os
import shlex
import shutil
import signal
import subprocess
import sys
from pathlib import Path

from environment import add_what_the_card_needs, cuda_extra, prepare


def extras_for(words: "list[str]") -> "list[str]":
    if "--cluster" in words:  # then the workers play, and not this machine
        return ["cluster"]
    if "--backend cuda" in " ".join(words):
        return [cuda_extra() or "cuda"]
    return ["opencl"] if "--backend opencl" in " ".join(words) else []


def may_use_a_card(words: "list[str]") -> bool:
    is_chosen = "--cluster" in words or ("--backend" in words and "auto" not in words)
    return bool({"hunt", "bench", "census", "service", "setup"} & set(words)) and not is_chosen


def words_that_start_this() -> str:
    """Returns them for bmn's hints, in a form that works from any folder."""
    script = str(Path(__file__).resolve())
    if os.name == "nt":  # PowerShell would not run a program whose name is in quotes
        return subprocess.list2cmdline(["py", script])
    is_usual = shutil.which("python3") == sys.executable
    return shlex.join(["python3" if is_usual else sys.executable, script])


if __name__ == "__main__":
    words = [word for argument in sys.argv[1:] for word in argument.split("=", 1)]
    command = [str(prepare(*extras_for(words))), "-P", "-m", "bmn", *sys.argv[1:]]
    if may_use_a_card(words):
        add_what_the_card_needs()
    os.environ["BMN_COMMAND"] = words_that_start_this()
    if os.name == "nt":  # which has no exec; Ctrl-C reaches the child by itself
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
