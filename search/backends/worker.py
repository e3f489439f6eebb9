"""What plays batches is asked to do, be it this process or a cluster's worker."""

from dataclasses import replace
from typing import NamedTuple

from ...engine import version as this_release
from ...engine.records import Settings
from ..resolved import Search
from ..strategy import Harvest, Strategy, register
from .processors import CPU, processor


class Machine(NamedTuple):
    processor: str
    kernel: str


def version() -> str:
    """Coordinators of other releases call this by name, so it stays as it is."""
    return this_release.VERSION


def prepare(strategy: type[Strategy], settings: Settings, backend: str) -> Machine:
    """Compiles what the run needs, and checks the back end."""
    register(strategy)
    searcher = Search.of(settings).strategy
    if backend != CPU:
        processor(backend).prepare(settings.parsed_deck)
    searcher.warm_up_on(settings, backend)
    return Machine(processor(backend).name, searcher.kernel(settings) if backend == CPU else "word")


def play(settings: Settings, seed: int, index: int, games: int, backend: str) -> Harvest:
    search = Search.of(settings)
    return search.harvest(replace(search.batch_at(seed, index, games), backend=backend))
