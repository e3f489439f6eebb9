"""Defines `Pool`, the hunt loop's view of its workers, and the pool for threads or a cluster."""

import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import TypeAlias

from ...tracking.runs import DeviceRate
from ..strategy import BatchResults, Bundle
from .in_process import Machine
from .meter import Meter
from .ordered import OrderedMap

# Returns the run's next bundle, of at most so many batches, or None once all are handed out.
NextBundle: TypeAlias = Callable[[int], Bundle | None]


class Pool(ABC):
    """Workers that are ready to play a run's batches."""

    backend: str
    is_a_cluster = False
    machines: list[tuple[int, Machine]]  # each with the threads that hunt on it

    @abstractmethod
    def play(
        self,
        next_bundle: NextBundle,
        should_stop: Callable[[], bool],
        should_finish: Callable[[], bool],
    ) -> Iterator[tuple[Bundle, BatchResults]]:
        """Plays the bundles that `next_bundle` gives, and yields each with its results, in order.

        Once `should_finish()` is true, it completes the bundles under way and starts no others.
        Once `should_stop()` is true, it returns without waiting for them.
        """

    @abstractmethod
    def rates(self) -> tuple[DeviceRate, ...]:
        """Returns each local device's speed and how busy it was, over about the last minute. For a
        cluster the result is empty."""

    @abstractmethod
    def measure_afresh(self) -> None:
        """Restarts the measurement of the devices' speeds."""


class EqualWorkers(Pool):
    """A pool of this process's threads, or of a cluster's workers. All bundles have one size."""

    def __init__(
        self,
        workers: OrderedMap[Bundle, BatchResults],
        backend: str,
        machines: list[tuple[int, Machine]],
        is_a_cluster: bool = False,
    ) -> None:
        self.is_a_cluster = is_a_cluster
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
    ) -> Iterator[tuple[Bundle, BatchResults]]:
        self.measure_afresh()
        bundles = iter(lambda: next_bundle(self.batches_in_a_bundle), None)
        for bundle, results in self._workers.results(bundles, should_stop, should_finish):
            before, self._core_seconds = self._core_seconds, time.process_time()
            self._meter.add(bundle.games, core_seconds=self._core_seconds - before)
            yield bundle, results

    def rates(self) -> tuple[DeviceRate, ...]:
        if self.is_a_cluster:
            return ()
        ((threads, machine),) = self.machines
        busy = min(self._meter.cores_used / threads, 1.0)
        return (DeviceRate(machine.device, self._meter.rate, busy),)

    def measure_afresh(self) -> None:
        self._meter.reset()
        self._core_seconds = time.process_time()
