"""Defines the cards, decks and positions of Beggar-My-Neighbour."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from ..wording.errors import BadInputError
from ..wording.quoting import quoted

PLAIN = "-"
COURTS = "JQKA"
SYMBOLS = PLAIN + COURTS  # indexed by penalty
MAX_CARDS = 1000
WAR_PREFIX = "war:"  # begins the deck of a game of War, which also names its rules

_NAMED_DECKS = {"standard": "52:J4Q4K4A4", "camicia": "40:J4Q4K4"}
_DECK_NAMES = {formula: name for name, formula in _NAMED_DECKS.items()}
_FORMULA = re.compile(r"([0-9]{1,9}):((?:[JQKA][0-9]{1,9})*)")


@dataclass(frozen=True)
class Deck:
    """A deck has `size` cards, and `courts` counts its jacks, queens, kings and aces."""

    size: int
    courts: tuple[int, ...]

    @staticmethod
    def parse(text: str | Deck) -> Deck:
        """Reads `standard`, `camicia` or `SIZE:JnQnKnAn`. A rank that is left out has no cards."""
        return text if isinstance(text, Deck) else _parse_deck(str(text))

    @staticmethod
    def parse_range(text: str) -> list[Deck]:
        """Reads one deck, or a range such as `4..20:J2`, which has a deck of each even size."""
        if not (sizes := re.fullmatch(r"\s*([0-9]{1,4})\s*\.\.\s*([0-9]{1,4})\s*(:.*)", text)):
            return [Deck.parse(text)]
        first, last = int(sizes[1]), int(sizes[2])
        if not (even := range(first + first % 2, last + 1, 2)):
            raise BadInputError(f"the range {quoted(text)} has no even size")
        return [Deck.parse(f"{size}{sizes[3]}") for size in even]

    @staticmethod
    def of(cards: str) -> Deck:
        """Returns the deck that these `-JQKA` cards make."""
        return Deck(len(cards), tuple(map(cards.count, COURTS)))

    @property
    def name(self) -> str:
        """Returns the deck's name as it is printed and stored, such as `standard` or `20:J2Q2`."""
        ranks = "".join(f"{rank}{n}" for rank, n in zip(COURTS, self.courts, strict=True) if n)
        formula = f"{self.size}:{ranks}"
        return _DECK_NAMES.get(formula, formula)

    @property
    def court_cards(self) -> int:
        return sum(self.courts)

    @property
    def plain_cards(self) -> int:
        return self.size - self.court_cards

    @property
    def cards(self) -> str:
        """Returns all the deck's cards as text: the plain ones, and then J, Q, K and A."""
        counts = (self.plain_cards, *self.courts)
        return "".join(symbol * n for symbol, n in zip(SYMBOLS, counts, strict=True))

    @property
    def deals(self) -> int:
        """Counts the different deals. A deck of odd size has none."""
        alike = math.prod(map(math.factorial, (self.plain_cards, *self.courts)))
        return 0 if self.size % 2 else math.factorial(self.size) // alike

    def __str__(self) -> str:
        return self.name


@lru_cache(maxsize=64)
def _parse_deck(text: str) -> Deck:
    spelled = "".join(text.split())
    match = _FORMULA.fullmatch(_NAMED_DECKS.get(spelled.lower(), spelled.upper()))
    if not match:
        raise BadInputError(
            f"unknown deck {quoted(text)}: use standard, camicia or SIZE:JnQnKnAn, as in 20:J2Q2K2"
        )
    ranks = re.findall(r"([JQKA])([0-9]+)", match[2])
    counts = {rank: int(count) for rank, count in ranks}
    if len(counts) < len(ranks):
        raise BadInputError(f"deck {quoted(text)} names a rank twice")
    deck = Deck(int(match[1]), tuple(counts.get(rank, 0) for rank in COURTS))
    if not 2 <= deck.size <= MAX_CARDS:
        raise BadInputError(f"deck {quoted(text)}: a deck has 2 to {MAX_CARDS:,} cards")
    if deck.plain_cards < 0:
        raise BadInputError(f"deck {quoted(text)} has more court cards than cards")
    return deck


class Position(NamedTuple):
    """Two hands of any sizes, in `-JQKA` with the top card first. It does not check them."""

    hand1: str
    hand2: str

    @staticmethod
    def split(text: str) -> Position:
        """Reads `hand1/hand2`, as `str` writes it."""
        return Position(*text.split("/"))

    @property
    def deck(self) -> Deck:
        return Deck.of(self.hand1 + self.hand2)

    @property
    def is_even(self) -> bool:
        """Tells whether the hands are of equal size, as they must be to count for a record."""
        return len(self.hand1) == len(self.hand2)

    def led_by(self, seat: int) -> Position:
        """Returns the same hands, with that of player `seat` (1 or 2) first."""
        return self if seat == 1 else Position(self.hand2, self.hand1)

    def as_dict(self) -> dict[str, str]:
        return {"position": str(self), **self._asdict()}

    def __str__(self) -> str:
        return f"{self.hand1}/{self.hand2}"
