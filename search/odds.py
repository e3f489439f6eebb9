"""The odds of passing the record: an extrapolation, set out in docs/hunting.md."""

import math
from typing import NamedTuple

from ..engine.runs import Run
from .strategy import Strategy

# One random standard deal in exp(cards / _SCALE) / _SHARE lasts that many cards.
_SHARE, _SCALE = 1.28, 205.2

PROVEN_LONGEST = {"camicia": 4663}  # by N1k06's exhaustive search


class Odds(NamedTuple):
    chance: float  # that a run of this many games passes the record
    seconds_to_expect_one: float | None


def ways_in(cards: int, cards_needed: float) -> float:
    """The gain of rewinding, but for a factor: a search meets a family of `cards` cards or more
    if it starts anywhere on it that leaves room for the `cards_needed` to be noticed."""
    return (max(cards - cards_needed, 0) + _SCALE) / _SCALE


def families_expected(strategy: Strategy, run: Run, cards: int) -> float | None:
    """How many of `cards` or more the run should have found. None if its odds are unmeasured."""
    gain = strategy.gain(run.settings, cards) if run.settings.deck == "standard" else None
    return None if gain is None else run.games * gain * _SHARE * math.exp(-cards / _SCALE)


def odds_of_passing(record: int, strategy: Strategy, run: Run) -> Odds | None:
    if record == PROVEN_LONGEST.get(run.settings.deck):
        return Odds(0.0, None)
    expected = families_expected(strategy, run, record + 1)
    if not expected or not run.seconds:
        return None
    return Odds(-math.expm1(-expected), run.seconds / expected)
