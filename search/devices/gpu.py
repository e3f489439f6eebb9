"""Shares one GPU among threads, which borrow its streams (queues of kernel launches) in turn."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from queue import SimpleQueue
from threading import Lock
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from .stream import Stream

Result = TypeVar("Result")

_SHARE_OF_A_CORE_FOR_AUDITS = 0.015
_SHORTEST_AUDIT = 0.02  # seconds, since Windows counts a thread's time in steps of 16 ms
_SECONDS_FOR_AN_AUDIT = 60  # a reserved audit that is not done by then is given up


class Audits:
    """Schedules audits, in which the CPU repeats a sample of a GPU's work to check it. They are
    spaced so that they take only a small share of one core."""

    def __init__(self) -> None:
        self._due, self._lock = 0.0, Lock()

    def claim(self) -> bool:
        """Reserves the next audit if one is due, and returns whether it did. The caller should then
        do the audit inside `with self.timed()`."""
        with self._lock:
            is_due = time.monotonic() >= self._due
            if is_due:
                self._due = time.monotonic() + _SECONDS_FOR_AN_AUDIT
        return is_due

    @contextmanager
    def timed(self) -> Iterator[None]:
        began = time.thread_time()
        yield
        seconds = max(time.thread_time() - began, _SHORTEST_AUDIT)
        self._due = time.monotonic() + seconds / _SHARE_OF_A_CORE_FOR_AUDITS


class Gpu:
    """A graphics card. It lends its streams to threads, so that one can launch a kernel while
    another works on results."""

    def __init__(self, streams: Sequence[Stream]) -> None:
        self.streams, self.audits = streams, Audits()
        self._free: SimpleQueue[Stream] = SimpleQueue()
        for stream in streams:
            self._free.put(stream)

    @property
    def busy_seconds(self) -> float:
        return self.streams[0].timeline.busy_seconds

    @property
    def longest_wait(self) -> float:
        """Returns the seconds for which the oldest unanswered call to the driver has lasted, or 0
        if there is no such call."""
        now = time.monotonic()
        return max(now - (stream.calling_since or now) for stream in self.streams)

    @contextmanager
    def borrowed(self) -> Iterator[Stream]:
        stream = self._free.get()
        try:
            yield stream
        finally:
            self._free.put(stream)

    def must_agree(
        self, play: Callable[["Gpu"], Iterable[NDArray[Any]]], by_the_cpu: Iterable[NDArray[Any]]
    ) -> None:
        """Tests each stream against the CPU. `play` is given a `Gpu` with only that stream, and its
        arrays, joined, must equal those of `by_the_cpu`. Raises WrongResultError otherwise."""
        expected = np.concatenate(list(by_the_cpu))
        for stream in self.streams:
            if not np.array_equal(np.concatenate(list(play(Gpu([stream])))), expected):
                raise stream.disagreement("a test batch")

    def in_launches(
        self, launch: Callable[[Stream, range], tuple[int, Result]], left: range
    ) -> Iterator[Result]:
        """Plays a range of games, `left`, in as many launches as it takes, and yields their
        results.

        `launch(stream, games)` plays as many games as it chooses from the start of `games`, and
        returns (how many, result).
        """
        while left:
            with self.borrowed() as stream:
                played, results = launch(stream, left)
            left = left[played:]
            yield results
