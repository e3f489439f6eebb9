"""Runs the user's `--on-find` command for notable finds, without ever holding up the hunt.

The command line is the user's own, and goes to the shell as it is. A find reaches it only as JSON
on its standard input.
"""

import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from itertools import count
from queue import PriorityQueue
from threading import Thread
from typing import IO, Any

from ..engine.errors import plural

_AT_ONCE = 4
_MOST_WAITING = 1000  # past that, only records and cycles still join the queue
_SECONDS_FOR_ONE = 60  # then it is left to itself, and the next find gets its turn
_SECONDS_AT_THE_END = 5  # that the end of a hunt waits without any command's finishing
_MOST_OUTPUT = 2000  # bytes that are shown
_URGENCY = {"record": 0, "cycle": 1, "long": 2}


class Alerts:
    """`tell` hears, on any thread, of what the command prints and of its failures."""

    def __init__(self, command: str, tell: Callable[[str], None]) -> None:
        self._command, self._tell = command, tell
        self._waiting: PriorityQueue[tuple[int, int, dict[str, Any]]] = PriorityQueue()
        self._order = count()
        self._has_skipped = False
        for _ in range(_AT_ONCE):
            Thread(target=self._serve, name="on-find", daemon=True).start()

    def send(self, find: dict[str, Any]) -> None:
        """`find["event"]` is one of `Watcher.notable`'s."""
        if find["event"] != "long" or self._waiting.qsize() < _MOST_WAITING:
            self._waiting.put((_URGENCY[find["event"]], next(self._order), find))
        elif not self._has_skipped:
            self._has_skipped = True
            self._tell("--on-find cannot keep up, and misses some finds: raise --alert-cards.")

    def finish(self) -> None:
        """Waits for the commands, for as long as they keep finishing, or a minute at most."""
        began = progressed = time.monotonic()
        left = self._waiting.unfinished_tasks
        while left and (now := time.monotonic()) < began + _SECONDS_FOR_ONE:
            if self._waiting.unfinished_tasks < left:
                left, progressed = self._waiting.unfinished_tasks, now
            elif now > progressed + _SECONDS_AT_THE_END:
                break
            else:
                time.sleep(0.02)
        if left:
            self._tell(f"--on-find has not finished with {plural(left, 'find')}. All are stored.")

    def _serve(self) -> None:
        while True:
            _, _, find = self._waiting.get()
            try:
                self._run(find)
            except OSError as error:
                self._tell(f"--on-find could not be started: {error}")
            finally:
                self._waiting.task_done()

    def _run(self, find: dict[str, Any]) -> None:
        """Files, since a pipe could block us, and would break under a command that outlives us."""
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as printed:
            given.write(json.dumps(find).encode() + b"\n")
            given.seek(0)
            process = subprocess.Popen(
                self._command,
                shell=True,
                stdin=given,
                stdout=printed,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # Ctrl-C is for the hunt
            )
            self._report(process, printed)

    def _report(self, process: subprocess.Popen[bytes], printed: IO[bytes]) -> None:
        try:
            status = process.wait(_SECONDS_FOR_ONE)
        except subprocess.TimeoutExpired:
            self._tell(f"--on-find hangs: process {process.pid} is left running.")
            return
        printed.seek(0)
        for line in printed.read(_MOST_OUTPUT).decode(errors="replace").splitlines():
            self._tell(f"--on-find: {line}")
        if status:
            self._tell(f"--on-find failed with exit status {status}. The find is stored.")
