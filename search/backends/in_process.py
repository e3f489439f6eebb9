"""Holds the functions that run in the process of one device: a card, or the cores beside cards."""

import time
from collections import Counter
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import NamedTuple

from ...engine.errors import WorkError
from ...engine.runs import Settings
from ..devices import choice
from ..devices.choice import CPU, Card
from ..devices.machine import cpu_name, lower_every_threads_priority
from ..duty import Duty
from ..resolved import Search
from ..selection import Wanted
from ..strategies import register
from ..strategy import Bundle, Harvests, Strategy


class Machine(NamedTuple):
    """Describes what plays a run's games."""

    device: str
    kernel: str  # for a card, its back end
    batches_in_a_bundle: int = 1
    remarks: tuple[str, ...] = ()


def names_of(machines: Iterable[Machine]) -> str:
    counts = Counter(machine.device for machine in machines)
    return ", ".join(f"{count} x {name}" if count > 1 else name for name, count in counts.items())


class Order(NamedTuple):
    """A bundle as it is sent to another process: `games` games, from batch `first_batch` on."""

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
    """Says what a process has used since it was last asked."""

    card_seconds: float
    core_seconds: float
    longest_wait: float  # for an answer of the driver that has not come yet


class _State:
    backend, duty, lock = CPU, Duty(), Lock()
    card_seconds = core_seconds = 0.0  # as last reported


def _strategy_of(strategy: type[Strategy], settings: Settings) -> Strategy:
    """A fresh process loads bmn as it is now, and that may have been updated during the hunt."""
    if strategy.version != settings.version:
        raise WorkError("bmn has been updated: stop the hunt, and start it again")
    register(strategy)
    return Search.of(settings).strategy


def prepare_the_cpu(strategy: type[Strategy], settings: Settings) -> Machine:
    """Compiles what the run needs."""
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


def play(order: Order) -> Harvests:
    search = Search.of(order.settings)
    return search.harvest(search.bundle_at(*order[1:], backend=_State.backend, duty=_State.duty))


def play_and_measure(order: Order, threads: int) -> tuple[Harvests, Usage]:
    """Plays a bundle on this process's card, or else on so many threads."""
    return _play_on_threads(order, threads) if _State.backend == CPU else play(order), usage()


def _play_on_threads(order: Order, threads: int) -> Harvests:
    """Plays each batch by itself, so that the threads share the bundle."""
    bundle = Search.of(order.settings).bundle_at(*order[1:])
    orders = (order._replace(first_batch=batch.index, games=batch.games) for batch in bundle)
    return dict(pair for harvests in _pool(threads).map(play, orders) for pair in harvests.items())


@cache
def _pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads)
