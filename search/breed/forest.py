"""Plays a batch of breeding: the first so many games of its roots' trees, one tree after another.

That order is only the definition, which makes a batch's count of games exact and its finds the
same everywhere. The fast kernels grow many whole trees at once, in any order, and nobody knows a
tree's size beforehand. So they are given waves of roots that should fit in half of what is left.
A wave that proves too large is dropped and tried again with fewer roots, and a single tree that is
too large is played in order, as far as the batch goes. Memory is the same whatever a tree does.
"""

from collections.abc import Generator, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from ...engine.kernels.jit import Bytes, Integers
from ..backends.processors import processor
from ..kernels import breed_games
from ..kernels.breed_games import MAX_FORKS, MAX_ROOTS, NAME_BYTES, PATH, PLAYABLE, ROOT, Plan
from ..kernels.breed_portable import grow_in_order
from ..screened import SLICE
from .plan import USUAL_TREE
from .roots import Positions, Roots

_TESTED_ROOTS = 256
_GAMES_IN_ORDER = 1 << 14  # between two looks at whether the batch is cancelled


class Survivors(NamedTuple):
    """A row for each, in the order of the trees."""

    roots: Integers  # their numbers
    games: Bytes  # as in `breed_games`
    cards: Bytes  # and as in `Positions`
    splits: Integers

    def rows(self, chosen: slice) -> "Survivors":
        return self._make(column[chosen] for column in self)

    def followed_by(self, more: "Survivors") -> "Survivors":
        pairs: Iterable[tuple[Any, Any]] = zip(self, more, strict=True)
        return self._make(np.concatenate(pair) for pair in pairs)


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
        device, deck = processor(self.batch.backend), self.batch.deck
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
                yield self._sorted(wave, np.concatenate([grown.survivors, too_wide]))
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
        processor(self.batch.backend).prepare_to_breed(self.batch.deck, playable, self.plan)
        grow_in_order(wave.games, 0, self.plan, 0, wave.games)

    def as_survivor(self, number: int) -> Survivors:
        """A root, whether or not its game survives."""
        wave = self._wave(range(number, number + 1))
        return self._sorted(wave, wave.games)

    def _wave(self, numbers: range) -> _Wave:
        positions = self.roots.numbered(numbers)
        return _Wave(numbers.start, positions, *breed_games.pack_roots(*positions, self.plan))

    def _in_order(self, wave: _Wave, most_games: int) -> Generator[Survivors, None, int]:
        """Plays the tree of the wave's one root. Returns the games played."""
        stack = np.repeat(wave.games, MAX_FORKS + 2, axis=0)
        survivors = np.empty((SLICE, stack.shape[1]), np.uint8)
        height, played = 1, 0
        while height and played < most_games:
            self.batch.check_cancelled()
            at_once = min(most_games - played, _GAMES_IN_ORDER)
            height, games, found = grow_in_order(stack, height, self.plan, at_once, survivors)
            played += games
            yield self._sorted(wave, survivors[:found])
        return played

    def _sorted(self, wave: _Wave, games: Bytes) -> Survivors:
        games = games[np.lexsort(games[:, :NAME_BYTES].T[::-1])]
        rows = 256 * games[:, ROOT].astype(np.int64) + games[:, ROOT + 1]
        cards, splits = breed_games.unpack_all(games, self.plan.lower, self.batch.deck.size)
        is_root = ~games[:, PATH:NAME_BYTES].any(axis=1)  # whose gaps may be too wide to unpack
        cards[is_root], splits[is_root] = wave.positions.rows(rows[is_root])
        return Survivors(wave.first + rows, games, cards, splits)
