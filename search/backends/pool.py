"""Defines what the hunt loop needs of its workers, and serves it for threads and for a cluster."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeAlias

from ...engine.runs import DeviceRate
from ..devices.choice import CPU
from ..strategy import Bundle, Harvests
from .in_process import Machine
from .meter import Meter
from .ordered import OrderedMap

# Returns the run's next bundle, of at most so many batches, or None once all are handed out.
NextBundle: TypeAlias = Callable[[int], Bundle | None]


class Pool(ABC):
    """Workers that are ready to play a run's batches."""

    backend: str
    machines: list[tuple[int, Machine]]  # each with the threads that hunt on it

    @abstractmethod
    def play(
        self,
        next_bundle: NextBundle,
        should_stop: Callable[[], bool],
        should_finish: Callable[[], bool],
    ) -> Iterator[tuple[Bundle, Harvests]]:
        """Yields results in order. `should_finish` awaits those under way; `should_stop` does
        not."""

    @abstractmethod
    def rates(self) -> tuple[DeviceRate, ...]:
        """Says how each device of this machine has done over about the last minute."""

    @abstractmethod
    def measure_afresh(self) -> None:
        """Makes `rates` forget the time so far."""


class EqualWorkers(Pool):
    """This process's threads, or a cluster. All get bundles of one size."""

    def __init__(
        self,
        workers: OrderedMap[Bundle, Harvests],
        backend: str,
        machines: list[tuple[int, Machine]],
    ) -> None:
        self._workers, self.backend, self.machines = workers, backend, machines
        self._meter, self._core_seconds = Meter(), 0.0

    @property
    def batches_in_a_bundle(self) -> int:
        return max(machine.batches_in_a_bundle for _, machine in self.machines)

    def play(
        self,
        next_bundle: NextBundle,
        should_stop: Callable[[], bool],
        should_finish: Callable[[], bool],
    ) -> Iterator[tuple[Bundle, Harvests]]:
        self.measure_afresh()
        bundles = iter(lambda: next_bundle(self.batches_in_a_bundle), None)
        for bundle, harvests in self._workers.results(bundles, should_stop, should_finish):
            before, self._core_seconds = self._core_seconds, time.process_time()
            self._meter.add(bundle.games, core_seconds=self._core_seconds - before)
            yield bundle, harvests

    def rates(self) -> tuple[DeviceRate, ...]:
        if self.backend != CPU:  # a cluster
            return ()
        ((threads, machine),) = self.machines
        busy = min(self._meter.cores_used / threads, 1.0)
        return (DeviceRate(machine.device, self._meter.rate, busy),)

    def measure_afresh(self) -> None:
        self._meter.reset()
        self._core_seconds = time.process_time()
