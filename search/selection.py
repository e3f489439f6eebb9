"""Chooses which finds a run stores: roughly on each worker, and then exactly in the hunt loop.

A run's standings are its hundred longest families. A find is stored if it enters them, or if it
reaches the run's `min_cards`. A worker filters by the standings as they were when its bundle was
handed out. Standings only rise, so old ones let more finds through and never fewer. The worker thus
offers every find that the loop will take, and what is stored does not depend on threads or timing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from ..tracking.runs import Find
from ..tracking.standings import STANDINGS, Standings


class Wanted(NamedTuple):
    """Holds the two lengths that decide whether a run stores a finished game."""

    to_enter: int = 1  # the least length that could gain a place in its standings
    all_from: int | None = None  # the length from which it keeps every deal

    @property
    def least(self) -> int:
        return min(self.to_enter, self.all_from or self.to_enter)

    def always(self, length: int) -> bool:
        return length >= (self.all_from or math.inf)


class Bar:
    """The length from which a strategy must report its games. It rises as a bundle is played."""

    def __init__(self, wanted: Wanted | None = None) -> None:
        self.wanted, self._standings = wanted or Wanted(), Standings()
        self.cards = self.wanted.least

    def cleared_by(self, find: Find, family_of: Callable[[str], str]) -> Find | None:
        """Returns the find with its family filled in, or None if it is shorter than the bar.

        The find enters the standings that the bar keeps for its bundle, which may raise the bar. A
        find of exactly the bar's length passes, and `admitted` later decides whether it is stored.
        """
        if (find.cards or 0) < self.cards:
            return None
        family = family_of(find.deal)
        self._standings.enter(family, find.cards or 0)
        to_enter = max(self.wanted.to_enter, self._standings.last)
        self.cards = self.wanted._replace(to_enter=to_enter).least
        return replace(find, family=family)


class Offer:
    """Collects the finds that a worker sends back for one batch, in the order of finding.

    It keeps every endless game, and every game that reaches the run's `min_cards`. Of the other
    games that reach the bar, it keeps the longest of each family, and on a tie the first.
    """

    def __init__(self, bar: Bar, family_of: Callable[[str], str]) -> None:
        self._bar, self._family_of = bar, family_of
        self._finds: dict[str | None, Find] = {}  # by deal, or by family

    def consider(self, find: Find) -> None:
        if find.cards is None:
            self._finds.setdefault(find.deal, find)
        elif cleared := self._bar.cleared_by(find, self._family_of):
            key = find.deal if self._bar.wanted.always(find.cards) else cleared.family
            if key not in self._finds or self._finds[key].merit < find.cards:
                self._finds.pop(key, None)
                self._finds[key] = cleared

    @property
    def finds(self) -> list[Find]:
        least = self._bar.cards
        return [find for find in self._finds.values() if find.cards is None or find.cards >= least]


def admitted(
    finds: Sequence[Find],
    standings: Standings,
    periods: list[int],
    wanted: Wanted,
    min_period: int | None,
) -> list[Find]:
    """Returns the finds to store, in their order, and updates `standings` and `periods`.

    A game that ends is stored if it improves the standings, or reaches `wanted.all_from`. An
    endless game is stored if its find gives no period, or if the period is at least `min_period` or
    enters `periods`, the run's 100 longest. Once either list is full, a tie with its last place
    does not enter it, so a long run stores ever fewer finds.
    """
    chosen = set()
    for index, find in sorted(enumerate(finds), key=lambda pair: -pair[1].merit):
        if find.cards is not None:
            has_a_place = standings.enter(find.family or find.deal, find.cards)
            is_kept = has_a_place or wanted.always(find.cards)
        else:
            has_a_place = find.period is None or _enters(periods, find.period)
            is_kept = has_a_place or find.merit >= (min_period or math.inf)
        if is_kept:
            chosen.add(index)
    return [find for index, find in enumerate(finds) if index in chosen]


def _enters(periods: list[int], period: int) -> bool:
    before = list(periods)
    periods[:] = sorted([*periods, period], reverse=True)[:STANDINGS]
    return periods != before
