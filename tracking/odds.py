"""Estimates what a hunt can expect to find, by the extrapolation set out in docs/methods.md.

A strategy's *gain* is how many times likelier one of its games is to yield a long find than a
random deal is. This module loads no kernel, so `status` and the report need not wait for numba.
"""

import math
from collections.abc import Callable
from typing import NamedTuple, TypeAlias

from .runs import Run, Settings

# One random standard deal in exp(cards / _SCALE) / _SHARE lasts that many cards.
_SHARE, _SCALE = 1.28, 205.2

MEAN_CARDS = 255  # of a random standard deal

# The longest games that others have proven by playing every deal: the cards, and the source.
PROVEN_LONGEST = {"camicia": (4663, "github.com/N1k06/cudacamicia")}

Gain: TypeAlias = Callable[[Settings, int], float | None]


class _Rewinding(NamedTuple):
    """The constants for the gain of a strategy that rewinds: it plays backwards from each game that
    lasts a threshold number of cards, and so finds the longest deal of that game's family."""

    factor: float  # scales the gain, and is fitted to real runs
    usual_threshold: int  # in cards; used if the run sets no `survivor_cards`
    inherited: int  # cards that a bred game shares with its parent, which add to the threshold


_REWINDING = {"breed": _Rewinding(2.4, 1483, 215), "rewind": _Rewinding(1.26, 1483, 0)}
_FIRST_BREEDING = _Rewinding(2.8, 1433, 215)  # for stored runs of version 1 of `breed`
_CLIMBING_GAIN = 5.0


def _rewinding(settings: Settings) -> _Rewinding | None:
    if settings.version == 1 and settings.strategy == "breed":
        return _FIRST_BREEDING
    return _REWINDING.get(settings.strategy)


def cards_needed(settings: Settings) -> int:
    """Returns the least length of a family that the search can find, in the model of the odds. A
    strategy that rewinds does so only from games that last this many cards. For any other strategy
    it returns 0."""
    if not (strategy := _rewinding(settings)):
        return 0
    given = settings.survivor_cards
    return strategy.inherited + (strategy.usual_threshold if given is None else given)


def measured_gain(settings: Settings, cards: int) -> float | None:
    """Returns a built-in strategy's gain for finds that last at least `cards` cards, or None if
    nobody has measured that strategy."""
    if strategy := _rewinding(settings):
        ways_in = 1 + max(cards - cards_needed(settings), 0) / _SCALE
        return strategy.factor * ways_in
    if settings.strategy == "climb" and not settings.start:
        return _CLIMBING_GAIN
    return 1.0 if settings.strategy == "random" else None


def chance_of_a_game(settings: Settings, cards: int, gain: Gain = measured_gain) -> float | None:
    """Returns the chance that one game of a hunt yields a find that lasts at least `cards` cards.
    It is None if the strategy's gain is unknown, or the deck is not the standard one."""
    times = gain(settings, cards) if settings.deck == "standard" else None
    return None if times is None else times * _SHARE * math.exp(-cards / _SCALE)


def chance_of_any(expected: float) -> float:
    """Returns the chance of at least one find, given the number of finds expected."""
    return -math.expm1(-expected)


def expected_for(chance: float) -> float:
    """Returns the number of expected finds that gives this chance of at least one."""
    return -math.log1p(-chance)


def cards_reached(settings: Settings, games: float, expected: float) -> int | None:
    """Returns the length in cards such that a hunt of `games` games finds, on average, `expected`
    families at least that long. It is None if the odds are unknown."""
    cards = 0.0
    for _ in range(8):  # the gain changes slowly with the length, so each round gains a digit
        if (chance := chance_of_a_game(settings, round(cards))) is None:
            return None
        cards = max(cards + _SCALE * math.log(games * chance / expected), 0)
    return round(cards)


class Odds(NamedTuple):
    chance: float  # that a run of this many games passes the record
    seconds_to_expect_one: float | None


def odds_of_passing(record: int, run: Run, gain: Gain) -> Odds | None:
    if (proven := PROVEN_LONGEST.get(run.settings.deck)) and record == proven[0]:
        return Odds(0.0, None)
    expected = run.games * (chance_of_a_game(run.settings, record + 1, gain) or 0)
    if not expected or not run.seconds:
        return None
    return Odds(chance_of_any(expected), run.seconds / expected)
