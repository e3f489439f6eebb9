"""Runs the user's `--on-find` command for each alert, without ever holding up the hunt.

The command line is the user's own, and goes to the shell as it is. A find reaches it only as JSON
on its standard input. An alert is delivered when the command exits with 0.
"""

import heapq
import json
import os
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from itertools import count
from threading import Condition, Event, Thread
from typing import IO, Any, NamedTuple

import psutil

from ..engine.alerts import Alert
from ..engine.errors import plural
from ..engine.wording import duration

_AT_ONCE = 4
_SECONDS_FOR_ONE = 120  # then it is ended, and counts as failed
_FIRST_PAUSE, _LONGEST_PAUSE = 1.0, 900.0  # seconds before an alert is tried again, doubling
_SECONDS_AT_THE_END, _SECONDS_WHEN_STOPPING = 30, 4  # waits: since a delivery; since a stop
_MOST_OUTPUT = 2000  # bytes that are shown
_URGENCY = {"record": 0, "cycle": 1}


class _Attempt(NamedTuple):
    urgency: int
    order: int
    alert: Alert
    pause: float  # seconds to wait if this attempt fails


class CommandCourier:
    """Delivers alerts, with `origin` added to their JSON. `tell` gets the output, on any thread."""

    def __init__(self, command: str, origin: dict[str, Any], tell: Callable[[str], None]) -> None:
        self._command, self._origin, self._tell = command, origin, tell
        self._order, self._change = count(), Condition()  # the condition guards the fields below
        self._ready: list[_Attempt] = []  # a heap
        self._paused: list[tuple[float, _Attempt]] = []  # a heap, by when each is due
        self._delivered: list[str] = []
        self._running = self._threads = 0
        self._is_over = False

    def send(self, alert: Alert) -> None:
        attempt = _Attempt(_URGENCY.get(alert.event, 2), next(self._order), alert, _FIRST_PAUSE)
        with self._change:
            heapq.heappush(self._ready, attempt)
            self._change.notify_all()
        if self._threads < _AT_ONCE:
            self._threads += 1
            Thread(target=self._serve, name="on-find", daemon=True).start()

    def delivered(self) -> list[str]:
        with self._change:
            ids, self._delivered = self._delivered, []
        return ids

    def finish(self, stop: Event) -> None:
        """Waits while deliveries keep coming. A command that is still at work is left to end."""
        stopped_at, has_told = None, False
        with self._change:
            began = progressed = time.monotonic()
            done = len(self._delivered)
            while waiting := self._running + len(self._ready) + len(self._paused):
                now = time.monotonic()
                if len(self._delivered) > done:
                    done, progressed = len(self._delivered), now
                stopped_at = stopped_at or (now if stop.is_set() else None)
                if now > self._deadline(progressed, stopped_at):
                    break
                if now > began + 1 and not has_told:
                    has_told = True
                    self._tell(f"Waiting for --on-find to deliver {plural(waiting, 'alert')}.")
                self._change.wait(0.05)
            self._is_over = True
            self._change.notify_all()

    def _deadline(self, progressed: float, stopped_at: float | None) -> float:
        """Returns when to stop waiting. A running command gets longer than one that has failed."""
        if stopped_at:
            return stopped_at + _SECONDS_WHEN_STOPPING
        is_hopeful = self._running or (self._ready and not self._paused)
        return progressed + (_SECONDS_AT_THE_END if is_hopeful else _SECONDS_WHEN_STOPPING)

    def _serve(self) -> None:
        while attempt := self._next():
            failure = self._failure_of(attempt.alert)
            if failure:
                again = f"Alert {attempt.alert.id} is tried again in {duration(attempt.pause)}."
                self._tell(f"--on-find {failure}. {again}")
            with self._change:
                self._running -= 1
                if failure:
                    later = attempt._replace(pause=min(2 * attempt.pause, _LONGEST_PAUSE))
                    heapq.heappush(self._paused, (time.monotonic() + attempt.pause, later))
                else:
                    self._delivered.append(attempt.alert.id)
                self._change.notify_all()
            if failure:
                time.sleep(_FIRST_PAUSE)  # or a long queue would take a core from the hunt

    def _next(self) -> _Attempt | None:
        """Waits for the most urgent attempt that is due. Returns None once the hunt is over."""
        with self._change:
            while not self._is_over:
                while self._paused and self._paused[0][0] <= time.monotonic():
                    heapq.heappush(self._ready, heapq.heappop(self._paused)[1])
                if self._ready:
                    self._running += 1
                    return heapq.heappop(self._ready)
                self._change.wait(self._paused[0][0] - time.monotonic() if self._paused else None)
        return None

    def _failure_of(self, alert: Alert) -> str | None:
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
        """Runs the command. It needs no file, since the disk may be full.

        The find is in the pipe before the command starts, so that it is there even if bmn is
        killed.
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
    """Kills the process, and everything that its shell has started."""
    with suppress(psutil.Error):
        for child in psutil.Process(process.pid).children(recursive=True):
            with suppress(psutil.Error):
                child.kill()
    process.kill()
    process.wait()
