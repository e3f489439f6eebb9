"""Runs bmn from a checkout, setting it up first if need be: python3 scripts/run.py hunt

It installs the extra that `--backend cuda` or `--cluster` needs. In the checkout's own folder it
works on mine.db, a copy of the tracked results.db, so that `git pull` keeps working.
"""

import os
import signal
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

from environment import ROOT, gpu_extra, has_cuda, prepare

OWN_DB = "mine.db"


def extras_for(words: "list[str]") -> "list[str]":
    if "--cluster" in words:  # then the workers play, and not this machine
        return ["cluster"]
    if "--backend cuda" in " ".join(words) and not has_cuda():
        return [gpu_extra() or "cuda"]
    return []


def keep_off_the_tracked_database(words: "list[str]") -> None:
    tracked, own = ROOT / "results.db", ROOT / OWN_DB
    if "--db" in words or os.environ.get("BMN_DB") or not ROOT.samefile(Path.cwd()):
        return
    if tracked.exists() and not own.exists():
        draft = ROOT / f"mine-{os.getpid()}.db"
        with closing(sqlite3.connect(tracked)) as source, closing(sqlite3.connect(draft)) as copy:
            source.backup(copy)
        draft.replace(own)
        print(f"Your finds go to {OWN_DB}, a new copy of results.db.", file=sys.stderr)
    os.environ["BMN_DB"] = OWN_DB


if __name__ == "__main__":
    words = [word for argument in sys.argv[1:] for word in argument.split("=", 1)]
    command = [str(prepare(*extras_for(words))), "-P", "-m", "bmn", *sys.argv[1:]]
    keep_off_the_tracked_database(words)
    if os.name == "nt":  # which has no exec; Ctrl-C reaches the child by itself
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
