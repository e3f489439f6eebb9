"""Keeps one device at work: starts its process, watches it, and starts a fresh one if it fails.

A device is a graphics card ("card") or the CPU. Opening it compiles the kernels and, for a card,
tests its results against the CPU's.
"""

import math
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from threading import Event, Thread
from typing import NamedTuple, TypeVar

from ...wording.errors import GpuError, WrongResultError
from ...wording.quoting import sentence
from ...wording.times import duration
from . import in_process
from .in_process import Machine
from .meter import Meter
from .process import Process

Result = TypeVar("Result")

_FIRST_PAUSE, _LONGEST_PAUSE = 2.0, 600.0  # seconds before a failed device is tried again, doubling
_SECONDS_TO_OPEN = 600  # a driver may compile for minutes
_SECONDS_OF_A_HANG = 20  # a launch lasts 50 ms
_SECONDS_BETWEEN_LOOKS = 1.0


class CardStaysOut(str):
    """A message that a GPU is out of use for a long time. `unattended/watcher.py` recognises this
    type, and also sends the user a notice that a card is out (`--notify`)."""


class Way(NamedTuple):
    """A driver, with the function that opens a device through it. A card may have several."""

    driver: str
    open: Callable[[], Machine]  # it is called in the device's process


class Device:
    """A GPU or the CPU, in its own process. `tell` shows the user news of failures, and is called
    on another thread."""

    def __init__(self, name: str, ways: list[Way], tell: Callable[[str], None], is_a_card: bool):
        self.name, self.is_a_card, self.meter = name, is_a_card, Meter()
        self.driver = ways[0].driver
        self.machine: Machine | None = None  # once it has passed its test
        self.failure: Exception | None = None  # the latest
        self.has_been_tried, self.is_given_up = Event(), False
        self._ways, self._tell, self._closing = ways, tell, Event()
        self._process: Process | None = None
        self._is_open = False
        self._thread = Thread(target=self._keep_at_work, name="device", daemon=True)
        self._thread.start()

    @property
    def is_ready(self) -> bool:
        return self._is_open and self._process is not None and not self._process.ended.is_set()

    def call(self, function: Callable[..., Result], *arguments: object) -> Future[Result]:
        """Calls a function in the device's process. If that dies, the future raises `GpuError`."""
        assert self._process is not None
        return self._process.call(function, *arguments)

    def close(self) -> None:
        self._closing.set()
        if self._process:
            self._process.end()
        self._thread.join()

    def _keep_at_work(self) -> None:
        pause = _FIRST_PAUSE
        while not self._closing.is_set():
            began, was_tried = time.monotonic(), self.has_been_tried.is_set()
            has_worked = any(self._work_until_it_fails(way) for way in list(self._ways))
            if time.monotonic() - began > 2 * _LONGEST_PAUSE:
                pause = _FIRST_PAUSE
            if self._closing.is_set():
                break
            self.meter.reset()
            if not self._ways:
                self._tell(CardStaysOut(sentence(self.failure)))
                break
            if has_worked or not was_tried:
                again = f"It is tried again in {duration(pause)}, and no find is lost."
                self._tell(f"{sentence(self.failure)} {again}")
            if pause < _LONGEST_PAUSE <= 2 * pause:
                self._tell(CardStaysOut(f"{self.name} keeps failing. {sentence(self.failure)}"))
            self.has_been_tried.set()
            self._closing.wait(pause)
            pause = min(2 * pause, _LONGEST_PAUSE)
        self.is_given_up = True
        self.has_been_tried.set()

    def _work_until_it_fails(self, way: Way) -> bool:
        """Opens and watches the device until it fails. Returns whether it had passed its test."""
        self._is_open = False
        try:
            self._process = process = Process(self.name)
            machine = self._answer(process.call(way.open), _SECONDS_TO_OPEN)
            self._answer(process.call(in_process.usage), _SECONDS_TO_OPEN)  # resets the counters
            self.meter.reset()
            self.machine, self.driver, self._is_open = machine, way.driver, True
            if self.has_been_tried.is_set():
                self._tell(f"Playing on {self.name} again.")
            self.has_been_tried.set()
            self._watch(process)
        except Exception as error:  # whatever it is, the other devices go on
            self.failure = self.failure if self._closing.is_set() else error
            if isinstance(error, WrongResultError):
                self._ways.remove(way)
        if self._process:
            self._process.end(GpuError(self.failure))
        return self._is_open

    def _watch(self, process: Process) -> None:
        """Records how busy the process is until it ends or its GPU hangs, and then raises. The CPU
        has no time limit, since other programs may just be keeping it busy."""
        while not process.ended.wait(_SECONDS_BETWEEN_LOOKS):
            patience = _SECONDS_OF_A_HANG if self.is_a_card else math.inf
            used = self._answer(process.call(in_process.usage), patience)
            self.meter.add(0, used.card_seconds, used.core_seconds)
            if used.longest_wait > patience:
                raise self._hang()
        raise process.failure

    def _answer(self, asked: Future[Result], seconds: float) -> Result:
        """Returns the result of `asked`, or raises after `seconds`. It counts short waits and not
        the clock, so that time in which the machine sleeps is left out."""
        while not wait([asked], 0.1).done:
            if (seconds := seconds - 0.1) < 0 or self._closing.is_set():
                raise self._hang()
        return asked.result()

    def _hang(self) -> GpuError:
        return GpuError(f"the GPU ({self.name}) no longer answers")
