"""Derives a stored find again from its run's seed."""

from dataclasses import replace

from ..engine.records import Find, Run
from .settings import checked
from .strategy import batch_at, harvest, strategy_for

_QUICK_TO_PLAY = 1 << 22  # games


def rederive(run: Run, batch: int, games: int) -> list[Find]:
    """The finds of one batch of a run. Pass this to `catalog.verify` to check provenance."""
    return harvest(batch_at(checked(run.settings), run.seed, batch, games)).finds


def retrace(run: Run, batch: int, games: int, start: str) -> list[Find]:
    """What the game that starts as `start` gives, in a batch that would be slow to `rederive`.

    It is empty for a small batch, or if the strategy cannot pick out such a game.
    """
    whole = batch_at(checked(run.settings), run.seed, batch, games)
    if whole.games <= _QUICK_TO_PLAY:
        return []
    game = strategy_for(whole.settings).game_that_starts_as(whole, start)
    return [] if game is None else harvest(replace(whole, first_game=game, games=1)).finds
