"""Fits breeding to a deck: which two ranks are swapped, and how long an epoch is.

The epoch is the one dial. A longer one gives each child more past, but each game fewer children.
The best is about the longest at which trees still grow large, to some thousand games a root.
"""

from bisect import bisect_left
from functools import cache

import numpy as np

from ....engine.arrays import to_array
from ....engine.cards import Deck
from ...devices.cpu import Cpu
from ...kernels.breed_games import PLAYABLE, Plan, pack_roots
from ...kernels.dealing import shuffled_deals
from ..screened import scaled
from ..tail import tail_of

USUAL_TREE = 1024  # games

_MOST_EPOCHS = 255
_SAMPLE_ROOTS = 128
_BY_MEASUREMENT = {"standard": (8, 164), "camicia": (8, 107)}  # pace and epoch
# Every pace and epoch that a kernel's clock of one byte allows, from 4 tricks an epoch to 251.
_CLOCKS = [
    *((8, epoch) for epoch in range(32, 224)),
    *((4, epoch) for epoch in range(112, 240)),
    *((2, epoch) for epoch in range(120, 248)),
    *((1, epoch) for epoch in range(124, 252)),
]


def lower_rank(deck: Deck) -> int | None:
    """The penalty of the lower of the deck's highest neighbouring ranks, which are seen least."""
    return next((low for low in (3, 2, 1) if deck.courts[low - 1] and deck.courts[low]), None)


@cache
def _clock_for(deck: Deck, lower: int) -> tuple[int, int]:
    """The shortest epoch at which a fixed sample of roots has trees of no more than usual size.

    Every kernel counts the same games, so every machine comes to the same epoch.
    """
    if deck.name in _BY_MEASUREMENT:
        return _BY_MEASUREMENT[deck.name]
    deals = shuffled_deals(to_array(deck.cards), 0, 0, scaled(_SAMPLE_ROOTS, deck))

    def has_small_trees(clock: tuple[int, int]) -> bool:
        plan = Plan(lower, *clock, _MOST_EPOCHS)
        roots, kinds = pack_roots(deals, np.full(len(deals), deck.size // 2), plan)
        return Cpu().grow(deck, roots[kinds == PLAYABLE], plan, USUAL_TREE * len(deals)) is not None

    return _CLOCKS[bisect_left(_CLOCKS, True, hi=len(_CLOCKS) - 1, key=has_small_trees)]


def plan_for(deck: Deck, lower: int, survivor_cards: int) -> Plan:
    """A game that is born in mid-epoch survives, on average, after about `survivor_cards` cards."""
    pace, epoch = _clock_for(deck, lower)
    epochs = tail_of(deck).tricks_in(survivor_cards) * pace // epoch + 1
    return Plan(lower, pace, epoch, min(epochs, _MOST_EPOCHS))
