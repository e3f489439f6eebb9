"""The roots of a batch's trees: shuffled deals, or positions that descend from a given game.

They are numbered through the run from the batch's first game. A batch has no more roots than
games, so no two batches share one.
"""

from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np

from ....engine import descent, reference
from ....engine.arrays import to_array, to_position
from ....engine.cards import Position
from ....engine.kernels.jit import Bytes, Integers
from ....engine.kernels.tokens import new_tables
from ....engine.runs import Step
from ...devices.device import parts_of
from ...kernels.breed_roots import drift
from ...kernels.dealing import shuffled_deals
from ...strategy import Batch

_TRICKS_BETWEEN_STOPS = 16
_SMALLEST_USUAL_TREE = 256  # a root is looked for only as far as such trees would take a batch
_AT_ONCE = 4096


class Positions(NamedTuple):
    cards: Bytes  # a row of penalty values for each, the leader's hand first
    splits: Integers  # the size of that hand

    def at(self, row: int) -> Position:
        return to_position(self.cards[row], int(self.splits[row]))

    def rows(self, chosen: Integers | slice) -> "Positions":
        return Positions(self.cards[chosen], self.splits[chosen])

    def followed_by(self, more: "Positions") -> "Positions":
        cards = np.concatenate([self.cards, more.cards])
        return Positions(cards, np.concatenate([self.splits, more.splits]))


class Origin(NamedTuple):
    """A root is `position` after `tricks` tricks, and `lineage` leads to that position."""

    lineage: tuple[Step, ...]
    position: Position
    tricks: int


class Roots:
    """Uniformly shuffled deals."""

    def __init__(self, batch: Batch, lower: int) -> None:
        self.batch, self.lower = batch, lower

    def numbered(self, numbers: range) -> Positions:
        deck = self.batch.deck
        deals = shuffled_deals(to_array(deck.cards), self.batch.seed, numbers.start, len(numbers))
        return Positions(deals, np.full(len(numbers), deck.size // 2))

    def origin(self, number: int) -> Origin:
        return Origin((), self.numbered(range(number, number + 1)).at(0), 0)

    def numbers_of(self, origin: str) -> range:
        """Of the batch's roots that have this position as their origin."""
        first, games, cards = self.batch.first_game, self.batch.games, to_array(origin)
        count = min(games, _AT_ONCE + games // _SMALLEST_USUAL_TREE)
        if len(cards) == self.batch.deck.size:
            for numbers in parts_of(range(first, first + count), _AT_ONCE):
                roots = self.numbered(numbers)
                is_it = (roots.cards == cards).all(axis=1) & (roots.splits == origin.find("/"))
                if is_it.any():
                    return numbers[is_it.argmax() :][:1]
        return range(0)


@lru_cache(maxsize=4)
def _stops_along(start: str) -> Positions:
    state = reference.State(*Position.split(start), 1)
    states = [state, *(later for later, _ in reference.tricks(state) if not later.is_over)]
    stops = [one.without_seats for one in islice(states, 0, None, _TRICKS_BETWEEN_STOPS)]
    cards = np.array([to_array(str(stop)) for stop in stops])
    return Positions(cards, np.array([len(stop.hand1) for stop in stops]))


class RootsFromAGame(Roots):
    """The first roots are stops along the game. Its own trees are soon spent, so each later lap
    takes the same stops with some cards swapped at random: one more swap when the laps double."""

    @property
    def _start(self) -> str:
        return str(self.batch.settings.start)

    def _drifted(self, numbers: range) -> tuple[Positions, Integers]:
        stops = _stops_along(self._start)
        laps, places = np.divmod(np.arange(numbers.start, numbers.stop), len(stops.splits))
        roots, counts = stops.rows(places), np.array([lap.bit_length() for lap in laps.tolist()])
        table = new_tables(1, self.batch.deck.court_cards)[0]
        return roots, drift(table, *roots, counts, (self.batch.seed, numbers.start, self.lower))

    def numbered(self, numbers: range) -> Positions:
        return self._drifted(numbers)[0]

    def origin(self, number: int) -> Origin:
        root, swaps = self._drifted(range(number, number + 1))
        tricks = number % len(_stops_along(self._start).splits) * _TRICKS_BETWEEN_STOPS
        if not swaps.size:
            return Origin((), Position.split(self._start), tricks)
        mutation = descent.written(descent.as_swaps(swaps[0].tolist(), tricks))
        return Origin((Step(self._start, mutation),), root.at(0), 0)

    def numbers_of(self, origin: str) -> range:
        if origin != self._start:
            return super().numbers_of(origin)
        return range(self.batch.first_game, len(_stops_along(self._start).splits))
