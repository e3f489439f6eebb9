"""Derives a stored find again from its run's seed."""

from ..engine.records import Find, Run
from .resolved import resolve
from .strategy import notable


def rederive(run: Run, batch: int, games: int) -> list[Find]:
    """The finds of one batch of a run. Pass this to `catalog.verify` to check provenance."""
    search = resolve(run.settings)
    return search.harvest(search.batch_at(run.seed, batch, games)).finds


def retrace(run: Run, batch: int, games: int, start: str) -> list[Find]:
    """What comes of the game that starts as `start`, in a batch that would be slow to `rederive`.

    It is empty if the strategy does not pick out such a game.
    """
    search = resolve(run.settings)
    finds = search.strategy.retrace(search.batch_at(run.seed, batch, games), start)
    return notable(finds, run.settings.min_cards)
