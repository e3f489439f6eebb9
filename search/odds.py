"""The odds of passing the record: an extrapolation, set out in docs/hunting.md."""

import math
from typing import NamedTuple

from ..engine.records import Run, Settings

# One random standard deal in exp(cards / _SCALE) / _SHARE lasts that many cards.
_SHARE, _SCALE = 1.28, 205.2

# Finds for each game played, against random deals. Rewinding meets a long family anywhere before
# its last `threshold` cards, so its gain is slope * (cards - threshold + _SCALE) / _SCALE.
_REWINDING = {("rewind", 1): (1.26, 1483)}  # slope, and the threshold unless the run has its own
_FLAT_GAINS = {("random", 1): 1.0, ("climb", 1): 5.0}

PROVEN_LONGEST = {"camicia": 4663}  # by N1k06's exhaustive search


class Odds(NamedTuple):
    chance: float  # that a run of this many games passes the record
    seconds_to_expect_one: float | None


def finds_per_game(settings: Settings, cards: int) -> float | None:
    """How often a strategy finds a standard game of `cards` or more. None if it is unmeasured."""
    name = settings.strategy, settings.version or 0
    gain = None if settings.start else _FLAT_GAINS.get(name)
    if name in _REWINDING:
        slope, threshold = _REWINDING[name]
        threshold = threshold if settings.survivor_cards is None else settings.survivor_cards
        gain = slope * (max(cards - threshold, 0) + _SCALE) / _SCALE
    return None if gain is None else gain * _SHARE * math.exp(-cards / _SCALE)


def odds_of_passing(record: int, run: Run) -> Odds | None:
    settings = run.settings
    if record == PROVEN_LONGEST.get(settings.deck):
        return Odds(0.0, None)
    rate = finds_per_game(settings, record + 1)
    if settings.deck != "standard" or not rate or not run.games or not run.seconds:
        return None
    return Odds(-math.expm1(-rate * run.games), run.seconds / (rate * run.games))
