"""Calls functions in a process of their own, which cannot outlive this one.

A graphics driver can crash, hang, or keep an error until its process ends, so each card is driven
from such a process. `multiprocessing` would run the user's own script again in it, so this is a
plain subprocess, which gets pickled calls on its standard input and answers on its output.
"""

import ctypes
import os
import pickle
import signal
import subprocess
import sys
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from itertools import count
from threading import Event, Lock, Thread
from typing import IO, Any, TypeVar, cast

import cloudpickle

from ...wording.errors import GpuError

Result = TypeVar("Result")

_SET_THE_SIGNAL_FOR_A_PARENTS_DEATH = 1  # an option of Linux's prctl
_SECONDS_TO_DIE = 5  # a process that is stuck in the system may take longer


class Process:
    """A child process that runs each call on a new thread.

    On Linux the child is killed when the thread that created it ends. Once the child has ended,
    every call raises `failure`, which says what became of the device `name`.
    """

    def __init__(self, name: str) -> None:
        self.name, self.ended = name, Event()
        self.failure = GpuError()
        self._calls: dict[int, Future[Any]] = {}
        self._numbers, self._lock = count(), Lock()
        self._child = _started()
        Thread(target=self._read_answers, name="answers", daemon=True).start()

    def call(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        future, work = Future[Result](), cloudpickle.dumps((function, arguments))
        with self._lock:
            if self.ended.is_set():
                future.set_exception(self.failure)
                return future
            self._calls[number := next(self._numbers)] = future
            with suppress(OSError):  # it has died, which the reader will notice
                _send((number, work), cast(IO[bytes], self._child.stdin))
        return future

    def end(self, failure: GpuError | None = None) -> None:
        """Kills the process, and makes the calls under way raise `failure`. If the process had
        already ended, the error of that earlier end is kept instead."""
        with self._lock:
            if not self.ended.is_set():
                self.failure = failure or GpuError(f"the process of {self.name} was ended")
                self.ended.set()
            calls, self._calls = self._calls, {}
            self._child.kill()
            with suppress(OSError):
                cast(IO[bytes], self._child.stdin).close()
        for future in calls.values():
            future.set_exception(self.failure)
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_SECONDS_TO_DIE)

    def _read_answers(self) -> None:
        with cast(IO[bytes], self._child.stdout) as answers, suppress(Exception):  # at its end
            while True:
                self._complete_call(*pickle.load(answers))
        with suppress(subprocess.TimeoutExpired):
            self._child.wait(_SECONDS_TO_DIE)
        status = self._child.returncode
        how = f"by signal {-status}" if status and status < 0 else f"with the status {status}"
        self.end(GpuError(f"the process of {self.name} has ended {how}"))

    def _complete_call(self, number: int, result: object, error: Exception | None) -> None:
        if isinstance(error, GpuError):  # the driver's state is unknown from here on
            return self.end(error)
        with self._lock:
            future = self._calls.pop(number)
        return future.set_exception(error) if error else future.set_result(result)


def _started() -> subprocess.Popen[bytes]:
    """Starts the child process in a new OS session, so that Ctrl-C does not reach it, and Linux
    schedules it apart from its parent."""
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NO_WINDOW | subprocess.NORMAL_PRIORITY_CLASS
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(sys.path), "OPENBLAS_NUM_THREADS": "1"},
        start_new_session=True,
        creationflags=flags,
    )


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve() -> None:
    """The child's main loop: answers calls until their pipe closes, as when the parent ends."""
    if sys.platform == "linux":  # this kill works even if a driver hangs and blocks every thread
        ctypes.CDLL(None).prctl(_SET_THE_SIGNAL_FOR_A_PARENTS_DEATH, signal.SIGKILL)
    # The pipes leave the standard streams. What a driver prints must not get among the answers,
    # and on Windows loading a library hangs while another thread waits to read standard input.
    calls, answers, lock = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb"), Lock()
    for stream in (0, 1):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)

    def answer(number: int, work: bytes) -> None:
        result, failure = None, None
        try:
            function, arguments = pickle.loads(work)
            result = function(*arguments)
        except Exception as error:
            failure = error
            failure.add_note(traceback.format_exc())  # for BMN_DEBUG
        try:
            with lock:
                _send((number, result, failure), answers)
        except Exception:  # nobody listens, or the answer cannot be pickled
            os._exit(1)

    with suppress(EOFError, pickle.UnpicklingError):
        while True:
            Thread(target=answer, args=pickle.load(calls)).start()
    os._exit(0)


if __name__ == "__main__":
    _serve()
