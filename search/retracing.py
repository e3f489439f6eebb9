"""Checks a stored find's provenance, by deriving it again from its run's seed.

`rederive` plays the find's whole batch. `retrace` plays only the one start or island that gave it,
which keeps a check of a GPU's batch of a billion games to seconds on a CPU.
"""

from ..engine.runs import Find, Run
from .resolved import resolve
from .strategy import gathered


def rederive(run: Run, batch: int, games: int) -> list[Find]:
    """The finds of one batch of a run. Pass this to `catalog.verify` to check provenance."""
    search = resolve(run.settings)
    return search.harvest([search.batch_at(run.seed, batch, games)])[0].finds


def retrace(run: Run, batch: int, games: int, find: Find) -> list[Find]:
    """What comes of the game or island that a find names, if the batch has it.

    It is empty if the strategy does not pick that out, or would as soon play the batch.
    """
    search = resolve(run.settings)
    finds = search.strategy.retrace(search.batch_at(run.seed, batch, games), find)
    return gathered(finds, run.settings.min_cards).finds
