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

from ...wording.errors import whole_number

MAX_THREADS = 1024

_NICEST = 19
_THIS_THREAD, _THREAD_PRIORITY_IDLE = -2, -15  # as Windows has them; psutil knows only processes


def cores() -> int:
    """Counts the cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def thread_count(threads: int | None) -> int:
    """Returns how many threads to use: `threads`, or one for each core if that is None.

    The count is capped at two for each core, or 8 if that is more. More threads would play no
    faster, and each batch would take longer, so a search would be slow to stop.
    """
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
    """Gives this thread the lowest priority. It does nothing on macOS."""
    if sys.platform == "win32":
        kernel = ctypes.windll.kernel32
        kernel.SetThreadPriority(ctypes.c_void_p(_THIS_THREAD), _THREAD_PRIORITY_IDLE)
    elif sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICEST)


def lower_every_threads_priority() -> None:
    """Gives the whole process the lowest priority. On Linux that is set thread by thread, and new
    threads inherit it."""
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
    """Lowers the CPU share that Linux gives this process's session (its autogroup). It retries, as
    Linux allows only ten such changes a second."""
    for _ in range(20):
        try:
            Path("/proc/self/autogroup").write_text(str(_NICEST), "ascii")
            return
        except BlockingIOError:
            time.sleep(0.1)
