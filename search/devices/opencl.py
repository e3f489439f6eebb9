"""Drives the GPUs of any maker through PyOpenCL, keeping to the OpenCL 1.2 that Apple has."""

import math
import sys
import time
import warnings
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...wording.errors import GpuError, WorkError
from ...wording.quoting import in_one_line
from ...wording.shell import command_to_install
from .cards import advice_on_drivers
from .choice import Card, Listing
from .gpu import Gpu
from .stream import BLOCK, STREAMS_FOR_A_GPU, Memory, Stream, Timeline

try:
    import pyopencl as cl
except ImportError as error:
    raise WorkError(
        f"--backend opencl needs PyOpenCL ({in_one_line(error)}). To add it: "
        + command_to_install("opencl")
    ) from error

INTELS_OPTIONS = ("-cl-intel-256-GRF-per-thread",)  # twice the registers, where a card has that
_SECONDS_BETWEEN_LOOKS = 0.001


class _Context:
    """Holds a device's context, and builds each program once for all its streams."""

    def __init__(self, device: Any) -> None:
        self.device, self.context, self.timeline = device, cl.Context([device]), Timeline()
        self.program = cache(self._build)

    def _build(self, source: str) -> Any:
        is_intels = self.device.platform.vendor.startswith("Intel")
        options = INTELS_OPTIONS if is_intels and self.device.type & cl.device_type.GPU else ()
        with warnings.catch_warnings(action="ignore", category=cl.CompilerWarning):
            return cl.Program(self.context, source).build(["-cl-std=CL1.2", *options])


class OpenClStream(Stream):
    def __init__(self, shared: _Context) -> None:
        device, timed = shared.device, cl.command_queue_properties.PROFILING_ENABLE
        super().__init__(device.name.strip(), device.max_compute_units, shared.timeline)
        self._shared, self._queue = shared, cl.CommandQueue(shared.context, properties=timed)
        self._kernel = cache(self._new_kernel)  # a kernel holds its arguments: one per stream
        self._launches: list[tuple[float, Any]] = []  # those under way: the host's time, the event

    def _new_kernel(self, source: str, name: str) -> tuple[Any, int]:
        """Returns a kernel with its work-group size, which its use of registers may limit."""
        kernel = cl.Kernel(self._shared.program(source), name)
        most = kernel.get_work_group_info(
            cl.kernel_work_group_info.WORK_GROUP_SIZE, self._shared.device
        )
        return kernel, math.gcd(BLOCK, most)

    def _allocate(self, size: int) -> Memory:
        return Memory(cl.Buffer(self._shared.context, cl.mem_flags.READ_WRITE, size), size)

    def _sleep_until_done(self) -> tuple[float, float]:
        """Waits for the launches, and returns when the first began and the last ended. It polls,
        since some drivers keep a core busy during a blocking wait."""
        (sent_at, first), (_, last) = self._launches[0], self._launches[-1]
        self._launches.clear()
        self._queue.flush()
        while (status := last.command_execution_status) > cl.command_execution_status.COMPLETE:
            time.sleep(_SECONDS_BETWEEN_LOOKS)
        if status < 0:
            raise GpuError(f"a launch ended with the status {status}")
        last.wait()  # it returns at once, and the driver has then filled in the times
        if sys.platform == "darwin":  # Apple's driver gives times up to 100 times too short
            return sent_at, time.perf_counter()
        return first.profile.start / 1e9, last.profile.end / 1e9

    def _write(self, memory: Memory, array: NDArray[Any]) -> None:
        cl.enqueue_copy(self._queue, memory.buffer, array)

    def _read(self, memory: Memory, array: NDArray[Any]) -> None:
        cl.enqueue_copy(self._queue, array, memory.buffer)

    def _launch(self, source: str, kernel: str, threads: int, *arguments: Memory | int) -> None:
        words = [one.buffer if isinstance(one, Memory) else np.uint64(one) for one in arguments]
        compiled, group = self._kernel(source, kernel)
        compiled.set_args(*words)
        event = cl.enqueue_nd_range_kernel(self._queue, compiled, (threads,), (group,))
        self._launches.append((time.perf_counter(), event))


def list_cards(may_be_a_cpu: bool) -> Listing:
    """Lists the GPUs of every driver. If there is none and `may_be_a_cpu`, it lists a CPU that has
    an OpenCL driver. Raises WorkError if there is nothing to list."""
    cards = list(_cards_of(cl.device_type.GPU))
    if may_be_a_cpu and not cards:
        cards = list(_cards_of(cl.device_type.CPU))[:1]
    if not cards:
        raise WorkError(f"OpenCL has no driver for a GPU here. {advice_on_drivers()}")
    return Listing(cards)


def _cards_of(kind: int) -> Iterator[Card]:
    """Yields every driver's devices of this kind, and skips a driver that fails. A maker's cards
    are numbered from the largest down, so that two drivers give one card the same identity."""
    platforms = []
    with suppress(cl.Error):  # raised if there is no driver at all
        platforms = cl.get_platforms()
    for number, platform in enumerate(platforms):
        with suppress(cl.Error):
            devices, places = enumerate(platform.get_devices()), Counter[int]()
            for index, device in sorted(devices, key=lambda pair: -pair[1].max_compute_units):
                if device.type & kind:
                    driver = f"{platform.name.strip()} {device.driver_version.strip()}"
                    identity = device.vendor_id, places[device.vendor_id]
                    places[device.vendor_id] += 1
                    yield Card("opencl", (number, index), device.name.strip(), driver, identity)


def open_card(card: Card) -> Gpu:
    platform, index = card.address
    try:
        shared = _Context(cl.get_platforms()[platform].get_devices()[index])
        return Gpu([OpenClStream(shared) for _ in range(STREAMS_FOR_A_GPU)])
    except (cl.Error, IndexError) as error:
        raise GpuError(f"the GPU ({card.name}) cannot be opened: {in_one_line(error)}") from error
