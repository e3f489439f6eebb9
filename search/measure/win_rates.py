"""Counts how often a hand wins, by the court cards that it starts with.

A kind of card is jack, queen, king, ace, or "court" for all four together.
"""

import math
from collections import Counter, defaultdict
from typing import NamedTuple

import numpy as np

from ...engine.cards import COURTS
from ...engine.kernels.jit import Bytes, Integers, as_int64, kernel
from ..samples import share_of

KINDS = ("court", *COURTS)
_BITS = 12  # for each count in a word, which holds one for each kind

# Counts hands by (kind of card, how many the hand had, hands of its game with as many, won).
Tally = Counter[tuple[int, ...]]


class WinRate(NamedTuple):
    """How often the hands that began with `count` cards of a kind won, in finished games."""

    kind: str
    count: int  # type: ignore[assignment]
    hands: int
    wins: int
    share: float | None
    share_error: float | None


@kernel
def _count(deals: Bytes, sizes: Integers, winners: Integers, tally: Integers) -> None:
    worth = np.array([0] + [1 | 1 << (_BITS * rank) for rank in range(1, len(KINDS))])
    counts = np.zeros(len(sizes), np.int64)
    for row in range(len(deals)):
        if winners[row] == 0:
            continue
        dealt = 0
        for seat in range(len(sizes)):
            total = 0
            for place in range(dealt, dealt + sizes[seat]):
                total += worth[deals[row, np.uint64(place)]]
            counts[seat], dealt = total, dealt + sizes[seat]
        for kind in range(len(KINDS)):
            field = ((1 << _BITS) - 1) << (_BITS * kind)
            for seat in range(len(sizes)):
                own, alike = counts[seat] & field, 0
                for other in counts:
                    alike += other & field == own
                tally[kind, own >> (_BITS * kind), alike, as_int64(winners[row] == seat + 1)] += 1


def tally_hands(deals: Bytes, sizes: list[int], winners: Integers) -> Tally:
    """Counts the hands in `deals` by how many cards of each kind they hold, and whether they won.

    `sizes` are the hands' sizes. `winners` has each game's winning seat, or 0 to leave it out.
    """
    tally = np.zeros((len(KINDS), sizes[0] + 1, len(sizes) + 1, 2), np.int64)
    _count(deals, np.array(sizes, np.int64), np.ascontiguousarray(winners), tally)
    return Counter({tuple(key): int(tally[tuple(key)]) for key in np.argwhere(tally).tolist()})


def win_rates(tally: Tally) -> list[WinRate]:
    """Returns the win rate for each kind of card and each count of it in a hand.

    The hands of one game are not independent, since only one of them can win. So the standard
    errors treat each game, and not each hand, as one sample.
    """
    sums: dict[tuple[int, int], Counter[str]] = defaultdict(Counter)
    for (kind, count, alike, won), hands in tally.items():
        sums[kind, count].update(
            hands=hands, wins=hands * won, pairs=hands * alike, winning_pairs=hands * alike * won
        )
    rates = []
    for (kind, count), its in sorted(sums.items()):
        hands, wins = its["hands"], its["wins"]
        share, error = share_of(wins, hands)
        if share and error and wins < hands:
            by_games = wins - 2 * share * its["winning_pairs"] + share**2 * its["pairs"]
            error *= math.sqrt(max(by_games, 0) / (wins * (1 - share)))
        rates.append(WinRate(KINDS[kind], count, hands, wins, share, error))
    return rates
