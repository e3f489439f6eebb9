"""Decides in which order the ring searches run, and divides them into batches.

*Ring search* (see `ring`) finds cycles by guessing cards as it plays. A guess that is right with
chance p costs -log2(p) *bits* until it is confirmed, and the search backtracks when the total
passes a limit. A *pass* plays once through both hands. The cycles sought here take one or two.

Each search begins with a `Start`, which assumes an *offset* for each pass and player: the cards
that the player holds when the pass begins, minus the cards that they lay during it.

The searches are grouped in *levels*. A level has a number of passes and a number B, which serves as
two limits. It tries every `Start` whose offsets add up, without their signs, to at most B, and each
search may spend B bits on guesses. Raising B by one makes a level take about 2.5 times as long.
"""

from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from ...engine.cards import Deck
from .ring_setup import Start

_FIRST_BITS, _MOST_BITS = 10, 30  # for two passes
_MORE_FOR_ONE_PASS = 4  # extra bits, since one pass has far fewer starts
_BITS_IN_A_BATCH = 22  # a search with this bound takes about a second
_MOST_STARTS_IN_A_BATCH = 2048


class Level(NamedTuple):
    passes: int
    bits: int

    @property
    def starts(self) -> int:
        return _offset_count(2 * self.passes, self.bits) << self.passes

    @property
    def parts(self) -> int:
        """Returns the number of parts, each for another batch, that one search is cut into."""
        return 1 << max(self.bits - _BITS_IN_A_BATCH, 0)

    @property
    def batches(self) -> int:
        starts_in_one = min(1 << max(_BITS_IN_A_BATCH - self.bits, 0), _MOST_STARTS_IN_A_BATCH)
        return -(-self.starts // starts_in_one) * self.parts

    def start(self, number: int) -> Start:
        number, choices = divmod(number, 2**self.passes)
        second_leader, swaps_seats = divmod(choices, 2)
        offsets = tuple(_offsets(2 * self.passes, self.bits, number))
        return Start(offsets, second_leader, bool(swaps_seats))

    def work_of(self, batch: int) -> Iterator[tuple[Start, int]]:
        """Yields the starts that a batch searches, each with the part of its search to do.

        Starts are dealt to the batches in turn, so that all batches take about as long.
        """
        first, part = divmod(batch, self.parts)
        for number in range(first, self.starts, self.batches // self.parts):
            yield self.start(number), part


@cache
def _offset_count(tapes: int, total: int) -> int:
    """Counts the lists of `tapes` offsets that add up, without their signs, to at most `total`."""
    if tapes == 0:
        return 1
    return sum(_offset_count(tapes - 1, total - abs(first)) for first in range(-total, total + 1))


def _offsets(tapes: int, total: int, number: int) -> Iterator[int]:
    """Yields the offsets of list `number`, among the lists that `_offset_count` counts."""
    for later in reversed(range(tapes)):
        offset = -total
        while number >= (count := _offset_count(later, total - abs(offset))):
            number, offset = number - count, offset + 1
        yield offset
        total -= abs(offset)


@cache
def levels(deck: Deck) -> list[Level]:
    """Lists a deck's levels in order. A small deck has few, so that its run comes to an end."""
    most = max(min((deck.deals.bit_length() - 14) * 3 // 4, _MOST_BITS), 2)
    return [
        level
        for bits in range(min(_FIRST_BITS, most), most + 1)
        for level in (Level(1, bits + _MORE_FOR_ONE_PASS), Level(2, bits))
    ]


@cache
def _level_starts(deck: Deck) -> list[int]:
    return [0, *accumulate(level.batches for level in levels(deck))]


def batch_count(deck: Deck) -> int:
    return _level_starts(deck)[-1]


def task(deck: Deck, batch: int) -> tuple[Level, int]:
    """Returns the level of a batch, and the batch's number within that level."""
    index = bisect_right(_level_starts(deck), batch) - 1
    return levels(deck)[index], batch - _level_starts(deck)[index]


def completed(deck: Deck, batches: int) -> dict[int, int]:
    """Returns {passes: bits} for the highest levels that the first `batches` batches complete."""
    return dict(levels(deck)[: max(bisect_right(_level_starts(deck), batches) - 1, 0)])
