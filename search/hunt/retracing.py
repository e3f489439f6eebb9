"""Checks that a stored find really came from its run, by deriving it again from the run's seed.

`rederive` plays the find's whole batch. `retrace` plays only the part that gave the find: one dealt
position, or one island of `breed`. So a CPU checks a GPU's batch of a billion games in seconds.
"""

from ...tracking.runs import Find, Run
from ...wording.errors import RetiredError
from ..resolved import Search, resolve
from ..selection import Wanted
from ..strategies import strategy_named


def rederive(run: Run, batch: int, games: int, cards: int | None = None) -> list[Find]:
    """Plays the run's batch number `batch` again, cut short to at most `games` games.

    Returns its best finds, and all that are at least `cards` long or reach the run's `min_cards`.
    Pass this function to `catalog.verify` to check where finds came from.
    """
    search = _search_of(run)
    wanted = Wanted(all_from=min(filter(None, (cards, run.settings.min_cards)), default=None))
    games = search.batch_at(run.seed, batch, games).games
    return search.finds(search.bundle_at(run.seed, batch, games, wanted))


def retrace(run: Run, batch: int, games: int, find: Find) -> list[Find]:
    """Plays only the part of the batch that `find` says it came from, and returns its finds.

    The list is empty if the batch has no such part, or if the strategy cannot play one alone.
    """
    search = _search_of(run)
    finds = search.strategy.retrace(search.batch_at(run.seed, batch, games), find)
    return [one for one in finds if isinstance(one, Find)]


def _search_of(run: Run) -> Search:
    if strategy_named(run.settings.strategy).version != run.settings.version:
        raise RetiredError(f"run {run.run} is of another version of {run.settings.strategy}")
    return resolve(run.settings)
