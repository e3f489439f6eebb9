"""Derives a stored find again from its run's seed."""

from ..engine.records import Find, Run
from .settings import checked
from .strategy import batch_at, harvest


def rederive(run: Run, batch: int, games: int) -> list[Find]:
    """The finds of one batch of a run. Pass this to `catalog.verify` to check provenance."""
    return harvest(batch_at(checked(run.settings), run.seed, batch, games)).finds
