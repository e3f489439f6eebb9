"""Tells which graphics cards a machine has, and which of bmn's pip extras they need.

It imports only the standard library, so that `scripts/run.py` can ask before anything is installed.
"""

import ctypes
import os
import sys
from pathlib import Path

NVIDIA, AMD, INTEL = 0x10DE, 0x1002, 0x8086  # the makers' numbers on the PCI bus

_DRIVER_FOR_CUDA_13, _CAPABILITY_FOR_CUDA_13 = 13_000, (7, 5)
_MAJOR, _MINOR = 75, 76  # the attributes that give a card's compute capability
_LINUX_CARDS = Path("/sys/class/drm")
_ADVICE = {
    AMD: "On Debian 13, Ubuntu 24.04 or later, add one with: sudo apt install rocm-opencl-icd. "
    "Elsewhere, install AMD's ROCm.",
    INTEL: "On Debian 12 or Ubuntu, add one with: sudo apt install intel-opencl-icd. "
    "Elsewhere, install Intel's compute runtime.",
}


def _nvidias_driver() -> "ctypes.CDLL | None":
    """Loads NVIDIA's driver library, or returns None if it cannot. This is a surer sign of a card
    than the program nvidia-smi, which WSL may lack."""
    try:
        return ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return None


def has_nvidia() -> bool:
    return _nvidias_driver() is not None


def _other_makers() -> "list[int]":
    """Returns the PCI numbers of AMD and of Intel, each if Linux sees a graphics card of theirs."""
    seen = {int(path.read_text(), 16) for path in _LINUX_CARDS.glob("renderD*/device/vendor")}
    return [maker for maker in _ADVICE if maker in seen]


def _may_have_another_makers_card() -> bool:
    """Guesses whether there is a GPU that is not NVIDIA's. Every Mac has one. On Windows it looks
    for OpenCL, which every GPU's driver installs."""
    if sys.platform == "win32":
        return Path(os.environ["SYSTEMROOT"], "System32", "OpenCL.dll").exists()
    return sys.platform == "darwin" or bool(_other_makers())


def has_opencl_card() -> bool:
    return _may_have_another_makers_card() or has_nvidia()


def advice_on_drivers() -> str:
    makers = _other_makers()
    return _ADVICE[makers[0]] if makers else "Install the latest driver of your card's maker."


def cuda_extra() -> "str | None":
    """Returns the pip extra that suits NVIDIA's driver and cards here: "cuda" if all can run CUDA
    13, and else "cuda12". Returns None if the driver is missing or does not start."""
    driver = _nvidias_driver()
    if driver is None or driver.cuInit(0) != 0:
        return None

    def ask(function: str, *arguments: int) -> int:
        answer = ctypes.c_int()
        getattr(driver, function)(ctypes.byref(answer), *arguments)
        return answer.value

    devices = [ask("cuDeviceGet", number) for number in range(ask("cuDeviceGetCount"))]
    capabilities = (
        tuple(ask("cuDeviceGetAttribute", part, device) for part in (_MAJOR, _MINOR))
        for device in devices
    )
    are_new = all(capability >= _CAPABILITY_FOR_CUDA_13 for capability in capabilities)
    return "cuda" if are_new and ask("cuDriverGetVersion") >= _DRIVER_FOR_CUDA_13 else "cuda12"


def gpu_extras() -> "list[str]":
    """Names the extras that this machine's cards need."""
    return list(filter(None, [cuda_extra(), "opencl" if _may_have_another_makers_card() else None]))
