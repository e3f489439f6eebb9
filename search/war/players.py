"""Builds the arguments of the War kernels."""

import numpy as np

from ...engine.kernels.arrangements import deals_ranked
from ...engine.war.game import MAX_MOVES
from ...engine.war.rules import Pack, Rules
from ...wording.errors import whole_number
from .kernels import Player
from .moves import Ranks, kernel_rules, new_states

STATUS, RESULT, MOVES, PERIOD = range(4)  # the columns of outcomes


def new_player(pack: Pack, rules: Rules, max_moves: int = MAX_MOVES) -> Player:
    """Bundles a deck, rules and working memory for the kernels. Use each on one thread only."""
    limit = whole_number("max_moves", max_moves, 1)
    return Player(
        new_states(pack), kernel_rules(rules, pack), np.array(pack.ranks, np.int16), limit
    )


def games_in_a_batch(pack: Pack, rules: Rules) -> int:
    """Returns how many games make a batch, which is fewer where games are longer.

    A game of n cards takes about n² moves, and often far more if nothing is left to chance.
    """
    return max((1 << (21 if rules.fixed_order else 25)) // max(pack.size, 8) ** 2, 1)


def arrangement(pack: Pack, number: int) -> Ranks:
    """Returns the pack's cards in their arrangement of this `number`, where all arrangements are
    numbered from 0 in dictionary order."""
    in_order = np.array(pack.ranks, np.int16)
    ranks: Ranks = deals_ranked(in_order, pack.arrangements, np.array([number]))[0]
    return ranks
