"""Counts the cores, names the CPU, and lowers a hunt's priority on it."""

import ctypes
import os
import platform
import re
import sys
import threading
import time
from contextlib import suppress
from pathlib import Path

from ...engine.errors import whole_number

MAX_THREADS = 1024

_NICEST = 19
_THIS_THREAD, _THREAD_PRIORITY_IDLE = -2, -15  # as Windows has them; psutil knows only processes


def cores() -> int:
    """Counts the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """Checks and caps the given count, or returns one for each core. Many more threads would play
    no faster, and would make every batch so slow that a search could not stop in time."""
    if threads is None:
        return cores()
    return min(whole_number("threads", threads, 1, MAX_THREADS), max(2 * cores(), 8))


def cpu_name() -> str:
    with suppress(OSError):
        if match := re.search(
            r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE
        ):
            return match[1]
    return platform.processor() or platform.machine()


def lower_this_threads_priority() -> None:
    """Lets any other program go first. macOS can do that only for a whole process."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        kernel.SetThreadPriority(ctypes.c_void_p(_THIS_THREAD), _THREAD_PRIORITY_IDLE)
    elif sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICEST)


def lower_every_threads_priority() -> None:
    """Does so for the whole process. On Linux each thread has its own, which new ones inherit."""
    import psutil

    process = psutil.Process()
    if sys.platform == "win32":
        process.nice(psutil.IDLE_PRIORITY_CLASS)
        return
    for thread in [one.id for one in process.threads()] if sys.platform == "linux" else [None]:
        with suppress(psutil.Error):  # it may have ended
            psutil.Process(thread).nice(_NICEST)
    # Linux may share the cores out between login sessions first, whatever their threads' priority.
    # A terminal's session is left alone, since it would stay slow for the user's next command.
    if sys.platform == "linux" and os.getsid(0) == os.getpid():
        with suppress(OSError):
            _lower_the_sessions_share()


def _lower_the_sessions_share() -> None:
    """Linux takes ten such changes a second from all users, and hunts may start together."""
    for _ in range(20):
        try:
            Path("/proc/self/autogroup").write_text(str(_NICEST), "ascii")
            return
        except BlockingIOError:
            time.sleep(0.1)
