"""Estimates from a fixed sample how quickly the long games of a deck become rare.

Strategies set their thresholds by it, so it uses only integers, to be the same on every machine.
"""

from dataclasses import dataclass
from functools import cache

import numpy as np

from .arrays import to_array
from .cards import Deck
from .game import MAX_TRICKS
from .kernels.chance import shuffled_deals
from .kernels.floyd import FINISHED
from .kernels.forward import TABLES, play_all
from .kernels.tokens import new_tables

_SAMPLE = 1 << 14
_TAIL_BITS = 3  # the longest eighth of the sample is its tail


@dataclass(frozen=True)
class Tail:
    mean: int
    start: int  # the cards of the shortest game in the tail
    halving: int  # with this many cards more, games are half as common
    cards_in_1000_tricks: int
    one_in_1024: int  # the length that one sampled game in 1024 reaches: counted, not fitted
    longest: int  # in the sample

    def cards_in(self, tricks: int) -> int:
        return tricks * self.cards_in_1000_tricks // 1000

    def cards_of_one_in(self, games: int) -> int:
        """Estimates the length in cards that one game in `games` reaches, with `games` rounded down
        to a power of two. Returns 0 for under 8, since only the longest eighth of the sample is
        fitted."""
        halvings = games.bit_length() - 1 - _TAIL_BITS
        return self.start + halvings * self.halving if halvings >= 0 else 0

    def games_for_one_of(self, cards: int) -> int:
        """Estimates how many random games it takes for one to last at least `cards` cards. The
        result is rounded down to a power of two."""
        return 1 << min(max(_TAIL_BITS + (cards - self.start) // self.halving, 0), 62)


@cache
def tail_of(deck: Deck) -> Tail:
    deals = shuffled_deals(to_array(deck.cards), 0, 0, _SAMPLE)
    outcomes = play_all(new_tables(TABLES, deck.court_cards), deals, deck.size // 2, MAX_TRICKS)
    cards = np.sort(np.where(outcomes[:, 0] == FINISHED, outcomes[:, 2], 0))
    tail = cards[-(_SAMPLE >> _TAIL_BITS) :]
    excess = int((tail - tail[0]).sum())
    halving = max(excess * 693 // (1000 * len(tail)), 1)
    pace = 1000 * int(outcomes[:, 2].sum()) // max(int(outcomes[:, 3].sum()), 1)
    reached = int(cards[-(_SAMPLE >> 10)]), int(cards[-1])
    return Tail(int(cards.sum()) // _SAMPLE, int(tail[0]), halving, pace, *reached)
