"""Pieces: stretches of a big hand that come back as they were, pass after pass.

A piece is written with `-JQKA`, `k` for a king or an ace, and `*` for a queen, king or ace. It ends
in a jack. Every choice of ranks returns to itself against the piece's small hand.
"""

import re
from typing import NamedTuple

from .cards import Deck, Position
from .errors import BadInputError, quoted

RANKS_OF = {"-": "-", "J": "J", "Q": "Q", "K": "K", "A": "A", "k": "KA", "*": "QKA"}
_WRITTEN = re.compile(r"(-[-JQKAk*]{0,98}J)/([-J]{0,9}J-)")
_HIGH_CARDS_ALIKE = str.maketrans("QKAk", "****")


class Size(NamedTuple):
    plain: int
    jacks: int
    highs: int  # queens, kings and aces

    @staticmethod
    def of(cards: str) -> "Size":
        plain, jacks = cards.count("-"), cards.count("J")
        return Size(plain, jacks, len(cards) - plain - jacks)

    def without(self, other: "Size") -> "Size":
        return Size(self.plain - other.plain, self.jacks - other.jacks, self.highs - other.highs)


class Piece(NamedTuple):
    cards: str
    hand: str  # the small hand

    @staticmethod
    def parse(text: object) -> "Piece":
        if not (match := _WRITTEN.fullmatch(str(text))):
            raise BadInputError(f"{quoted(text)} is not written as a piece")
        return Piece(match[1], match[2])

    def fits(self, deck: Deck) -> bool:
        """Whether the deck has enough of the ranks that this piece insists on."""
        queens, kings, aces = (
            count - self.cards.count(rank)
            for rank, count in zip("QKA", deck.courts[1:], strict=True)
        )
        return min(queens, kings, aces) >= 0 and kings + aces >= self.cards.count("k")

    @property
    def alone(self) -> Position:
        """A position of a smaller deck that has no other piece, and so is on a cycle."""
        return Position("".join(RANKS_OF[card][0] for card in self.cards) + "-", self.hand)

    def __str__(self) -> str:
        return f"{self.cards}/{self.hand}"


def outline(cards: str) -> str:
    """Where the plain cards, the jacks and the other court cards stand."""
    return cards.translate(_HIGH_CARDS_ALIKE)


def room_for_pieces(deck: Deck, hand: str) -> Size:
    """What the big hand's pieces must add up to. After them comes one plain card, a payment."""
    return Size.of(deck.cards).without(Size.of(hand + "-"))
