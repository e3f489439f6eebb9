"""Starts the threads or the devices, or joins the cluster, that will play a run's batches."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from queue import SimpleQueue
from threading import Event
from typing import NamedTuple

from ...wording.errors import BadInputError
from ..devices.choice import AUTO, CPU, Card
from ..devices.machine import lower_this_threads_priority, thread_count
from ..devices.stream import GPU_COURTS, GPU_PLAIN
from ..duty import Duty
from ..resolved import Search
from ..strategy import BatchResults, Bundle
from . import discovery
from .device import Device, Way
from .in_process import Machine, open_the_cores, prepare_the_cpu
from .pool import EqualWorkers, Pool
from .sharing import Sharing
from .threads import Threads


class Hardware(NamedTuple):
    """Says which devices play a run, and how hard they work. No find depends on it."""

    backend: str
    cluster: str | None
    threads: int | None
    duty: int = 100
    has_low_priority: bool = True


def _obstacle(search: Search, backend: str) -> str | None:
    """Returns why a GPU cannot play this search, or None if it can."""
    if not search.strategy.plays_on_gpus:
        return f"strategy {search.strategy.name} does not run on {backend}"
    deck = search.settings.parsed_deck
    if deck.court_cards > GPU_COURTS or deck.plain_cards > GPU_PLAIN:
        return (
            f"deck {deck} is too large for {backend}: the limits are {GPU_COURTS} court cards and "
            f"{GPU_PLAIN} plain cards"
        )
    return None


def check(hardware: Hardware, search: Search) -> None:
    Duty(hardware.duty)
    if hardware.cluster is not None and hardware.threads is not None:
        raise BadInputError("--threads does not go with --cluster: each worker has its --nthreads")
    if hardware.cluster is not None and hardware.duty != 100:
        raise BadInputError("--duty does not go with --cluster: it is for this machine")
    if hardware.backend not in (AUTO, CPU) and (obstacle := _obstacle(search, hardware.backend)):
        raise BadInputError(obstacle)


@contextmanager
def assembled(
    hardware: Hardware, search: Search, tell: Callable[[str], None], stop: Event
) -> Iterator[Pool]:
    """Compiles and tests what the run needs, and yields the pool of workers that will play it.

    The pool is closed when the `with` block ends. `tell` shows the user a message, and setting
    `stop` ends the wait for cards or for a cluster's workers.
    """
    check(hardware, search)
    if hardware.cluster is not None:
        from .cluster import Cluster

        backend = CPU if hardware.backend == AUTO else hardware.backend
        with Cluster(hardware.cluster, search, backend, tell) as cluster:
            yield EqualWorkers(cluster, backend, cluster.wait_for_workers(stop), is_a_cluster=True)
        return
    count = thread_count(hardware.threads)
    if hardware.threads not in (None, count):
        tell(f"Using {count} threads: more would only wait for this machine's cores.")
    hardware = hardware._replace(threads=hardware.threads and count)
    is_for_the_cpu = hardware.backend == CPU or _obstacle(search, hardware.backend)
    cards = [] if is_for_the_cpu else discovery.cards_for(hardware.backend, tell)
    cpu = prepare_the_cpu(type(search.strategy), search.settings)  # once, for every process
    if cards:
        with _on_devices(cards, cpu, hardware, search, tell, stop) as pool:
            yield pool
    else:
        with _on_threads(count, hardware, search) as threads:
            yield EqualWorkers(threads, CPU, [(count, cpu)])


@contextmanager
def _on_threads(
    count: int, hardware: Hardware, search: Search
) -> Iterator[Threads[Bundle, BatchResults]]:
    duty, cancelled = Duty(hardware.duty), Event()

    def play(bundle: Bundle) -> BatchResults:
        first = replace(bundle.first, duty=duty, cancelled=cancelled)
        return search.play(replace(bundle, first=first))

    try:
        with Threads(play, count, _be_nice if hardware.has_low_priority else None) as threads:
            yield threads
    finally:
        cancelled.set()


@contextmanager
def _on_devices(
    cards: list[Card],
    cpu: Machine,
    hardware: Hardware,
    search: Search,
    tell: Callable[[str], None],
    stop: Event,
) -> Iterator[Sharing]:
    """Yields a pool with a process for each GPU and, with `--backend auto`, one for the CPU.

    The CPU does not hunt in this process, because a thread of the lowest priority could be left
    waiting while it holds the GIL, and so starve the GPUs.
    """
    news: SimpleQueue[str] = SimpleQueue()
    devices = discovery.devices_for(cards, search, hardware.duty, news.put)
    if hardware.backend == AUTO:
        work = type(search.strategy), search.settings, hardware.duty, hardware.has_low_priority
        way = Way(cpu.kernel, partial(open_the_cores, *work))
        devices.append(Device(cpu.device, [way], news.put, is_a_card=False))
    with ExitStack() as stack:
        for device in devices:
            stack.callback(device.close)
        discovery.wait_for_their_tests(devices, stop)
        yield Sharing(devices, hardware.threads, hardware.duty, news, tell)


def _be_nice() -> None:
    with suppress(OSError):  # a sandbox may forbid it
        lower_this_threads_priority()
