"""Reads the results of a census, which is a run that plays every deal of a deck.

Its tally counts each deal under its length in cards, or under its cycle's id if it is endless. This
module loads no kernel, so `status` and the report need not wait for numba.
"""

from .runs import Run

CENSUS_STRATEGY = "census"


def lengths_counted(run: Run) -> dict[int, int]:
    """Returns how many deals have each length, leaving out cycles and undecided games."""
    lengths = {str(cards): cards for cards in range(1, (run.best_cards or 0) + 1)}
    return {
        lengths[key]: n for key, n in run.tally.items() if key in lengths and 0 < n <= run.games
    }


def is_complete(run: Run) -> bool:
    """Tells whether the run is a census whose counts cover every deal of its deck. A deal is
    covered if the tally has it as endless, or with a length no greater than the run's best."""
    if run.settings.strategy != CENSUS_STRATEGY:
        return False
    endless = sum(n for key, n in run.tally.items() if key.startswith("c-"))
    finished = sum(lengths_counted(run).values())
    return run.games == endless + finished == run.settings.parsed_deck.deals
