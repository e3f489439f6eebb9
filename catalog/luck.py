"""Judges a run's luck, by comparing its number of long finds with the number expected."""

from typing import Literal, NamedTuple, TypeAlias

from ..tracking import odds
from ..tracking.runs import Run
from ..tracking.standings import STANDINGS
from .team.effort import Efforts, complete_from

Luck: TypeAlias = Literal["as expected", "lucky", "too few"]

# The cutoff is set where this many finds are expected: enough to notice if the rate has halved, and
# fewer than the STANDINGS that a run keeps.
_FINDS_TO_JUDGE_BY = 30
_SURPRISING, _FIT_ERROR = 0.001, 1.15  # a probability, and the factor the odds may be off by


class LongFinds(NamedTuple):
    """How many families at least `cards` long a run has found, and how many were to be expected."""

    cards: int
    found: int  # at most STANDINGS
    expected: float

    @property
    def luck(self) -> Luck:
        from scipy.special import pdtr, pdtrc  # the two tails of Poisson's law; slow to load

        if pdtr(self.found, self.expected / _FIT_ERROR) < _SURPRISING:
            return "too few"
        if self.found and pdtrc(self.found - 1, self.expected * _FIT_ERROR) < _SURPRISING:
            return "lucky"
        return "as expected"


def long_finds(efforts: Efforts, run: Run) -> LongFinds | None:
    """Counts the families that a run has found at or above a cutoff length, beside the number
    expected. Returns None if the run has no games or its odds are unknown.

    The cutoff depends on the run's settings and number of games, and not on its finds, which would
    bias the comparison.
    """
    cards = odds.cards_reached(run.settings, run.games, _FINDS_TO_JUDGE_BY) if run.games else None
    if cards is None:
        return None
    cards = max(cards // 100 * 100, complete_from(run))
    lengths = efforts.evidence(run.run).lengths if run.received else run.standings.get("length", [])
    expected = run.games * (odds.chance_of_a_game(run.settings, cards) or 0)
    if not (run.true_standings or run.settings.min_cards):  # each batch kept only its best find
        ((size,),) = efforts.catalog.tuples(
            "SELECT max(batch_games) FROM find WHERE run = ?", run.run
        )
        batches = run.games / (size or run.games)
        expected = batches * odds.chance_of_any(expected / batches)
    return LongFinds(cards, min(sum(length >= cards for length in lengths), STANDINGS), expected)
