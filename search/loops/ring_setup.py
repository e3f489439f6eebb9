"""Sets up and runs ring searches: for pieces against a small hand, or for cycles of any form.

*Ring search* (see `ring`) guesses cards as it plays, and `bits` limits how much it may guess. A
*pass* plays once through the hands. A *piece* is a stretch of cards that its player lays and wins
back, over and over, against a *small hand* such as `J-`. A *pattern* is a string of cards with some
ranks left open (see `pieces`).
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ...engine.cards import Deck
from .pieces import pattern_text
from .rank_counts import most_of_each_kind
from .ring import BIT, Budget, search_ring
from .ring_cells import new_cells
from .ring_rules import Ring

_ENDING_BITS = (0, 1.25, 1.9, 2.5, 2.9)  # by penalty, about -log2 of how often a pile ends in it


class Start(NamedTuple):
    """The assumptions from which one search for cycles starts: how its passes join up."""

    offsets: tuple[int, ...]  # by pass and player: cards held at its start, less cards laid in it
    second_leader: int  # the player who leads the second pass; 0 leads the first
    swaps_seats: bool  # whether the players have changed places after the last pass

    @property
    def passes(self) -> int:
        return len(self.offsets) // 2


def _cost(chance: float) -> int:
    return round(-BIT * math.log2(chance))


def _any_court(deck: Deck) -> int:
    return sum(2 << rank for rank, count in enumerate(deck.courts) if count)


@cache
def _budget(deck: Deck) -> Budget:
    held = _any_court(deck).bit_count()
    return Budget(
        bound=0,
        plain=_cost(deck.plain_cards / deck.size),
        court=_cost(deck.court_cards / deck.size),
        ranks=np.array([_cost(max(ranks.bit_count(), 1) / held) for ranks in range(32)]),
        ending=np.array([round(BIT * bits) for bits in _ENDING_BITS]),
        part=0,
        parts=1,
    )


def _results(ring: Ring, budget: Budget) -> list[str]:
    count = 64
    while True:
        found = np.zeros((count + 1, ring.cards + 1), np.uint8)
        count = search_ring(ring, new_cells(), budget, found)
        if count < len(found):
            return sorted({pattern_text(bytes(row)) for row in found[:count]})


def _next_tapes(passes: int, swaps_seats: bool) -> list[int]:
    return [*range(2, 2 * passes), int(swaps_seats), int(not swaps_seats)]


def cycles(deck: Deck, start: Start, bits: int, part: int = 0, parts: int = 1) -> list[str]:
    """Returns the patterns of the cycles that ring search finds from `start` within `bits` bits.

    Only share number `part` of the search's `parts` is done. The deck may lack the ranks to fill
    some of the patterns.
    """
    ring = Ring(
        heads=start.passes,
        small_hand=0,
        cards=deck.size,
        onward=np.array(_next_tapes(start.passes, start.swaps_seats)),
        offsets=np.array(start.offsets),
        leaders=np.array([0, start.second_leader]),
        deck=most_of_each_kind(deck.cards),
        any_court=_any_court(deck),
    )
    return _results(ring, _budget(deck)._replace(bound=BIT * bits, part=part, parts=parts))


def pieces(deck: Deck, hand: str, passes: int, bits: int) -> list[str]:
    """Returns the pieces against the small `hand` that ring search finds within `bits` bits, among
    those whose pattern recurs after `passes` passes."""
    onward = _next_tapes(passes, swaps_seats=False)
    onward[1::2] = range(1, 2 * passes, 2)
    ring = Ring(
        heads=passes,
        small_hand=len(hand),
        cards=deck.size - len(hand) - 1,
        onward=np.array(onward),
        offsets=np.array([1, len(hand)] * passes),
        leaders=np.array([0, 0]),
        deck=most_of_each_kind(deck.cards),
        any_court=_any_court(deck),
    )
    return _results(ring, _budget(deck)._replace(bound=BIT * bits))
