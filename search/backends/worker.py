"""Defines the three calls that a hunt makes on a worker of a Dask cluster.

Dask sends a function by its module and name. A hunt of any release must be able to ask a worker for
its version, so this module stays where it is.
"""

import logging
import time
from collections import Counter
from contextlib import suppress
from threading import Event, Lock

from ...tracking.runs import Settings
from ...version import VERSION
from ...wording.errors import GpuError, WrongResultError
from ..devices.choice import CPU
from ..resolved import Search
from ..strategy import BatchResults, Strategy
from . import discovery, in_process
from .device import Device
from .in_process import Machine, Order

_cards: dict[str, list[Device]] = {}  # by back end; each has its process, as in a local hunt
_bundles_held, _lock = Counter[Device](), Lock()


def version() -> str:
    """Returns bmn's version. Other releases call this by name, so it must not change."""
    return VERSION


def prepare(strategy: type[Strategy], settings: Settings, backend: str) -> Machine:
    """Compiles what the run needs, and describes the worker's hardware. For a GPU's back end, it
    opens and tests the graphics cards afresh."""
    cpu = in_process.prepare_the_cpu(strategy, settings)
    if backend == CPU:
        return cpu
    remarks, log = list[str](), logging.getLogger("bmn").warning
    cards = discovery.cards_for(backend, remarks.append)
    for earlier in _cards.get(backend, []):
        earlier.close()
    _cards[backend] = devices = discovery.devices_for(cards, Search.of(settings), 100, log)
    discovery.wait_for_their_tests(devices, Event())
    machines = [device.machine for device in devices if device.machine]
    batches = max(machine.batches_in_a_bundle for machine in machines)
    return Machine(in_process.names_of(machines), backend, batches, tuple(remarks))


def play(order: Order, backend: str) -> BatchResults:
    """Plays a bundle. If a GPU fails, it tries another, or waits until one is ready again."""
    if backend == CPU:
        return in_process.play(order)
    while not all(device.is_given_up for device in _cards[backend]):
        with _lock:
            ready = [device for device in _cards[backend] if device.is_ready]
            if device := min(ready, key=_bundles_held.__getitem__, default=None):
                _bundles_held[device] += 1
        if device is None:
            time.sleep(0.1)
            continue
        try:
            with suppress(GpuError):
                return device.call(in_process.play, order).result()
        finally:
            with _lock:
                _bundles_held[device] -= 1
    raise WrongResultError("every GPU has computed wrongly")
