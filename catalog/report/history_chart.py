"""Lays out the chart of the record's length over the years. Coordinates are percentages, so that
the chart can stretch while its text keeps its size."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass

from ..store.stored import StoredGame

_LEFT, _RIGHT, _TOP, _BOTTOM = 13, 97, 8, 88  # of the plot, in percent


def _year(date: str | None) -> float | None:
    match = re.match(r"(\d{4})(?:-(\d\d))?", str(date))
    return match and int(match[1]) + (int(match[2] or 1) - 1) / 12


def _ticks(low: float, high: float) -> range:
    step = next(s * 10**p for p in range(12) for s in (1, 2, 5) if (high - low) / (s * 10**p) <= 6)
    return range(-int(-low // step) * step, int(high) + 1, step)


@dataclass(frozen=True)
class HistoryChart:
    records: list[tuple[float, int, StoredGame]]  # with their years and cards
    first: float  # the first and last year of the horizontal axis
    last: float
    most: float  # the cards at the top of the vertical axis

    @staticmethod
    def of(history: Sequence[StoredGame], today: str) -> HistoryChart | None:
        """Returns the chart, or None if there are fewer than two dated records to draw."""
        dated = ((_year(game.found_at), game.cards, game) for game in history)
        records = [(year, cards, game) for year, cards, game in dated if year and cards]
        if len(records) < 2:
            return None
        last = max(_year(today) or 0, records[-1][0])
        return HistoryChart(records, records[0][0] - 1, last, records[-1][1] * 1.04)

    @property
    def year_ticks(self) -> range:
        return _ticks(self.first, self.last)

    @property
    def card_ticks(self) -> range:
        return _ticks(0, self.most)

    def x(self, year: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * (year - self.first) / (self.last - self.first):.2f}%"

    def y(self, cards: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * cards / self.most:.2f}%"
