"""Chooses the GPUs that the installed CUDA can compile for, and explains if there is none."""

from typing import Any

from numba import cuda

from ...engine.errors import WorkError
from ...engine.kernels.jit import IS_SIMULATED
from ...engine.shell import command_to_install

LEAST_FOR_CUDA_12 = (5, 0)  # compute capability


def name_of(device: Any) -> str:
    return str(device.name.decode() if isinstance(device.name, bytes) else device.name)


def usable_gpus() -> tuple[list[Any], tuple[str, ...]]:
    """The devices, and a remark on each that is left out."""
    if not cuda.is_available():
        raise WorkError(
            f"no NVIDIA GPU was found: --backend cuda needs one. The driver says: {_driver_error()}"
        )
    if IS_SIMULATED:
        return list(cuda.gpus), ()
    (toolkit, driver), least = _versions(), _least_capability()
    if driver < toolkit:
        raise WorkError(
            f"the NVIDIA driver is for CUDA {driver}, and CUDA {toolkit} is installed. "
            + ("Update the driver" if driver < 12 else f"Update it, or {_way_to_cuda_12()}")
        )
    usable = [device for device in cuda.gpus if device.compute_capability >= least]
    remarks = tuple(_too_old(device, least) for device in cuda.gpus if device not in usable)
    if not usable:
        raise WorkError(f"no GPU can be used. {' '.join(remarks)}")
    return usable, remarks


def _driver_error() -> str:
    return " ".join(str(cuda.cuda_error() or "it sees no device").split())


def _versions() -> tuple[int, int]:
    """The major version of CUDA that is installed, and that the driver is for."""
    from numba.cuda.cudadrv import driver, runtime  # the simulator lacks these

    return runtime.get_version()[0], driver.get_version()[0]


def _least_capability() -> tuple[int, int]:
    from numba.cuda.cudadrv import nvrtc

    major, minor = min(nvrtc.get_supported_ccs())
    return major, minor


def _too_old(device: Any, least: tuple[int, int]) -> str:
    has, needed = (".".join(map(str, one)) for one in (device.compute_capability, least))
    remark = f"Skipping the {name_of(device)}: its compute capability is {has}, under {needed}."
    could_serve = device.compute_capability >= LEAST_FOR_CUDA_12
    return remark + (f" To use it, {_way_to_cuda_12()}" if could_serve else "")


def _way_to_cuda_12() -> str:
    return f"install CUDA 12: {command_to_install('cuda12')}"
