"""Reads and writes pieces, the building blocks of cycles.

A *big hand* plays against a *small hand* such as `J-`. A *piece* is a stretch of the big hand that
ends in a jack. In a *pass* the big hand plays its top piece and wins the same cards back, perhaps
in another order, and the small hand ends up as it began. After some passes a piece returns to its
first order. The orders that it goes through are its *phases*.

A piece is written with `-JQKA`, and three symbols for *open* cards, which may have several ranks:
`k` for a king or an ace, `*` for a queen, king or ace, and `x` for any court card. Whichever ranks
are chosen for them, the piece still returns to its first order. A *pattern* is a whole position
written with these symbols.
"""

import re
from typing import NamedTuple

from ...engine.cards import COURTS, SYMBOLS, Deck, Position
from ...tracking.runs import PIECE
from ...wording.errors import BadInputError
from ...wording.quoting import quoted

RANKS_OF = {card: card for card in SYMBOLS} | {"k": "KA", "*": "QKA", "x": "JQKA"}
BITS_OF = {
    card: sum(1 << SYMBOLS.index(rank) for rank in ranks) for card, ranks in RANKS_OF.items()
}

_TO_BITS = bytes.maketrans("".join(BITS_OF).encode(), bytes(BITS_OF.values()))


class Piece(NamedTuple):
    cards: str
    hand: str  # the small hand

    @staticmethod
    def parse(text: object) -> "Piece":
        if not (match := re.fullmatch(PIECE, str(text))):
            raise BadInputError(f"{quoted(text)} is not written as a piece")
        return Piece(match[1], match[2])

    @property
    def example(self) -> str:
        """Returns the piece with each open card at its highest rank, so that none is a jack."""
        return "".join(RANKS_OF[card][-1] for card in self.cards)

    @property
    def alone(self) -> Position:
        """Returns a position on a cycle, made of this piece, a plain card and the small hand."""
        return Position("".join(RANKS_OF[card][0] for card in self.cards) + "-", self.hand)

    def __str__(self) -> str:
        return f"{self.cards}/{self.hand}"


def pattern_bits(text: str) -> bytes:
    """Encodes a pattern as a byte for each card, with bit p set if it may demand p cards."""
    return text.replace("/", "").encode().translate(_TO_BITS)


def pattern_text(bits: bytes) -> str:
    """Writes a pattern as text. Each byte of `bits` is a card's set of possible ranks, as in
    `pattern_bits`, or 0 for the slash between the hands.

    A set may leave out ranks that the deck lacks, and so have no symbol of its own. It is then
    written as the narrowest symbol that allows all of its ranks.
    """
    symbols = (_symbol_for(ranks) if ranks else "/" for ranks in bits)
    return "".join(symbols).rstrip("/")


def _symbol_for(ranks: int) -> str:
    return next(card for card, bits in BITS_OF.items() if not ranks & ~bits)


def has_cards_for(deck: Deck, pattern: str) -> bool:
    """Tells whether the deck has a suitable card for every place in a pattern.

    It fills the exact ranks first, then `k`, `*` and `x` from what is left. Each of these allows
    all the ranks of the one before, so it does not matter which cards an earlier one takes.
    """
    jacks, queens, kings, aces = (
        held - pattern.count(rank) for rank, held in zip(COURTS, deck.courts, strict=True)
    )
    from_kings = kings + aces - pattern.count("k")
    from_queens = queens + from_kings - pattern.count("*")
    from_jacks = jacks + from_queens - pattern.count("x")
    plain = deck.plain_cards - pattern.count("-")
    return min(plain, jacks, queens, kings, aces, from_kings, from_queens, from_jacks) >= 0
