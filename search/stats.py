"""Statistics of independent, uniformly shuffled deals. No guided find enters them."""

from __future__ import annotations

import math
import secrets
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..engine.arrays import to_array
from ..engine.cards import Deck
from ..engine.errors import whole_number
from ..engine.game import MAX_TRICKS
from ..engine.kernels.forward import FINISHED, INFINITE, TABLES, UNDECIDED, settle_all
from ..engine.kernels.jit import Integers
from ..engine.kernels.tokens import new_tables
from .kernels.dealing import shuffled_deals
from .machine import thread_count
from .settings import MAX_GAMES, dealable
from .threads import OrderedMap

_TAIL_SHARE = 1 / 8
_FEWEST_IN_TAIL = 10


class Estimate(NamedTuple):
    value: float | None
    error: float | None  # one standard error


class TailFit(NamedTuple):
    """Past `start`, which `count` games exceed, lengths fall off as exp(-length / scale)."""

    start: int
    count: int  # type: ignore[assignment]
    scale: float

    @property
    def error(self) -> float:
        return self.scale / math.sqrt(self.count)


@dataclass(frozen=True)
class Histogram:
    """How many games had each length."""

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
        """The least length that at least `share` of the games do not exceed."""
        seen, wanted = 0, share * self.games
        for length in sorted(self.counts):
            seen += self.counts[length]
            if seen >= wanted:
                return length
        return max(self.counts, default=0)

    @property
    def tail(self) -> TailFit | None:
        """The maximum-likelihood geometric fit to the longest eighth of the games."""
        start = self.quantile(1 - _TAIL_SHARE)
        beyond = [(length - start, n) for length, n in self.counts.items() if length > start]
        count, excess = sum(n for _, n in beyond), sum(over * n for over, n in beyond)
        if count < _FEWEST_IN_TAIL or excess == count:
            return None
        return TailFit(start, count, -1 / math.log1p(-count / excess))

    def binned(self, bins: int) -> tuple[int, list[int]]:
        """A round, even width that gives at most `bins` bins from 0 on, and the games in each.

        Games of odd and even length are not equally common, so an odd width would show a comb.
        """
        longest = max(self.counts, default=0)
        widths = (step * 10**power for power in range(12) for step in (2, 4, 10))
        width = 1 if longest < bins else next(w for w in widths if longest // w < bins)
        games = [0] * (longest // width + 1)
        for length, n in self.counts.items():
            games[length // width] += n
        return width, games


@dataclass(frozen=True)
class Stats:
    """Means and shares are of the games that finish; the others are only counted."""

    deck: str
    seed: int
    games: int
    infinite: int
    undecided: int
    wins_of_first_player: int
    cards: Histogram
    tricks: Histogram

    @property
    def first_player_wins(self) -> Estimate:
        if not (finished := self.cards.games):
            return Estimate(None, None)
        share = self.wins_of_first_player / finished
        return Estimate(share, math.sqrt(share * (1 - share) / finished))

    @property
    def estimates(self) -> dict[str, Estimate]:
        tail = self.cards.tail
        return {
            "mean_cards": self.cards.mean,
            "mean_tricks": self.tricks.mean,
            "first_player_wins": self.first_player_wins,
            "tail_scale": Estimate(tail and tail.scale, tail and tail.error),
        }

    def as_dict(self) -> dict[str, Any]:
        row: dict[str, Any] = {
            name: getattr(self, name) for name in ("games", "deck", "seed", "infinite", "undecided")
        }
        for name, estimate in self.estimates.items():
            row[name], row[f"{name}_error"] = estimate
        width, games = self.cards.binned(100)
        return row | {
            "longest_cards": max(self.cards.counts, default=None),
            "bin_width": width,
            "histogram": games,
        }


def stats(
    games: int = 1_000_000,
    deck: Deck | str = "standard",
    *,
    seed: int | None = None,
    threads: int | None = None,
    advance: Callable[[int], object] | None = None,
) -> Stats:
    """Shuffles and plays `games` deals. A seed gives the same result on any number of threads."""
    games, deck = whole_number("games", games, 1, MAX_GAMES), dealable(deck)
    seed = secrets.randbits(53) if seed is None else whole_number("seed", seed, 0)
    size, ordered = max(2**27 // deck.size**2, 1), to_array(deck.cards)

    def play(first: int) -> tuple[Counter[int], ...]:
        deals = shuffled_deals(ordered, seed, first, min(size, games - first))
        outcomes = settle_all(
            new_tables(TABLES, deck.court_cards), deals, deck.size // 2, MAX_TRICKS
        )
        finished = outcomes[outcomes[:, 0] == FINISHED]
        return tuple(map(Histogram.tally, (outcomes[:, 0], *finished.T[1:4])))

    statuses, winners, cards, tricks = totals = [Counter[int]() for _ in range(4)]
    with OrderedMap(play, thread_count(threads)) as workers:
        for _, counts in workers.results(range(0, games, size)):
            for total, count in zip(totals, counts, strict=True):
                total.update(count)
            if advance:
                advance(counts[0].total())
    return Stats(
        deck.name,
        seed,
        games,
        statuses[INFINITE],
        statuses[UNDECIDED],
        winners[1],
        Histogram(cards),
        Histogram(tricks),
    )
