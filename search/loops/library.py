"""Builds the set of pieces that a run combines into cycles.

A *piece* is a stretch of cards that its player lays and wins back, over and over, against a *small
hand* such as `J-`. That player's *big hand* is a row of pieces and one plain card. Laying a piece
and winning it back once is a *pass*, which may reorder its cards. The orders that it goes through
are its *phases*, and the list of them is its *orbit*. `pieces` has the details.

The first pieces, the *founders*, come from a search (see `ring`) or from known cycles. Random edits
of the founders give the rest.
"""

from collections.abc import Iterable
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ...engine.arrays import to_array
from ...engine.cards import Deck
from . import piece_edits, ring_setup
from .piece_play import new_bench, phases_of
from .pieces import Piece, has_cards_for, pattern_text
from .rank_counts import most_of_each_kind

SMALL_HANDS = ("J-", "Q--", "K---", "A----")

_RING_BITS = 20
_PARENTS = 1 << 16  # pieces to edit on the standard deck, where half as many find every new piece
_PARENTS_FOR_OTHER_HANDS = 1 << 14


class Orbit(NamedTuple):
    """All the phases of one piece in the order of play, starting with the one that sorts first."""

    phases: tuple[Piece, ...]
    tricks: tuple[int, ...]  # the tricks of each phase's pass
    origin: str


class Founder(NamedTuple):
    cards: str  # with an exact rank for every card
    origin: str


def small_hands(deck: Deck) -> list[str]:
    return [hand for hand, held in zip(SMALL_HANDS, deck.courts, strict=True) if held]


def scaled(work: int, deck: Deck) -> int:
    """Returns `work`, an amount for 52 cards, halved for every four cards that `deck` has fewer."""
    return max(work >> max(52 - deck.size, 0) // 4, 1)


def found_by_ring_search(deck: Deck, hand: str) -> list[Founder]:
    pieces = (
        piece for passes in (1, 2) for piece in ring_setup.pieces(deck, hand, passes, _RING_BITS)
    )
    return [Founder(Piece(piece, hand).example, "ring search") for piece in pieces]


def split_up(cards: str, hand: str) -> list[str]:
    """Splits a big hand, given without the plain card that ends it, into pieces.

    Returns an empty list if these cards never return to their order against the small `hand`.
    """
    bench = new_bench()
    if not phases_of(bench, to_array(cards), len(hand)):
        return []
    cuts = [0, *(cut for cut in range(len(cards)) if int(bench.cuts[0]) >> cut & 1), len(cards)]
    return [cards[start:end] for start, end in pairwise(cuts)]


def orbit_of(cards: str, hand: str, origin: str) -> Orbit:
    """Returns all the phases of a piece, which must be given with an exact rank for every card."""
    bench = new_bench()
    count = phases_of(bench, to_array(cards), len(hand))
    phases = [Piece(pattern_text(bytes(row)), hand) for row in bench.phases[:count]]
    tricks, least = bench.tricks[:count].tolist(), phases.index(min(phases))
    return Orbit((*phases[least:], *phases[:least]), (*tricks[least:], *tricks[:least]), origin)


def grow(deck: Deck, hand: str, founders: Iterable[Founder], seed: int) -> list[Orbit]:
    """Edits the founders at random to find more pieces against the small `hand`. Returns the orbits
    of the founders and new pieces that the deck has room for, longest piece first."""
    pool, bench, founders = piece_edits.new_pool(), new_bench(), list(founders)
    room = piece_edits.Room(
        len(hand), most_of_each_kind(deck.cards) - most_of_each_kind(f"-{hand}")
    )
    for number, founder in enumerate(founders):
        piece_edits.offer(pool, bench, room, to_array(founder.cards), number)
    given = int(pool.sizes[0])
    parents = scaled(_PARENTS if hand == SMALL_HANDS[0] else _PARENTS_FOR_OTHER_HANDS, deck)
    piece_edits.edit_pieces(pool, bench, room, seed, parents if given else 0)
    orbits = []
    for row in np.unique(pool.first_phases[: pool.sizes[0]]).tolist():
        piece = Piece(pattern_text(bytes(pool.ranks[row])), hand)
        origin = founders[pool.founders[row]].origin
        if _has_room_for(deck, piece):
            orbits.append(
                orbit_of(piece.example, hand, origin if row < given else f"edited from {origin}")
            )
    return sorted(orbits, key=lambda orbit: (-len(orbit.phases[0].cards), orbit.phases))


def _has_room_for(deck: Deck, piece: Piece) -> bool:
    """Tells whether the deck has the cards for this piece and its small hand, with enough left over
    to put each other jack in a piece of at least `--J`.
    """
    cards = f"{piece.cards}-{piece.hand}"
    jacks_left = max(deck.courts[0] - cards.count("J") - cards.count("x"), 0)
    return has_cards_for(deck, cards + "--J" * jacks_left)
