"""Gives the device that a back end's name stands for. CUDA is loaded only when it is asked for."""

from functools import cache

from ...engine.errors import BadInputError, quoted
from .cpu import Cpu
from .device import CPU, CUDA, Device
from .gpus import Gpus


def checked_backend(backend: str) -> str:
    if backend not in (CPU, CUDA):
        raise BadInputError(f"unknown back end {quoted(backend)}: use {CPU} or {CUDA}")
    return backend


@cache
def gpus() -> Gpus:
    from .cuda import nvidia_gpus

    return nvidia_gpus()


def device_for(backend: str) -> Device:
    return Cpu() if checked_backend(backend) == CPU else gpus()
