"""What plays batches is asked to do, be it this process or a cluster's worker."""

from dataclasses import replace
from typing import NamedTuple

from ...engine import version as this_release
from ...engine.cards import Deck
from ...engine.records import Settings
from ..strategy import Harvest, Strategy, batch_at, harvest, register, strategy_for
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
    if backend != CPU:
        processor(backend).prepare(Deck.parse(settings.deck))
    strategy_for(settings).warm_up(settings)
    kernel = strategy_for(settings).kernel(settings) if backend == CPU else "word"
    return Machine(processor(backend).name, kernel)


def play(settings: Settings, seed: int, index: int, games: int, backend: str) -> Harvest:
    return harvest(replace(batch_at(settings, seed, index, games), backend=backend))
