"""Holds the functions that run in the process of one device: a graphics card or the CPU."""

import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import NamedTuple

from ...tracking.runs import Settings
from ...wording.errors import WorkError
from ..devices import choice
from ..devices.choice import CPU, Card
from ..devices.machine import cpu_name, lower_every_threads_priority
from ..duty import Duty
from ..resolved import Search
from ..selection import Wanted
from ..strategies import register
from ..strategy import BatchResults, Bundle, Strategy


class Machine(NamedTuple):
    """Describes the CPU or graphics card that plays a run's games."""

    device: str
    kernel: str  # for a card, its back end
    batches_in_a_bundle: int = 1
    remarks: tuple[str, ...] = ()


def names_of(machines: Iterable[Machine]) -> str:
    counts = Counter(machine.device for machine in machines)
    return ", ".join(f"{count} x {name}" if count > 1 else name for name, count in counts.items())


class Order(NamedTuple):
    """A bundle as it is sent to another process: `games` games, from batch `first_batch` on.
    `wanted` says how long a game must be for the run to store it."""

    settings: Settings
    seed: int
    first_batch: int
    games: int
    wanted: Wanted

    @staticmethod
    def of(bundle: Bundle) -> "Order":
        first = bundle.first
        return Order(first.settings, first.seed, first.index, bundle.games, first.bar.wanted)


class Usage(NamedTuple):
    """The seconds of GPU and CPU time that a process has used since it was last asked."""

    card_seconds: float
    core_seconds: float
    longest_wait: float  # seconds for which the oldest unanswered call to the driver has lasted


class _State:
    backend, duty, lock = CPU, Duty(), Lock()
    card_seconds = core_seconds = 0.0  # as last reported


def _strategy_of(strategy: type[Strategy], settings: Settings) -> Strategy:
    """Registers the strategy in this process and returns it. Raises if its version is not the
    run's, as happens when bmn is updated during a hunt and a device then restarts."""
    if strategy.version != settings.version:
        raise WorkError("bmn has been updated: stop the hunt, and start it again")
    register(strategy)
    return Search.of(settings).strategy


def prepare_the_cpu(strategy: type[Strategy], settings: Settings) -> Machine:
    """Compiles the run's kernels for the CPU, and returns a description of the CPU."""
    searcher = _strategy_of(strategy, settings)
    searcher.prepare(settings, CPU)
    return Machine(cpu_name(), searcher.kernel(settings))


def open_the_cores(
    strategy: type[Strategy], settings: Settings, duty: int, is_low: bool
) -> Machine:
    machine, _State.duty = prepare_the_cpu(strategy, settings), Duty(duty)
    if is_low:
        lower_every_threads_priority()
    return machine


def open_a_card(card: Card, strategy: type[Strategy], settings: Settings, duty: int) -> Machine:
    """Opens the card, compiles for it, and tests it against the CPU."""
    searcher = _strategy_of(strategy, settings)
    choice.open_card(card)
    _State.backend, _State.duty = card.backend, Duty(duty)
    searcher.prepare(settings, card.backend)
    return Machine(card.name, card.backend, searcher.batches_in_a_bundle(settings, card.backend))


def usage() -> Usage:
    card = None if _State.backend == CPU else choice.gpu(_State.backend)
    with _State.lock:
        before = _State.card_seconds, _State.core_seconds
        _State.card_seconds = card.busy_seconds if card else 0
        _State.core_seconds = time.process_time()
        used = _State.card_seconds - before[0], _State.core_seconds - before[1]
    return Usage(*used, card.longest_wait if card else 0)


def play(order: Order) -> BatchResults:
    search = Search.of(order.settings)
    return search.play(search.bundle_at(*order[1:], backend=_State.backend, duty=_State.duty))


def play_and_measure(order: Order, threads: int) -> tuple[BatchResults, Usage]:
    """Plays a bundle on this process's card, or else on `threads` threads. Returns the results, and
    the GPU and CPU time used since that was last reported."""
    return _play_on_threads(order, threads) if _State.backend == CPU else play(order), usage()


def _play_on_threads(order: Order, threads: int) -> BatchResults:
    """Plays a bundle on `threads` threads, which take a batch at a time, and merges the results."""
    bundle = Search.of(order.settings).bundle_at(*order[1:])
    orders = (order._replace(first_batch=batch.index, games=batch.games) for batch in bundle)
    return dict(pair for results in _pool(threads).map(play, orders) for pair in results.items())


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)
