"""Runs bmn from a checkout, setting it up first if need be: python3 scripts/run.py hunt"""

import os
import signal
import subprocess
import sys

from environment import prepare

if __name__ == "__main__":
    command = [str(prepare()), "-P", "-m", "bmn", *sys.argv[1:]]
    if os.name == "nt":  # which has no exec; Ctrl-C reaches the child by itself
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        sys.exit(subprocess.call(command))
    os.execv(command[0], command)
