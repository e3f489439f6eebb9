"""The count of threads to use, and the name of the CPU, which a run records."""

import os
import platform
import re
from contextlib import suppress
from pathlib import Path

from ...engine.errors import whole_number

MAX_THREADS = 1024


def thread_count(threads: int | None) -> int:
    """The given count, checked, or one for each core that this process may use."""
    if threads is not None:
        return whole_number("threads", threads, 1, MAX_THREADS)
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def cpu_name() -> str:
    with suppress(OSError):
        if match := re.search(
            r"^model name\s*: (.+)", Path("/proc/cpuinfo").read_text(), re.MULTILINE
        ):
            return match[1]
    return platform.processor() or platform.machine()
