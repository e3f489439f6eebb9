"""What the War kernels need from Python: their arguments, and arrangements by number."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from ...engine.errors import whole_number
from ...engine.kernels.war import new_tables, terms_of
from ...engine.war.game import MAX_MOVES
from ...engine.war.rules import Pack, Rules
from ..kernels.war import Player

STATUS, RESULT, MOVES, PERIOD = range(4)  # the columns of outcomes


def new_player(pack: Pack, rules: Rules, max_moves: int = MAX_MOVES) -> Player:
    """For one thread."""
    limit = whole_number("max_moves", max_moves, 1)
    return Player(new_tables(pack), terms_of(rules, pack), np.array(pack.ranks, np.int16), limit)


def games_in_a_batch(pack: Pack, rules: Rules) -> int:
    """A game takes about size squared moves, and under a fixed order often many times that."""
    return max((1 << (21 if rules.fixed_order else 25)) // max(pack.size, 8) ** 2, 1)


def arrangement(pack: Pack, number: int) -> list[int]:
    """The arrangement of a pack that has this place in dictionary order."""
    left, arrangements, ranks = Counter(pack.ranks), pack.arrangements, []
    for size in range(pack.size, 0, -1):
        for rank in left:
            starting_so = arrangements * left[rank] // size
            if number < starting_so:
                break
            number -= starting_so
        ranks.append(rank)
        left[rank] -= 1
        arrangements = starting_so
    return ranks


def number_of(pack: Pack, ranks: Sequence[int]) -> int:
    """The inverse."""
    left, arrangements, number = Counter(pack.ranks), pack.arrangements, 0
    for size, rank in zip(range(pack.size, 0, -1), ranks, strict=True):
        number += sum(arrangements * count // size for lower, count in left.items() if lower < rank)
        arrangements = arrangements * left[rank] // size
        left[rank] -= 1
    return number
