"""Rewinds games to the longest deals of their families, where those are long enough to matter.

A position is an array of cards, of which the first `split` are the leader's hand.
"""

import numpy as np

from .backward import Workspace, cards_before, explore, longest_stuck_branch
from .floyd import FINISHED
from .forward import NOBODY, OUTCOME_FIELDS, Outcome, play_exactly, play_tricks, write_outcome
from .jit import Bytes, Integers, as_bool, as_int64, inline, kernel, step

STACK_DEPTH = 1 << 14
MAX_VISITS = 1 << 20  # a larger family gives the longest deal seen by then


@step
def longest_before(work: Workspace, min_cards: int, deal: Bytes, distance: Integers) -> int:
    """Finds the deal that takes the most cards to reach the position in `work.tables[0]`.

    Returns that number of cards, or -1 if it finds no deal that takes at least `min_cards`. The
    deal is written to `deal`, an array of one row, and the number also to `distance[0]`. After
    MAX_VISITS positions it settles for the best deal so far.
    """
    distance[0] = -1
    explore(work, as_bool(False), min_cards, as_int64(MAX_VISITS), deal, distance)
    return as_int64(distance[0])


@inline
def _may_reach(work: Workspace, cards: Bytes, split: int, gain: int) -> bool:
    """Tells whether rewinding this position might make its game `gain` cards longer."""
    beyond_a_branch = gain - longest_stuck_branch(len(cards))
    return (
        beyond_a_branch <= 0
        or cards_before(work, cards, split, as_int64(MAX_VISITS)) >= beyond_a_branch
    )


@kernel
def climb_families(
    work: Workspace, positions: Bytes, splits: Integers, min_cards: int, max_tricks: int
) -> Integers:
    """Replaces each position by its family's longest deal, if that lasts `min_cards` or more.

    Returns a row of `Outcome` fields for each, with only `status`, `cycle_hash` and `cards` set.
    `cards` is the length of the game now in that row, or 0 if its hands differ in size. A position
    whose game is infinite stays as it is, and its length is that of its lead-in. `splits` is not
    updated, although a deal that replaces a position is always split in the middle.
    """
    outcomes = np.empty((len(positions), OUTCOME_FIELDS), np.int64)
    distance = np.zeros(1, np.int64)
    for row in range(len(positions)):
        position, split = positions[row], splits[row]
        game = play_exactly(work.tables, position, split, max_tricks)
        cards = game.cards if 2 * split == len(position) else 0
        if game.status == FINISHED and _may_reach(work, position, split, min_cards - game.cards):
            last_trick = play_tricks(work.tables[0], 1)[1]
            wanted = max(cards, min_cards) - last_trick
            before = longest_before(work, wanted, positions[row : row + 1], distance)
            cards = max(cards, before + last_trick) if before >= 0 else cards
        write_outcome(outcomes[row], Outcome(game.status, NOBODY, cards, 0, 0, 0, game.cycle_hash))
    return outcomes
