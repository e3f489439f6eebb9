"""Defines all that kernels need of a GPU, whoever made it: a queue of launches, and its memory.

A launch is one call of a kernel. A stream is such a queue, and a GPU has several.
"""

from __future__ import annotations

import math
import time
from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.resources import files
from threading import Lock
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import DTypeLike, NDArray

from ...engine.kernels.tokens import ONE_PLAIN
from ...wording.errors import GpuError, WrongResultError
from ...wording.quoting import in_one_line
from .truth_tables import shortest_expressions

GPU_COURTS, GPU_PLAIN = 16, 63  # in the largest deck that a GPU plays
BLOCK = 128  # threads that are launched together
LAUNCH_SECONDS = 0.05  # so that a desktop stays usable, and Ctrl-C is prompt
STREAMS_FOR_A_GPU = 2  # one keeps it busy while the other's launch ends and is read


def c_files(package: str | None, *names: str) -> str:
    """Reads C files that lie in a package's folder."""
    return "\n".join(files(str(package)).joinpath(name).read_text("utf-8") for name in names)


def c_source(constants: Mapping[str, int], *parts: str) -> str:
    """Builds a whole C program from its constants, the code that kernels share, and `parts`."""
    shared = {"BLOCK": BLOCK, "ONE_PLAIN": ONE_PLAIN, "MAX_CARDS": GPU_COURTS + GPU_PLAIN}
    shared |= {"MAX_COURTS": GPU_COURTS, "MAX_PLAIN": GPU_PLAIN}
    gates = {f"TABLE_{table:#04x}(a, b, c)": text for table, text in shortest_expressions().items()}
    defines = (
        f"#define {name} {value}" for name, value in {**shared, **gates, **constants}.items()
    )
    return "\n".join([*defines, c_files(__package__, "dialect.h", "chance.c", "exact.c"), *parts])


class Memory(NamedTuple):
    """A buffer on the GPU."""

    buffer: Any
    size: int  # in bytes


class Pacer:
    """Chooses how much work each launch of a kernel gets, so that it lasts about 50 ms. The caller
    picks the unit of work."""

    def __init__(self) -> None:
        self._work = 1.0

    def next_work(self, most: int) -> int:
        """Returns how much work the next launch should do, from 1 to `most`."""
        return max(int(min(self._work, most)), 1)

    def learn(self, work: float, seconds: float) -> None:
        """Adjusts the next launch's size, given that `work` took `seconds`. It grows at most
        fourfold at a time."""
        if seconds > LAUNCH_SECONDS:
            self._work = work * LAUNCH_SECONDS / seconds
        else:
            self._work = max(self._work, work * LAUNCH_SECONDS / max(seconds, LAUNCH_SECONDS / 4))


class Timeline:
    """Adds up the time in which a GPU was at work for any of its streams, by the GPU's clock."""

    def __init__(self) -> None:
        self.busy_seconds, self._last_end, self._lock = 0.0, -math.inf, Lock()

    def add(self, start: float, end: float) -> float:
        """Records a launch from `start` to `end`, and returns the seconds that count as its own.

        Time before the end of an earlier launch is left out, as this one may have been waiting for
        it. The two may also have run side by side, so the result is at least the whole span divided
        by the number of streams.
        """
        with self._lock:
            alone = max(end - max(start, self._last_end), 0)
            self.busy_seconds += alone
            self._last_end = max(self._last_end, end)
        return max(alone, (end - start) / STREAMS_FOR_A_GPU)


class Stream(ABC):
    """A GPU's queue, which runs launches and copies in order. One thread uses it at a time."""

    def __init__(self, name: str, multiprocessors: int, timeline: Timeline) -> None:
        self.name, self.multiprocessors, self.timeline = name, multiprocessors, timeline
        self.pacers = defaultdict[str, Pacer](Pacer)
        self.calling_since: float | None = (
            None  # when the current driver call began, to spot a hang
        )
        self._rooms: dict[str, Memory] = {}
        self._is_at_work = False

    @abstractmethod
    def _allocate(self, size: int) -> Memory: ...

    @abstractmethod
    def _write(self, memory: Memory, array: NDArray[Any]) -> None: ...

    @abstractmethod
    def _read(self, memory: Memory, array: NDArray[Any]) -> None: ...

    @abstractmethod
    def _launch(self, source: str, kernel: str, threads: int, *arguments: Memory | int) -> None: ...

    @abstractmethod
    def _sleep_until_done(self) -> tuple[float, float]:
        """Waits for the launches since the last call. Returns when the first began and the last
        ended, in seconds on the card's clock."""

    @contextmanager
    def _calling_the_driver(self) -> Iterator[None]:
        self.calling_since = time.monotonic()
        try:
            yield
        except Exception as error:  # cuda-core's errors have no public class
            raise GpuError(f"the GPU ({self.name}) failed: {in_one_line(error)}") from error
        finally:
            self.calling_since = None

    def launch(self, source: str, kernel: str, threads: int, *arguments: Memory | int) -> None:
        """Starts the function `kernel` of the C `source` on the GPU, and does not wait for it.
        `threads` is rounded up to a multiple of BLOCK."""
        with self._calling_the_driver():
            self._launch(source, kernel, -(-threads // BLOCK) * BLOCK, *arguments)
        self._is_at_work = True

    def wait(self) -> float:
        """Sleeps until every launch is done, and returns the seconds that the GPU spent on them."""
        if not self._is_at_work:
            return 0
        self._is_at_work = False
        with self._calling_the_driver():
            return self.timeline.add(*self._sleep_until_done())

    def room(self, name: str, size: int) -> Memory:
        """Returns the GPU's buffer called `name`, which is made anew if it is missing or has fewer
        than `size` bytes. Buffers are reused, since freeing one stalls the other streams."""
        if name not in self._rooms or self._rooms[name].size < size:
            with self._calling_the_driver():
                self._rooms.pop(name, None)
                self._rooms[name] = self._allocate(size)
        return self._rooms[name]

    def sent(self, name: str, array: NDArray[Any]) -> Memory:
        """Copies an array into the GPU's buffer called `name`, and returns that buffer."""
        memory = self.room(name, array.nbytes)
        self.wait()  # a copy that waits by itself keeps a core busy
        with self._calling_the_driver():
            self._write(memory, np.ascontiguousarray(array))
        return memory

    def fetched(self, memory: Memory, count: int, dtype: DTypeLike) -> NDArray[Any]:
        """Waits for the launches, and then copies `count` items of a buffer from the GPU."""
        if count * np.dtype(dtype).itemsize > memory.size:
            raise self.disagreement("a count of games")
        array = np.empty(count, dtype)
        self.wait()
        if count:
            with self._calling_the_driver():
                self._read(memory, array)
        return array

    def disagreement(self, about: str) -> WrongResultError:
        return WrongResultError(
            f"the GPU ({self.name}) and the CPU differ on {about}, so it is not used"
        )
