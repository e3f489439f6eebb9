"""Numbers the arrangements of a deck of either game in dictionary order, and steps through them."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .jit import Integers, as_int64, copy, inline, kernel, step

Cards: TypeAlias = NDArray[Any]


@inline
def _share(total: int, part: int, whole: int) -> int:
    """Returns total * part // whole, without forming total * part, which might overflow."""
    return total // whole * part + total % whole * part // whole


@step
def unrank(deck: Cards, deals: int, rank: int, deal: Cards) -> None:
    """Writes to `deal` the arrangement of `deck` that has place `rank` in dictionary order.

    `deck` must be sorted, and `deals` is its number of arrangements.
    """
    copy(deal, deck)
    for place in range(len(deal)):  # the cards from `place` on stay sorted
        start = place
        while True:
            end = start + 1
            while end < len(deal) and deal[end] == deal[start]:
                end += 1
            with_this_card = _share(deals, end - start, len(deal) - place)
            if rank < with_this_card:
                break
            rank, start = rank - with_this_card, end
        deals = with_this_card
        for index in range(start, place, -1):
            deal[index], deal[index - 1] = deal[index - 1], deal[index]


@inline
def next_arrangement(deal: Cards) -> None:
    """Advances `deal` to the next arrangement, in place. The last one stays as it is."""
    pivot = len(deal) - 2
    while pivot >= 0 and deal[pivot] >= deal[pivot + 1]:
        pivot -= 1
    if pivot < 0:
        return
    higher = len(deal) - 1
    while deal[higher] <= deal[pivot]:
        higher -= 1
    deal[pivot], deal[higher] = deal[higher], deal[pivot]
    for offset in range(1, (len(deal) - pivot + 1) // 2):
        near, far = pivot + offset, len(deal) - offset
        deal[near], deal[far] = deal[far], deal[near]


@kernel
def deals_ranked(deck: Cards, deals: int, ranks: Integers) -> Cards:
    rows = np.empty((len(ranks), len(deck)), deck.dtype)
    for row in range(len(ranks)):
        unrank(deck, deals, ranks[row], rows[row])
    return rows


@kernel
def number_of(ranks: Cards, counts: Integers) -> int:
    """Returns the place, from 0, of an arrangement among all those of the same cards, in dictionary
    order. This is the inverse of `unrank`.

    `ranks` is the arrangement, as the value of each card. `counts` is working memory, with an entry
    for each value from 0 to the highest.
    """
    for rank in range(len(counts)):
        counts[rank] = 0
    number, arrangements = 0, 1  # of the cards from `index` on
    for index in range(len(ranks) - 1, -1, -1):
        rank, lower = ranks[index], 0
        counts[rank] += 1
        for other in range(len(counts)):
            lower += counts[other] * (other < rank)
        number += as_int64(np.uint64(arrangements * lower) // np.uint64(counts[rank]))
        arrangements = as_int64(
            np.uint64(arrangements * (len(ranks) - index)) // np.uint64(counts[rank])
        )
    return number
