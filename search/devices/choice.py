"""Gives the device that a back end's name stands for. CUDA is loaded only when it is asked for."""

from functools import cache

from ...engine.errors import BadInputError, quoted
from .cpu import Cpu
from .device import CPU, CUDA, Device


def checked_backend(backend: str) -> str:
    if backend not in (CPU, CUDA):
        raise BadInputError(f"unknown back end {quoted(backend)}: use {CPU} or {CUDA}")
    return backend


@cache
def device_for(backend: str) -> Device:
    if checked_backend(backend) == CPU:
        return Cpu()
    from .cuda import Gpus

    return Gpus()
