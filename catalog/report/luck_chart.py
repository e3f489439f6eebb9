"""Lays out a run's chart: its best length against games played, beside what the odds expect."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ...tracking import odds
from ...tracking.runs import Run
from ..store.database import Catalog

_POWERS_SHOWN = 3  # powers of ten below the games played; one more shows what is to come
_STEPS = 16
_CHANCES = (0.9, 0.5, 0.1)  # of reaching the band's lower edge, its middle and its upper edge

Point = tuple[float, float]  # (log10 of the games played, length in cards)


@dataclass(frozen=True)
class LuckChart:
    """The lines of one run's chart. A point is (log10 of the games played, a length in cards).

    `best` shows the run's longest find over time. `curves` show the lengths that such a run reaches
    with a chance of 90%, 50% and 10%. The methods `x` and `y` turn a point's coordinates into
    percentages of the chart, from its left and its top.
    """

    run: Run
    best: list[Point]  # the run's best length so far, as a staircase
    curves: list[list[Point]]  # one for each of _CHANCES

    @staticmethod
    def of(catalog: Catalog, run: Run) -> LuckChart | None:
        """Returns the chart, or None if the run has no known odds or no stored find."""
        bests = _new_bests(catalog, run)
        if not bests or odds.chance_of_a_game(run.settings, 0) is None:
            return None
        played = math.log10(run.games)
        first, last = max(math.floor(played) - _POWERS_SHOWN, 0), math.ceil(played + 0.3)
        powers = [first + (last - first) * step / _STEPS for step in range(_STEPS + 1)]
        curves: list[list[Point]] = [
            [(power, _cards_with(chance, run, power)) for power in powers] for chance in _CHANCES
        ]
        ends = [*(power for power, _ in bests[1:]), played]
        stairs = [
            (max(power, first), cards)
            for (start, cards), end in zip(bests, ends, strict=True)
            if end >= first
            for power in (start, end)
        ]
        return LuckChart(run, stairs, curves)

    @property
    def power_ticks(self) -> range:
        return range(round(self.curves[0][0][0]), round(self.curves[0][-1][0]) + 1)

    @property
    def card_ticks(self) -> range:
        cards = [cards for line in (self.best, *self.curves) for _, cards in line]
        return range(int(min(cards)) // 1000 * 1000, int(max(cards)) + 1001, 1000)

    def x(self, power: float) -> str:
        ticks = self.power_ticks
        return f"{13 + 82 * (power - ticks[0]) / (ticks[-1] - ticks[0]):.2f}"

    def y(self, cards: float) -> str:
        ticks = self.card_ticks
        return f"{88 - 82 * (cards - ticks[0]) / (ticks[-1] - ticks[0]):.2f}"

    def points(self, line: list[Point]) -> str:
        return " ".join(f"{self.x(power)},{self.y(cards)}" for power, cards in line)


def _cards_with(chance: float, run: Run, power: float) -> int:
    return odds.cards_reached(run.settings, 10**power, odds.expected_for(chance)) or 0


def _new_bests(catalog: Catalog, run: Run) -> list[Point]:
    """Returns (log10 of the games played, length) after each batch that raised the run's best."""
    sql = (
        "SELECT batch, max(batch_games) AS games, max(cards) AS cards FROM find"
        " WHERE run = ? AND cards AND batch_games AND batch NOT NULL GROUP BY batch ORDER BY batch"
    )
    bests: list[Point] = []
    size = 0
    for row in catalog.rows(sql, run.run) if run.games else ():
        size = max(size, row["games"])
        games = max(row["batch"] - run.settings.first_batch, 0) * size + row["games"]
        if not bests or row["cards"] > bests[-1][1]:
            bests.append((math.log10(min(games, run.games)), row["cards"]))
    return bests
