"""Runs the user's `--on-find` command for an alert.

The command line is the user's own, and goes to the shell as it is. A find reaches it only as JSON
on its standard input. An alert is delivered when the command exits with 0.
"""

import json
import os
import subprocess
from collections.abc import Callable
from contextlib import suppress
from threading import Thread
from typing import IO, Any

import psutil

from ..tracking.alerts import Alert
from ..wording.times import duration
from .sending import Letter

_SECONDS_FOR_ONE = 120  # after this long a command is killed, and counts as failed
_MOST_OUTPUT = 2000  # bytes that are shown


class Command:
    """A `Receiver` that runs the command for each alert. `origin` has extra fields for the JSON,
    which identify the run. `tell` shows the command's output, and may be called on any thread."""

    name, id = "--on-find", "command"

    def __init__(self, command: str, origin: dict[str, Any], tell: Callable[[str], None]) -> None:
        self._command, self._origin, self._tell = command, origin, tell

    def wants(self, letter: Letter) -> bool:
        return isinstance(letter.news, Alert) and letter.news.event != "best"

    def failure_of(self, letter: Letter) -> str | None:
        alert = letter.news
        assert isinstance(alert, Alert)
        credit = {"finder": alert.finder, "found_at": alert.found_at}
        line = {"id": alert.id, "event": alert.event, **alert.game.as_dict(), **credit}
        try:
            status = self._run(json.dumps(line | self._origin).encode() + b"\n")
        except OSError as error:
            return f"could not be started: {error}"
        except subprocess.TimeoutExpired:
            return f"hung for {duration(_SECONDS_FOR_ONE)}, and was ended"
        return f"failed with exit status {status}" if status else None

    def _run(self, line: bytes) -> int:
        """Runs the command with `line` as its input, and returns its exit status. If the command
        takes too long, it kills it and raises `TimeoutExpired`.

        The line goes through a pipe, since a file would fail on a full disk. If it fits the pipe,
        it is written before the command starts, so the command gets it even if bmn is then killed.
        """
        reading, writing = os.pipe()
        filling = Thread(target=_fill, args=(writing, line), daemon=True)
        filling.start()
        filling.join(1)  # only a line that is longer than the pipe has to wait for its reader
        try:
            process = subprocess.Popen(
                self._command,
                shell=True,
                stdin=reading,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                start_new_session=True,  # Ctrl-C is for the hunt
                restore_signals=False,  # or printing would kill a command that outlives bmn
            )
        finally:
            os.close(reading)
        showing = Thread(target=self._show, args=(process.stdout,), daemon=True)
        showing.start()
        try:
            status = process.wait(_SECONDS_FOR_ONE)
        except subprocess.TimeoutExpired:
            _end(process)
            raise
        showing.join(1)  # something that it has left running may keep the pipe open
        return status

    def _show(self, output: IO[bytes]) -> None:
        with output:
            for text in output.read(_MOST_OUTPUT).decode(errors="replace").splitlines():
                self._tell(f"--on-find: {text}")
            while output.read(1 << 16):
                pass


def _fill(pipe: int, line: bytes) -> None:
    with suppress(OSError), os.fdopen(pipe, "wb") as file:
        file.write(line)


def _end(process: subprocess.Popen[bytes]) -> None:
    """Kills the process and all its descendants."""
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    process.kill()
    process.wait()
