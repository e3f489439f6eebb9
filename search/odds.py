"""The odds of passing the record: an extrapolation, set out in docs/hunting.md."""

import math
from typing import NamedTuple

from ..engine.records import Run

# One random standard deal in exp(cards / _SCALE) / _SHARE lasts that many cards.
_SHARE, _SCALE = 1.28, 205.2

# Finds for each game played, against random deals: gain * (cards - onset) / _SCALE.
_LINEAR_GAINS = {("rewind", 1): (1.2, 1700)}
_FLAT_GAINS = {("random", 1): 1.0, ("climb", 1): 1.0}

PROVEN_LONGEST = {"camicia": 4663}  # by N1k06's exhaustive search


class Odds(NamedTuple):
    chance: float  # that a run of this many games passes the record
    seconds_to_expect_one: float | None


def finds_per_game(strategy: str, version: int | None, cards: int) -> float | None:
    """How often a strategy finds a standard game of `cards` or more. None if it is unmeasured."""
    gain = _FLAT_GAINS.get((strategy, version or 0))
    if linear := _LINEAR_GAINS.get((strategy, version or 0)):
        gain = linear[0] * max(cards - linear[1], _SCALE) / _SCALE
    return None if gain is None else gain * _SHARE * math.exp(-cards / _SCALE)


def odds_of_passing(record: int, run: Run) -> Odds | None:
    settings = run.settings
    if record == PROVEN_LONGEST.get(settings.deck):
        return Odds(0.0, None)
    rate = finds_per_game(settings.strategy, settings.version, record + 1)
    if settings.deck != "standard" or not rate or not run.games or not run.seconds:
        return None
    return Odds(-math.expm1(-rate * run.games), run.seconds / (rate * run.games))
