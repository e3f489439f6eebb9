"""Defines the work that a CPU or a GPU is given to breed, and the survivors that it gives back."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ...engine.kernels.backward import longest_stuck_branch_of
from ...engine.kernels.jit import Bytes, Integers
from ..devices.choice import CPU
from .layout import ISLAND_GAMES, ROW_BYTES
from .plan import Plan
from .rows import Origins


class IslandWork(NamedTuple):
    """A range of a run's games to breed. Island n starts with game n * ISLAND_GAMES."""

    games: range
    plan: Plan
    origins: Origins
    min_cards: int  # every family of at least this length is wanted
    backend: str = CPU
    check_cancelled: Callable[[], None] = lambda: None

    @property
    def islands(self) -> range:
        return range(self.games.start // ISLAND_GAMES, -(-self.games.stop // ISLAND_GAMES))

    @property
    def margin(self) -> int:
        """Returns the most cards by which a family's longest deal can be longer than its trunk."""
        return longest_stuck_branch_of(self.plan.cards)


class Survivors(NamedTuple):
    """Games that have left their islands, each with its last position there packed in 16 bytes."""

    rows: Bytes
    islands: Integers
    trunks: Integers  # the length of each game's trunk in cards, or ENDLESS

    @staticmethod
    def joined(parts: Iterable["Survivors"]) -> "Survivors":
        nobody = Survivors(np.empty((0, ROW_BYTES), np.uint8), *np.empty((2, 0), np.int64))
        return Survivors(*map(np.concatenate, zip(nobody, *parts, strict=True)))

    def chosen(self, which: Integers) -> "Survivors":
        return Survivors(self.rows[which], self.islands[which], self.trunks[which])

    def candidates(self, work: IslandWork) -> "Survivors":
        """Returns the games whose families may reach `work.min_cards`, in a fixed order.

        They are sorted by island and then by packed position. The result is thus the same whatever
        order a device sent them in, and whether or not it had dropped some that are too short.
        """
        kept = self.chosen(np.flatnonzero(self.trunks >= max(work.min_cards - work.margin, 1)))
        return kept.chosen(np.lexsort((*kept.rows.view(np.uint64).T, kept.islands)))
