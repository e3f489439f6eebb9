"""Makes histograms and estimates with error bars, for samples of either game."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..engine.kernels.jit import Integers
from ..wording.errors import BadInputError, whole_number
from .backends.threads import Threads
from .devices.machine import thread_count

MAX_BINS = 100_000
SPREAD = 1.96
QUANTILES = {"q10": 0.1, "q25": 0.25, "median": 0.5, "q75": 0.75, "q90": 0.9, "q99": 0.99}

_TAIL_SHARE = 1 / 8
_FEWEST_IN_TAIL = 10


class Estimate(NamedTuple):
    value: float | None
    error: float | None  # one standard error; SPREAD of them either way give a 95% interval


def checked_bins(bins: int | None, width: int | None) -> tuple[int | None, int | None]:
    if bins is not None and width is not None:
        raise BadInputError("give the number of bins or their width, not both")
    return (
        None if bins is None else whole_number("bins", bins, 1, MAX_BINS),
        None if width is None else whole_number("the bin width", width, 1),
    )


class TailFit(NamedTuple):
    """A fit to the `games` games longer than `start`: lengths fall off as exp(-length / scale)."""

    start: int
    games: int
    scale: float
    error: float


@dataclass(frozen=True)
class Histogram:
    """Holds how many games had each length."""

    counts: Mapping[int, int]

    @staticmethod
    def tally(lengths: Integers) -> Counter[int]:
        values, counts = np.unique(lengths, return_counts=True)
        return Counter(dict(zip(values.tolist(), counts.tolist(), strict=True)))

    @property
    def games(self) -> int:
        return sum(self.counts.values())

    @property
    def mean(self) -> Estimate:
        games = self.games
        total, squares = (
            sum(n * length**power for length, n in self.counts.items()) for power in (1, 2)
        )
        if games < 2:
            return Estimate(total / games if games else None, None)
        return Estimate(
            total / games, math.sqrt((games * squares - total**2) / (games - 1)) / games
        )

    def quantile(self, share: float) -> int:
        """Returns the least length that at least `share` of the games do not exceed."""
        seen, wanted = 0, share * self.games
        for length in sorted(self.counts):
            seen += self.counts[length]
            if seen >= wanted:
                return length
        return max(self.counts, default=0)

    @property
    def tail(self) -> TailFit | None:
        """Fits a geometric distribution to the longest eighth of the games, by maximum likelihood.
        Returns None if they are too few, or if each is only 1 longer than the fit's `start`."""
        start = self.quantile(1 - _TAIL_SHARE)
        beyond = [(length - start, n) for length, n in self.counts.items() if length > start]
        count, excess = sum(n for _, n in beyond), sum(over * n for over, n in beyond)
        if count < _FEWEST_IN_TAIL or excess == count:
            return None
        scale, mean = -1 / math.log1p(-count / excess), excess / count
        # The error comes from the mean excess, so it holds even if the tail is not quite geometric.
        error_of_mean = Histogram(dict(beyond)).mean.error or 0
        return TailFit(start, count, scale, error_of_mean * scale**2 / (mean * (mean - 1)))

    def quantile_estimate(self, share: float) -> Estimate:
        """Estimates the quantile `share`. Its error is chosen so that SPREAD errors either way
        cover the 95% confidence interval, and is None if the sample is too small to give that
        interval. With no games, the value is None too."""
        if not self.games:
            return Estimate(None, None)
        reach = (SPREAD * math.sqrt(share * (1 - share) * self.games) + 1) / self.games
        low, value, high = (self.quantile(share + side * reach) for side in (-1, 0, 1))
        is_bounded = reach < share < 1 - reach
        return Estimate(value, max(value - low, high - value) / SPREAD if is_bounded else None)

    def estimates(self, unit: str) -> dict[str, Estimate]:
        quantiles = {name: self.quantile_estimate(share) for name, share in QUANTILES.items()}
        return {f"{name}_{unit}": one for name, one in {"mean": self.mean, **quantiles}.items()}

    @property
    def tail_estimates(self) -> dict[str, Estimate]:
        """Estimates how fast long games get rarer: the `scale` of `TailFit`, and the slope of
        ln(games) against length."""
        tail = self.tail
        return {
            "tail_scale": Estimate(tail and tail.scale, tail and tail.error),
            "tail_slope": Estimate(tail and -1 / tail.scale, tail and tail.error / tail.scale**2),
        }

    def binned(
        self, bins: int | None = None, width: int | None = None, *, usual: int = 100
    ) -> tuple[int, list[int]]:
        """Returns the width of a bin, and the number of games in each bin from length 0 on.

        Without `width`, it picks a round one that makes at most `bins` bins (by default `usual`).
        It avoids odd widths above 1: games of odd and even length are not equally common, so the
        bins would be high and low by turns.
        """
        bins, width = checked_bins(bins, width)
        bins = bins or usual
        longest = max(self.counts, default=0)
        widths = (step * 10**power for power in range(12) for step in (2, 4, 10))
        width = width or (1 if longest < bins else next(w for w in widths if longest // w < bins))
        games = [0] * (longest // width + 1)
        for length, n in self.counts.items():
            games[length // width] += n
        return width, games

    def as_dicts(self) -> list[dict[str, int]]:
        return [{"length": length, "games": games} for length, games in sorted(self.counts.items())]


def share_of(count: int, games: int) -> Estimate:
    """Estimates the share `count / games`, or gives Nones if there are no games. The error comes
    from Wilson's score interval, which keeps it above 0 even for a count of 0."""
    if not games:
        return Estimate(None, None)
    share, weight = count / games, SPREAD**2 / games
    shift = abs(0.5 - share) * weight
    width = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    return Estimate(share, (shift + width) / (1 + weight) / SPREAD)


def flattened(estimates: Mapping[str, Estimate], histogram: Histogram, unit: str) -> dict[str, Any]:
    """Returns the estimates, the longest length and the histogram as one flat JSON object."""
    row: dict[str, Any] = {}
    for name, estimate in estimates.items():
        row[name], row[f"{name}_error"] = estimate
    row[f"longest_{unit}"] = max(histogram.counts, default=None)
    row["bin_width"], row["histogram"] = histogram.binned()
    return row


def tallied(
    play: Callable[[int], list[Counter[Any]]],
    firsts: range,
    threads: int | None,
    advance: Callable[[int], object] | None,
) -> list[Counter[Any]]:
    """Plays batches on threads, and returns the sums of the counters that `play` gives for each.

    `play` gets the number of a batch's first game, from `firsts`. Its first counter must count
    every game once: after each batch, that counter's total is passed to `advance` as progress.
    """
    totals: dict[int, Counter[Any]] = defaultdict(Counter)
    with Threads(play, thread_count(threads)) as workers:
        for _, counts in workers.results(firsts):
            for index, count in enumerate(counts):
                totals[index].update(count)
            if advance:
                advance(counts[0].total())
    return list(totals.values())
