"""Defines the token form of a position, which forward and backward play change in place.

Only court cards are stored. A token is a court card with the gap of plain cards above it:

    bit   15 ............ 2   1 0
          gap                 penalty - 1

    --Q-J---   is   (2, Q) (1, J) (3)

After a hand's last court card comes one more token, whose gap is the plain cards at the bottom.
A *table* is an array that holds one position. Both hands lie in one ring buffer, player 1's (seat
1) in the even slots and player 2's in the odd ones, so a hand's tokens are NEXT slots apart. Before
the ring, a header gives the slots of each hand's first and last token:

    | leader's top | leader's bottom | other's top | other's bottom | ring ... |
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from .jit import Bytes, as_int64, inline, step

Table: TypeAlias = NDArray[np.int16]

HEADER = 4
NEXT = 2
ONE_PLAIN = 4  # what one more plain card above it adds to a token


class Slots(NamedTuple):
    """Says where a hand lies in a table."""

    top: int  # the slot of the first token
    bottom: int  # the slot of the token after the last court card; `top` if there is none


def new_tables(count: int, court_cards: int) -> Table:
    """Allocates `count` tables. Each ring is a power of two long, with room for each player to hold
    all `court_cards` and a pile."""
    return np.zeros((count, HEADER + (NEXT << (2 * court_cards + 1).bit_length())), np.int16)


@inline
def gap(token: int) -> int:
    return token >> 2


@inline
def penalty(token: int) -> int:
    return (token & 3) + 1


@inline
def seat(hand: Slots) -> int:
    return 1 + (hand.top & 1)


@inline
def _in_ring(table: Table, slot: int) -> int:
    return slot & (len(table) - HEADER - 1)


@inline
def token_at(table: Table, slot: int) -> int:
    return as_int64(table[np.uint64(HEADER + _in_ring(table, slot))])


@inline
def put_token(table: Table, slot: int, token: int) -> None:
    table[np.uint64(HEADER + _in_ring(table, slot))] = token


@inline
def add_plain(table: Table, slot: int, cards: int) -> None:
    """Adds `cards` plain cards to the gap of the token in `slot`."""
    put_token(table, slot, token_at(table, slot) + cards * ONE_PLAIN)


@inline
def get_hands(table: Table) -> tuple[Slots, Slots]:
    """Returns the leader's hand and the other."""
    return Slots(as_int64(table[0]), as_int64(table[1])), Slots(
        as_int64(table[2]), as_int64(table[3])
    )


@inline
def set_hands(table: Table, leader: Slots, other: Slots) -> None:
    table[0], table[2] = _in_ring(table, leader.top), _in_ring(table, other.top)
    table[1] = table[0] + leader.bottom - leader.top
    table[3] = table[2] + other.bottom - other.top


@step
def size(table: Table, hand: Slots) -> int:
    cards = gap(token_at(table, hand.bottom))
    for slot in range(hand.top, hand.bottom, NEXT):
        cards += gap(token_at(table, slot)) + 1
    return cards


@inline
def _load_hand(table: Table, top: int, cards: Bytes) -> Slots:
    bottom, above = top, 0
    for card in cards:
        put_token(table, bottom, above * ONE_PLAIN + card - 1)  # kept only for a court card
        bottom += NEXT * (card > 0)
        above = (above + 1) * (card == 0)
    put_token(table, bottom, above * ONE_PLAIN)
    return Slots(top, bottom)


@step
def load(table: Table, cards: Bytes, split: int) -> None:
    """Fills a table from `cards`, which are 0 for a plain card and 1 to 4 for J, Q, K and A.

    The first `split` are the hand of seat 1, who leads.
    """
    leader = _load_hand(table, as_int64(0), cards[:split])
    set_hands(table, leader, _load_hand(table, as_int64(1), cards[split:]))


@step
def unload(table: Table, cards: Bytes) -> None:
    """Writes a table to `cards`, the leader's hand first: 0 for plain, and 1 to 4 for J to A."""
    for index in range(len(cards)):
        cards[index] = 0
    written = 0
    for hand in get_hands(table):
        for slot in range(hand.top, hand.bottom, NEXT):
            written += gap(token_at(table, slot)) + 1
            cards[written - 1] = penalty(token_at(table, slot))
        written += gap(token_at(table, hand.bottom))


@step
def same_hands(one: Table, other: Table) -> bool:
    """Tells whether two tables have the same leader's hand and other hand, whichever seat leads."""
    for turn in range(2):
        mine, theirs = get_hands(one)[turn], get_hands(other)[turn]
        if mine.bottom - mine.top != theirs.bottom - theirs.top:
            return False
        for offset in range(0, mine.bottom - mine.top + 1, NEXT):
            if token_at(one, mine.top + offset) != token_at(other, theirs.top + offset):
                return False
    return True


@inline
def same_seats(one: Table, other: Table) -> bool:
    """Tells whether the same hands are in the same seats, with the same leader."""
    return seat(get_hands(one)[0]) == seat(get_hands(other)[0]) and same_hands(one, other)
