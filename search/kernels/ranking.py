"""Every deal of a deck in turn. A deal's rank is its place in the order of penalty values."""

from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...engine.kernels.forward import NOBODY, play_on
from ...engine.kernels.jit import Bytes, Integers, copy, inline, kernel, step, wide
from ...engine.kernels.tokens import Table, load

Lengths: TypeAlias = NDArray[np.uint16]

OUTLASTS_CAP = 0
CAP = 60_000  # cards; with the last trick it fits a length


@inline
def _share(total: int, part: int, whole: int) -> int:
    """total * part / whole, which is exact here, without overflow."""
    return total // whole * part + total % whole * part // whole


@step
def unrank(deck: Bytes, deals: int, rank: int, deal: Bytes) -> None:
    """`deck` is in order of penalty and has `deals` deals. The cards still to place stay sorted."""
    copy(deal, deck)
    for place in range(len(deal)):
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
def _advance(deal: Bytes) -> None:
    """To the next rank. The last deal stays as it is."""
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


@step
def measure_from(table: Table, deal: Bytes, lengths: Lengths) -> None:
    """The cards of this deal's game and of those after it, or OUTLASTS_CAP."""
    for index in range(len(lengths)):
        load(table, deal, len(deal) // 2)
        winner, cards, _ = play_on(table, wide(len(deal) ** 2), wide(CAP))
        lengths[index] = OUTLASTS_CAP if winner == NOBODY else cards
        _advance(deal)


@kernel
def measure(table: Table, deck: Bytes, deals: int, first: int, lengths: Lengths) -> None:
    deal = deck.copy()
    unrank(deck, deals, first, deal)
    measure_from(table, deal, lengths)


@kernel
def deals_ranked(deck: Bytes, deals: int, ranks: Integers) -> Bytes:
    rows = np.empty((len(ranks), len(deck)), np.uint8)
    for row in range(len(ranks)):
        unrank(deck, deals, ranks[row], rows[row])
    return rows
