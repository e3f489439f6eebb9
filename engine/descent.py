"""How a bred game descends from its root, in words that one can follow with a pack of cards.

    swaps 12:3-41 0:7-30

says: play 12 tricks, and swap cards 3 and 41; then, with no trick between, swap cards 7 and 30.
Cards are counted from 1, down the hand of the player who is to lead and then down the other.
"""

import re
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple

from . import reference
from .cards import Position
from .errors import BadInputError, quoted
from .notation import read_deal
from .runs import Step

_SWAP = r" ([0-9]{1,5}):([0-9]{1,4})-([0-9]{1,4})"
_DESCENT = re.compile(f"swaps(?:{_SWAP}){{1,99}}")


class Swap(NamedTuple):
    tricks: int  # played since the swap before, or since the root
    card: int
    other_card: int


class Child(NamedTuple):
    swap: Swap
    position: Position  # just after it, leader first


def written(swaps: Iterable[Swap]) -> str:
    """As the mutation of a find's `Step`."""
    return "swaps" + "".join(f" {tricks}:{card}-{other}" for tricks, card, other in swaps)


def as_swaps(rows: Iterable[Iterable[int]], tricks_before: int = 0) -> list[Swap]:
    """Rows of numbers from a kernel, for a root that lies so many tricks earlier."""
    swaps = [Swap(*map(int, row)) for row in rows]
    return [swap._replace(tricks=swap.tricks + tricks_before) for swap in swaps[:1]] + swaps[1:]


def children_in(step: Step) -> list[Child]:
    """Follows a step's swaps on the reference rules. A step of another kind has none."""
    if not _DESCENT.fullmatch(step.mutation):
        return []
    position, children = read_deal(step.parent).position, []
    for swap in (Swap(*map(int, numbers)) for numbers in re.findall(_SWAP, step.mutation)):
        for state, _ in islice(reference.tricks(reference.State(*position, 1)), swap.tricks):
            position = state.without_seats
        cards, split = list("".join(position)), len(position.hand1)
        one, other = swap.card - 1, swap.other_card - 1
        if not (all(position) and 0 <= one < len(cards) and 0 <= other < len(cards)):
            raise BadInputError(f"its swaps cannot be followed from {quoted(step.parent)}")
        cards[one], cards[other] = cards[other], cards[one]
        position = Position("".join(cards[:split]), "".join(cards[split:]))
        children.append(Child(swap, position))
    return children
