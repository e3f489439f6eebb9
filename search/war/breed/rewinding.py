"""Finds a longer deal for a game of War, by playing backwards from its first positions.

Games merge so often that a game of 52 cards has billions of earlier positions. So a search has a
budget of *nodes* (positions to visit), which unlike a time limit gives every machine the same
result. It seeks an *even* deal, whose hands have the sizes that dealing gives.

Within a few dozen moves all the dealt cards have been laid, and from then on a hand consists of won
piles. Under some rules every pile is made of pairs of cards in a known order, such as the higher
card first. A position with a pair in another order can only occur in those first moves, so it
cannot be played far backwards. A first search, or *walk*, therefore *prunes* (skips) such
positions, and goes back as far as it can. A second walk, which allows them, goes on from there to
an even deal. Under other rules there is only the second walk.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ....engine.kernels.jit import Bytes
from ....engine.war.game import WarGame, replay
from ....engine.war.notation import WrittenDeal, dealt, read_deal
from ....engine.war.rules import Pack, Rules
from ....wording.errors import BadInputError, WorkError, whole_number
from ..players import new_player
from . import backward
from .backward import BEST_LENGTH, SPARE
from .tables import MAX_CARDS, rewinding_tables

MOST_NODES = 1 << 28  # that a hunt spends on one game: some seconds
_NODES_AT_ONCE = 1 << 22
_MOST_NODES_UNPRUNED = 1 << 20  # a larger budget gains hardly a move


class Start(NamedTuple):
    """A position and the length of its game. `row` is the left hand's size, and then all ranks."""

    row: Bytes
    moves: int


class Rewinder:
    """Rewinds games of one deck. `check` is called every fraction of a second, and may raise."""

    def __init__(self, pack: Pack, rules: Rules, check: Callable[[], None] = lambda: None) -> None:
        self.pack, self.check = pack, check
        self.tables, self.player = rewinding_tables(pack, rules), new_player(pack, rules)

    def compile(self) -> None:
        start = Start(np.array([1, *self.pack.ranks], np.uint8), 1)
        self.walk(start, 1, 1, prunes=False)

    def text_of(self, start: Start) -> str:
        size, *ranks = start.row.tolist()
        return str(dealt(ranks, self.pack, size))

    def first_deal(self, start: Start) -> Start | None:
        """Returns the first position of a game in which the hands are even, if there is one."""
        rows = backward.first_positions(self.player, start.row, start.moves)[:-SPARE]
        positions = rows.reshape(start.moves, -1)
        even = np.flatnonzero(positions[:, 0] == self.pack.left_size)
        return Start(positions[even[0]], start.moves - int(even[0])) if len(even) else None

    def longest_deal(self, start: Start, nodes: int) -> Start | None:
        """Searches for the longest even deal whose game runs into the game from `start`. Returns
        the best that it finds within the budget `nodes`, or None if it finds no even deal."""
        deepest, cards = start, self.pack.size
        if self.tables.has_paired_hands:
            roots = cards**2 // 3 + cards  # a branch that joins the game later is rarely longer
            deepest = _longest(start, self.walk(start, roots, nodes, prunes=True)) or start
        last = self.walk(deepest, 2 * cards, min(nodes // 4, _MOST_NODES_UNPRUNED), prunes=False)
        return _longest(self.first_deal(start), self.first_deal(deepest), last)

    def walk(self, start: Start, roots: int, nodes: int, prunes: bool) -> Start | None:
        """Visits about `nodes` positions at most, backwards from the first `roots` positions of
        `start`'s game. Returns the one with the longest game, or None if there is none. Without
        `prunes`, only an even deal is returned."""
        walk = backward.new_walk(self.player, start.row, start.moves, roots, prunes)
        for so_far in range(_NODES_AT_ONCE, nodes + _NODES_AT_ONCE, _NODES_AT_ONCE):
            self.check()
            if not backward.walk_on(self.tables, walk, min(so_far, nodes)):
                break
        return Start(walk.best, int(walk.counts[BEST_LENGTH])) if walk.best.any() else None


def _longest(*starts: Start | None) -> Start | None:
    return max(filter(None, starts), key=lambda start: start.moves, default=None)


def rewind(
    deal: WrittenDeal, rules: Rules, *, suits: int | None = None, nodes: int = MOST_NODES
) -> WarGame:
    """Searches backwards for the longest even deal that runs into `deal`'s game, and plays it.

    `nodes` is the budget of positions to visit, so a longer deal may exist. Raises WorkError if no
    even deal is found.
    """
    rules.require_fixed_order("rewinding to a longest deal")
    written, nodes = read_deal(deal, suits), whole_number("nodes", nodes, 1)
    if not len(written.names) == written.pack.size <= MAX_CARDS:
        raise BadInputError(
            f"a longest deal is sought only for a whole deck of up to {MAX_CARDS} cards"
        )
    if not (moves := replay(written, rules).moves):
        raise BadInputError("that game is not seen to end, so it has no longest deal")
    rewinder = Rewinder(written.pack, rules)
    row = np.array([len(written.left), *written.left, *written.right], np.uint8)
    if not (longest := rewinder.longest_deal(Start(row, moves), nodes)):
        raise WorkError("no even deal was found that leads to this position")
    return replay(read_deal(rewinder.text_of(longest)), rules)
