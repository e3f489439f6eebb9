"""Gets threads or a cluster ready to play the batches of a run."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event
from typing import NamedTuple

from ...engine.errors import BadInputError
from ...engine.kernels.word_trick import MAX_COURTS, MAX_PLAIN
from ..machine import thread_count
from ..resolved import Search
from ..strategy import Batch, Harvest
from . import worker
from .ordered import OrderedMap
from .processors import CUDA, checked_backend
from .threads import Threads


class Place(NamedTuple):
    """Where a run is played. No find depends on it."""

    backend: str
    cluster: str | None
    threads: int | None


class Crew(NamedTuple):
    players: OrderedMap[Batch, Harvest]
    backend: str
    machines: list[tuple[int, worker.Machine]]  # each with its threads


def _check(place: Place, search: Search) -> None:
    if place.cluster is not None and place.threads is not None:
        raise BadInputError("--threads does not go with --cluster: each worker has its --nthreads")
    if checked_backend(place.backend) not in search.strategy.backends:
        raise BadInputError(f"strategy {search.strategy.name} does not run on {place.backend}")
    if place.backend == CUDA:
        deck = search.settings.parsed_deck
        if deck.court_cards > MAX_COURTS or deck.plain_cards > MAX_PLAIN:
            raise BadInputError(
                f"deck {deck} is too large for {CUDA}: the limits are {MAX_COURTS} court cards "
                f"and {MAX_PLAIN} plain cards"
            )


@contextmanager
def assembled(
    place: Place, search: Search, tell: Callable[[str], None], stop: Event
) -> Iterator[Crew]:
    _check(place, search)
    if place.cluster is None:
        count = thread_count(place.threads)
        machine = worker.prepare(type(search.strategy), search.settings, place.backend)
        with Threads(search.harvest, count) as threads:
            yield Crew(threads, place.backend, [(count, machine)])
    else:
        from .cluster import Cluster

        with Cluster(place.cluster, search, place.backend, tell) as cluster:
            yield Crew(cluster, place.backend, cluster.wait_for_workers(stop))
