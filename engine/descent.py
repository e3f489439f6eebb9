"""How a bred game descends from its root, written so that anyone can follow it with a pack of cards.

    swaps 12:3-41 0:7-30

says: play 12 tricks, and swap cards 3 and 41; then, with no trick between, swap cards 7 and 30.
Cards are counted from 1, down the hand of the player who is to lead and then down the other.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from . import reference
from .cards import Position
from .errors import BadInputError, quoted

_SWAP = r" ([0-9]{1,5}):([0-9]{1,4})-([0-9]{1,4})"
_DESCENT = re.compile(f"swaps(?:{_SWAP}){{1,999}}")


class Swap(NamedTuple):
    tricks: int  # played since the swap before, or since the root
    card: int
    other_card: int


def written(swaps: Iterable[Iterable[int]]) -> str:
    """As the mutation of a find's `Step`."""
    return "swaps" + "".join(f" {tricks}:{card}-{other}" for tricks, card, other in swaps)


def swaps_in(mutation: str) -> list[Swap]:
    """None if the mutation is of another kind."""
    swaps = re.findall(_SWAP, mutation) if _DESCENT.fullmatch(mutation) else []
    return [Swap(*map(int, numbers)) for numbers in swaps]


def followed(root: Position, swaps: Iterable[Swap]) -> Iterator[Position]:
    """The position after each swap, leader first, by the reference rules."""
    position = root
    for swap in swaps:
        for state, _ in islice(reference.tricks(reference.State(*position, 1)), swap.tricks):
            position = state.without_seats
        cards, split = list("".join(position)), len(position.hand1)
        one, other = swap.card - 1, swap.other_card - 1
        if not all(position) or not (0 <= one < len(cards) and 0 <= other < len(cards)):
            raise BadInputError(f"{quoted(written([swap]))} cannot be followed from {quoted(root)}")
        cards[one], cards[other] = cards[other], cards[one]
        position = Position("".join(cards[:split]), "".join(cards[split:]))
        yield position
