"""Deals one pack out to the players."""

from itertools import accumulate, pairwise
from typing import TypeVar

Pack = TypeVar("Pack", str, list[str])


def dealt_in_blocks(cards: str, sizes: list[int]) -> list[str]:
    return [cards[start:end] for start, end in pairwise(accumulate(sizes, initial=0))]


def dealt_in_turn(cards: Pack, players: int, last_on_top: bool) -> list[Pack]:
    """Deals one card to each player in turn. `last_on_top` puts later cards above earlier ones."""
    return [cards[seat::players][:: -1 if last_on_top else 1] for seat in range(players)]
