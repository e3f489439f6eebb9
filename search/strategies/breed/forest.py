"""Plays a batch of breeding: the first so many games of its roots' trees, one tree after another.

That order is only the definition, which makes a batch's count of games exact and its finds the
same everywhere. The fast kernels grow many whole trees at once, in any order, and nobody knows a
tree's size beforehand. So they are given waves of roots that should fit in half of what is left.
A wave that proves too large is dropped and tried again with fewer roots, and a single tree that is
too large is played in order, as far as the batch goes. Memory is the same whatever a tree does.
"""

from collections.abc import Generator, Iterator
from typing import NamedTuple

import numpy as np

from ....engine.kernels.jit import Bytes, Integers
from ...devices.choice import device_for
from ...kernels import breed_games
from ...kernels.breed_games import MAX_FORKS, MAX_ROOTS, NAME_BYTES, PLAYABLE, ROOT, Plan, Survived
from ...kernels.breed_portable import grow_in_order
from ..screened import SLICE
from .plan import USUAL_TREE
from .roots import Positions, Roots

_TESTED_ROOTS = 256
_GAMES_IN_ORDER = 1 << 14  # between two looks at whether the batch is cancelled


class Survivors(NamedTuple):
    """A row for each, in the order of the trees."""

    roots: Integers  # their numbers
    games: Bytes  # as in `breed_games`
    births: Positions
    ends: Positions  # where they stood when they survived

    def rows(self, chosen: Integers | slice) -> "Survivors":
        roots, games, births, ends = self
        return Survivors(roots[chosen], games[chosen], births.rows(chosen), ends.rows(chosen))

    def followed_by(self, more: "Survivors") -> "Survivors":
        return Survivors(
            np.concatenate([self.roots, more.roots]),
            np.concatenate([self.games, more.games]),
            self.births.followed_by(more.births),
            self.ends.followed_by(more.ends),
        )


class _Wave(NamedTuple):
    first: int  # the number of its first root
    positions: Positions
    games: Bytes
    kinds: Integers  # from `pack_roots`


def in_slices(parts: Iterator[Survivors]) -> Iterator[Survivors]:
    """SLICE at a time, so that what is settled together does not depend on the waves."""
    held: Survivors | None = None
    for part in parts:
        held = held.followed_by(part) if held else part
        while len(held.roots) >= SLICE:
            yield held.rows(slice(SLICE))
            held = held.rows(slice(SLICE, None))
    if held and len(held.roots):
        yield held


class Forest:
    def __init__(self, roots: Roots, plan: Plan) -> None:
        self.roots, self.plan, self.batch = roots, plan, roots.batch

    def survivors(self, numbers: range) -> Iterator[Survivors]:
        """Of the trees of these roots, until the batch's games are played."""
        device, deck = device_for(self.batch.backend), self.batch.deck
        most_games, most_roots = device.games_in_a_wave(deck), MAX_ROOTS
        trees, left = 0, self.batch.games
        while left and trees < len(numbers):
            self.batch.check_cancelled()
            mean_tree = (self.batch.games - left + USUAL_TREE) / (trees + 1)
            count = min(int(min(left / 2, most_games) / mean_tree), most_roots) or 1
            wave = self._wave(numbers[trees : trees + count])
            playable = wave.games[wave.kinds == PLAYABLE]
            unplayed = len(wave.games) - len(playable)
            grown = device.grow(deck, playable, self.plan, min(left, 4 * most_games) - unplayed)
            if grown:
                too_wide = wave.games[wave.kinds == breed_games.TOO_WIDE]
                yield self._sorted(
                    wave, *(np.concatenate([rows, too_wide]) for rows in grown.survivors)
                )
                left -= grown.games + unplayed
            elif len(wave.games) == 1:
                left -= yield from self._in_order(wave, left)
            else:
                most_roots = len(wave.games) // 2
                continue
            trees, most_roots = trees + len(wave.games), min(2 * most_roots, MAX_ROOTS)

    def warm_up(self) -> None:
        """Compiles both ways to play a tree, and tests the back end."""
        wave = self._wave(range(_TESTED_ROOTS))
        playable = wave.games[wave.kinds == PLAYABLE]
        device_for(self.batch.backend).prepare_to_breed(self.batch.deck, playable, self.plan)
        grow_in_order(wave.games, 0, self.plan, 0, Survived(wave.games, wave.games))

    def as_survivor(self, number: int) -> Survivors:
        """A root, whether or not its game survives."""
        wave = self._wave(range(number, number + 1))
        return self._sorted(wave, wave.games, wave.games)

    def _wave(self, numbers: range) -> _Wave:
        positions = self.roots.numbered(numbers)
        return _Wave(numbers.start, positions, *breed_games.pack_roots(*positions, self.plan))

    def _in_order(self, wave: _Wave, most_games: int) -> Generator[Survivors, None, int]:
        """Plays the tree of the wave's one root. Returns the games played."""
        stack = np.repeat(wave.games, MAX_FORKS + 2, axis=0)
        survivors = Survived(*np.empty((2, SLICE, stack.shape[1]), np.uint8))
        height, played = 1, 0
        while height and played < most_games:
            self.batch.check_cancelled()
            at_once = min(most_games - played, _GAMES_IN_ORDER)
            height, games, found = grow_in_order(stack, height, self.plan, at_once, survivors)
            played += games
            yield self._sorted(wave, *(rows[:found] for rows in survivors))
        return played

    def _sorted(self, wave: _Wave, games: Bytes, births: Bytes) -> Survivors:
        rows = 256 * games[:, ROOT].astype(np.int64) + games[:, ROOT + 1]
        born, ended = (self._unpacked(wave, rows, states) for states in (births, games))
        order = np.lexsort(games[:, :NAME_BYTES].T[::-1])
        return Survivors(wave.first + rows, games, born, ended).rows(order)

    def _unpacked(self, wave: _Wave, rows: Integers, games: Bytes) -> Positions:
        cards, splits = breed_games.unpack_all(games, self.plan.lower, self.batch.deck.size)
        unplayed = wave.kinds[rows] != PLAYABLE  # whose gaps may not have fitted in their tokens
        cards[unplayed], splits[unplayed] = wave.positions.rows(rows[unplayed])
        return Positions(cards, splits)
