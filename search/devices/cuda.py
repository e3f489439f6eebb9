"""Drives NVIDIA's GPUs through cuda-core. NVRTC compiles the kernels, and needs no GPU."""

from functools import cache
from threading import Lock
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.jit import cached_on_disk
from ...wording.errors import GpuError, WorkError
from ...wording.quoting import in_one_line
from ...wording.shell import command_to_install
from .cards import NVIDIA, cuda_extra
from .choice import Card, Listing
from .gpu import Gpu
from .stream import BLOCK, STREAMS_FOR_A_GPU, Memory, Stream, Timeline

try:
    from cuda import core
    from cuda.bindings import driver, nvrtc

    _NVRTC = tuple(map(int, nvrtc.nvrtcVersion()[1:]))
except (ImportError, RuntimeError) as error:  # the latter if NVRTC's library is missing
    raise WorkError(
        f"--backend cuda needs cuda-core and NVRTC ({in_one_line(error)}). To add them: "
        + command_to_install(cuda_extra() or "cuda")
    ) from error

LEAST_FOR_CUDA_12 = 50  # compute capability, in tenths


@cached_on_disk
def machine_code(source: str, target: str, kind: str, _compiler: tuple[int, ...] = ()) -> bytes:
    """Compiles C for the GPU architecture `target`, to the `kind` "cubin" or "ptx". `_compiler`,
    NVRTC's version, is only part of the key under which the result is cached."""
    options = core.ProgramOptions(arch=target)
    return bytes(core.Program(source, "c++", options).compile(kind).code)


def architectures() -> list[int]:
    return sorted(map(int, nvrtc.nvrtcGetSupportedArchs()[1]))


@cache
def _kernel(source: str, name: str, architecture: int) -> Any:
    return _library(source, architecture).get_kernel(name)


@cache
def _library(source: str, architecture: int) -> Any:
    """Compiles `source` for a GPU's architecture. If NVRTC does not know that architecture, it
    makes PTX for the nearest older one. PTX is portable code, which the driver then compiles."""
    known = max(one for one in architectures() if one <= architecture)
    if known == architecture:
        return core.ObjectCode.from_cubin(machine_code(source, f"sm_{known}", "cubin", _NVRTC))
    return core.ObjectCode.from_ptx(machine_code(source, f"compute_{known}", "ptx", _NVRTC))


class _Clock:
    """Gives the time of each CUDA event on a card, in seconds since the first. CUDA tells only the
    time between two events, and less exactly if that is long, so this adds up the short times from
    each event to the next."""

    def __init__(self) -> None:
        self._latest, self._seconds, self._lock = None, 0.0, Lock()

    def time_of(self, event: Any) -> float:
        with self._lock:
            if self._latest is not None:
                self._seconds += (event - self._latest) / 1000
            self._latest = event
            return self._seconds


class CudaStream(Stream):
    """A CUDA stream. Each call first makes the device current, as any thread may make the call."""

    def __init__(self, device: Any, timeline: Timeline, clock: _Clock) -> None:
        super().__init__(device.name, device.properties.multiprocessor_count, timeline)
        self._device, self._architecture, self._clock = device, int(device.arch), clock
        self._began: Any = None  # the event before the first launch under way
        with self._calling_the_driver():
            device.set_current()
            self._stream = device.create_stream()

    def _event(self) -> Any:
        """Queues and returns a CUDA event, which marks the end of the work queued so far. A thread
        can sleep while it waits for one, whereas waiting for the stream itself keeps a core
        busy."""
        return self._stream.record(
            options=core.EventOptions(timing_enabled=True, blocking_sync=True)
        )

    def _allocate(self, size: int) -> Memory:
        self._device.set_current()
        return Memory(self._device.allocate(size, stream=self._stream), size)

    def _sleep_until_done(self) -> tuple[float, float]:
        self._device.set_current()
        began, self._began, ended = self._began, None, self._event()
        ended.sync()
        return self._clock.time_of(began), self._clock.time_of(ended)

    def _copy(self, source: int, target: int, size: int) -> None:
        self._device.set_current()
        giver, taker = (core.Buffer.from_handle(address, size) for address in (source, target))
        taker.copy_from(giver, stream=self._stream)
        self._event().sync()

    def _write(self, memory: Memory, array: NDArray[Any]) -> None:
        self._copy(array.ctypes.data, int(memory.buffer.handle), array.nbytes)

    def _read(self, memory: Memory, array: NDArray[Any]) -> None:
        self._copy(int(memory.buffer.handle), array.ctypes.data, array.nbytes)

    def _launch(self, source: str, kernel: str, threads: int, *arguments: Memory | int) -> None:
        self._device.set_current()
        compiled = _kernel(source, kernel, self._architecture)
        words = (one.buffer if isinstance(one, Memory) else np.uint64(one) for one in arguments)
        if self._began is None:
            self._began = self._event()
        shape = core.LaunchConfig(grid=threads // BLOCK, block=BLOCK)
        core.launch(self._stream, shape, compiled, *words)


def list_cards(may_be_a_cpu: bool) -> Listing:
    """Lists the GPUs that the installed CUDA can compile for."""
    major, minor = _cuda_of_the_driver()
    try:
        devices = core.Device.get_all_devices()
    except Exception as error:
        raise _no_gpu(error) from error
    if not devices:
        raise _no_gpu("it sees no device")
    least, versions = architectures()[0], f"CUDA {major}.{minor}, NVRTC {_NVRTC[0]}.{_NVRTC[1]}"
    cards = [
        Card("cuda", (one.device_id,), one.name, versions, (NVIDIA, one.device_id))
        for one in devices
        if int(one.arch) >= least
    ]
    remarks = tuple(_too_old(device, least) for device in devices if int(device.arch) < least)
    if not cards:
        raise WorkError(f"no GPU can be used. {' '.join(remarks)}")
    return Listing(cards, remarks)


def open_card(card: Card) -> Gpu:
    try:
        device = core.Device(*card.address)
    except Exception as error:
        raise GpuError(f"the GPU ({card.name}) cannot be opened: {in_one_line(error)}") from error
    shared = Timeline(), _Clock()
    return Gpu([CudaStream(device, *shared) for _ in range(STREAMS_FOR_A_GPU)])


def _cuda_of_the_driver() -> tuple[int, int]:
    """Returns the version of CUDA that the driver serves, and refuses one that is too old."""
    try:
        major, minor = divmod(int(driver.cuDriverGetVersion()[1]) // 10, 100)
    except Exception as error:
        raise _no_gpu(error) from error
    if major < _NVRTC[0]:
        raise WorkError(
            f"the NVIDIA driver is for CUDA {major}, and CUDA {_NVRTC[0]} is installed. "
            + ("Update the driver" if major < 12 else f"Update it, or {_way_to_cuda_12()}")
        )
    return major, minor


def _no_gpu(cause: object) -> WorkError:
    cause = in_one_line(cause)
    return WorkError(f"no NVIDIA GPU was found: --backend cuda needs one. The driver says: {cause}")


def _too_old(device: Any, least: int) -> str:
    has = int(device.arch)
    remark = (
        f"CUDA skips the {device.name}: its compute capability is {has / 10}, under {least / 10}."
    )
    return remark + (f" To use it, {_way_to_cuda_12()}" if has >= LEAST_FOR_CUDA_12 else "")


def _way_to_cuda_12() -> str:
    return f"install CUDA 12: {command_to_install('cuda12')}"
