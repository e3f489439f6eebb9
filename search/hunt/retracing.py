"""Checks a stored find's provenance, by deriving it again from its run's seed.

`rederive` plays the find's whole batch. `retrace` plays only the one start or island that gave it,
which keeps a check of a GPU's batch of a billion games to seconds on a CPU.
"""

from ...engine.errors import RetiredError
from ...engine.runs import Find, Run
from ..resolved import Search, resolve
from ..selection import Wanted
from ..strategies import strategy_named


def rederive(run: Run, batch: int, games: int, cards: int | None = None) -> list[Find]:
    """Plays a batch again, and returns its best finds and all that reach `cards` or `min_cards`.

    Pass this to `catalog.verify` to check provenance.
    """
    search = _search_of(run)
    wanted = Wanted(all_from=min(filter(None, (cards, run.settings.min_cards)), default=None))
    games = search.batch_at(run.seed, batch, games).games
    return search.finds(search.bundle_at(run.seed, batch, games, wanted))


def retrace(run: Run, batch: int, games: int, find: Find) -> list[Find]:
    """Plays only the start or island of the batch that a find names, and returns its finds.

    The list is empty if the batch has no such part, or if the strategy cannot play one alone.
    """
    search = _search_of(run)
    finds = search.strategy.retrace(search.batch_at(run.seed, batch, games), find)
    return [one for one in finds if isinstance(one, Find)]


def _search_of(run: Run) -> Search:
    if strategy_named(run.settings.strategy).version != run.settings.version:
        raise RetiredError(f"run {run.run} is of another version of {run.settings.strategy}")
    return resolve(run.settings)
