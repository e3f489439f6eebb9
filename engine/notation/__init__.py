"""Reads deals as people write them. What could be read in two ways is refused, never guessed.

A *known deck* is the one that the user names, or else the standard deck or the 40-card Camicia
deck. A deal of a known deck may stand among other text, where `finding` looks for it. Any other
deal must stand alone, apart from comments, labels and a remark on who leads. A card's *penalty
value* is 0 if it is plain, and 1 to 4 for J, Q, K and A.
"""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence, Set
from dataclasses import dataclass
from itertools import islice
from typing import Any, TypeAlias

from ...wording.errors import BadInputError, whole_number
from ...wording.quoting import quoted
from ..cards import MAX_CARDS, SYMBOLS, Deck, Position
from ..dealing import dealt_in_turn
from .finding import Finder, Found, resembles_deal
from .hands import split_hands
from .remarks import HAND, Remarks, are_swapped, normalised, take_remarks, without_comments
from .symbols import LONG_DASHES, Symbols, Word, is_one_card, spell, words_of

WrittenHand: TypeAlias = str | Iterable[Any]

MAX_CHARACTERS = 20_000
NAMED_DECKS = (Deck.parse("standard"), Deck.parse("camicia"))
CUT_IN_THE_MIDDLE = (
    "was cut in the middle to make the hands. If it is to be dealt a card each in turn, give "
    "--alternate"
)
CANONICAL = re.compile(r"[-JQKA]+/[-JQKA]+")


@dataclass(frozen=True)
class Written:
    """Holds a deal that was read from a user's text, and which player leads."""

    position: Position
    first: int = 1
    was_cut: bool = False  # the text was one deck, and its first half was taken for hand 1

    def seat_of(self, player: int | None) -> int | None:
        """Converts a player's number in the stored game, where player 1 always leads, to that
        player's number in the user's text. None stays None."""
        return 3 - player if player and self.first != 1 else player


def read_deal(
    text: WrittenHand,
    *,
    first: int | None = None,
    alternate: bool = False,
    deck: Deck | str | None = None,
    symbols: Symbols | None = None,
    last_on_top: bool = False,
) -> Written:
    """Reads a deal or position from text, or from a pair of hands.

    The options settle what a text leaves open. `first` is the player who leads. `alternate` deals
    one whole deck out card by card, and `last_on_top` does so with each hand's last card on top.
    The cards must make `deck`. `symbols` says whether digits are penalties or ranks.
    """
    return Notation(first, alternate, deck, symbols, last_on_top).read(text)


@dataclass
class Notation:
    """Reads deals from text. Its fields are the options of `read_deal`, such as who leads."""

    first: int | None = None
    alternate: bool = False
    deck: Deck | str | None = None
    symbols: Symbols | None = None
    last_on_top: bool = False

    def __post_init__(self) -> None:
        self.alternate = self.alternate or self.last_on_top
        self.decks = NAMED_DECKS if self.deck is None else (Deck.parse(self.deck),)
        self.first = None if self.first is None else whole_number("first", self.first, 1, 2)
        if self.symbols not in (None, "penalties", "ranks"):
            raise BadInputError(f"symbols must be penalties or ranks, not {quoted(self.symbols)}")

    def read(self, text: WrittenHand) -> Written:
        if not isinstance(text, str):
            if len(hands := _items(text, "a deal")) != 2:
                raise BadInputError("a deal is text or a pair of hands")
            return Written(Position(*self.spelled(hands)), self.first or 1)
        if CANONICAL.fullmatch(text) and not self.alternate:
            return Written(Position(*self.checked(text.split("/"))), self.first or 1)
        text = "\n".join(map(uncommented, _within_limit(text).splitlines()))
        if len(found := list({(*one.cards,): one for one in self.find(text)}.values())) > 1:
            raise BadInputError(f"the text holds {len(found)} deals: give one at a time")
        if found:
            return self.written(found[0], around(found[0], text, 0, len(text)))
        remarks = take_remarks(without_comments(text), is_beside_cards=False)
        return self._dealt(self._spell(split_hands(remarks.rest, self.alternate)), remarks)

    def find(self, text: str) -> list[Found]:
        return Finder(text, self.decks, self.symbols, self.alternate).deals()

    def written(self, found: Found, text_around: str) -> Written:
        """Makes a deal of cards that were found in a text, or raises their `problem`. `text_around`
        comes from `around`, and may say which hand is which, and who leads."""
        if found.problem:
            raise BadInputError(found.problem)
        remarks = take_remarks(text_around)
        before, *between, after = remarks.rest.split(HAND)
        is_swapped = between and are_swapped(before, between[0], after)
        return self._dealt(found.cards[:: -1 if is_swapped else 1], remarks)

    def spelled(self, written: Iterable[WrittenHand]) -> list[str]:
        """Returns each hand in `-JQKA`, given as text, a list of cards, or penalty values."""
        hands = [_text_or_values(hand, f"hand {n}") for n, hand in enumerate(written, 1)]
        texts = iter(self._spell([words_of(_within_limit(h)) for h in hands if isinstance(h, str)]))
        return self.checked(
            [next(texts) if isinstance(h, str) else "".join(SYMBOLS[v] for v in h) for h in hands]
        )

    def _spell(self, hands: list[list[Word]]) -> list[str]:
        """Returns each hand in `-JQKA`. It refuses likely mistakes: long dashes, gaps within a
        hand, and an unusual symbol for the plain card. It allows them if the cards make the user's
        deck, or another known deck in hands that differ by at most one card."""
        cards = spell(hands, self.symbols, any_plain=True)
        text, sizes = "".join(cards), list(map(len, cards))
        if Deck.of(text) in self.decks and (self.deck or max(sizes) - min(sizes) <= 1):
            return cards
        spell(hands, self.symbols)
        advice = "or name the deck with --deck"
        for words in hands:
            if dash := re.search(f"[{LONG_DASHES}]", "".join(word.text for word in words)):
                raise BadInputError(
                    f"an editor may have joined pairs of dashes into {dash[0]!r} "
                    f"({unicodedata.name(dash[0]).lower()}): the cards no longer make a known "
                    f"deck. Write each plain card as -, {advice}"
                )
            if len(words) > 1 and not all(is_one_card(word.text) for word in words):
                raise BadInputError(
                    f"is {quoted(words[1].text)} part of a hand? If so, close the gap, {advice}"
                )
        within = (
            Deck.of(text[at : at + deck.size]) == deck
            for deck in self.decks
            for at in range(9)
            if len(text) > deck.size
        )
        if any(words[1:] for words in hands) and any(within):
            raise BadInputError(
                f"a whole deck stands among {len(text)} cards: take out the others, {advice}"
            )
        return cards

    def _dealt(self, cards: Sequence[str], remarks: Remarks) -> Written:
        pack, was_cut = cards[0], len(cards) == 1 and not self.alternate
        if self.alternate and len(cards) == 2:
            raise BadInputError("--alternate deals out one whole deck, but this is two hands")
        if self.alternate:
            cards = dealt_in_turn(pack, 2, self.last_on_top)
        elif len(cards) == 1 and (len(pack) % 2 or Deck.of(pack) not in self.decks):
            raise BadInputError(
                f"{len(pack)} cards and no separator: cannot tell where hand 1 ends. "
                "Put a / between the hands, or name their deck with --deck"
            )
        elif len(cards) == 1:
            cards = [pack[: len(pack) // 2], pack[len(pack) // 2 :]]
        return Written(Position(*self.checked(list(cards))), remarks.leader(self.first), was_cut)

    def checked(self, hands: list[str]) -> list[str]:
        if "" in hands:
            raise BadInputError(f"hand {hands.index('') + 1} is empty")
        if len(cards := "".join(hands)) > MAX_CARDS:
            raise BadInputError(f"the hands have more than {MAX_CARDS:,} cards, which is the limit")
        if self.deck and Deck.of(cards) not in self.decks:
            raise BadInputError(f"the cards make the deck {Deck.of(cards)}, not {self.decks[0]}")
        return hands


def uncommented(line: str) -> str:
    """Returns a line with its comment blanked out. The line is kept whole if it has text before the
    `#` that has no slash and does not look like a deal, since the deal may then come after the
    `#`."""
    bare = without_comments(line)
    return line if bare.strip() and "/" not in bare and not resembles_deal(bare) else bare


def around(found: Found, text: str, start: int, end: int) -> str:
    """Returns `text[start:end]`, with each hand of `found` replaced by the marker HAND."""
    edges = [start, *(edge for hand in found.hands for edge in (hand[0].start, hand[-1].end)), end]
    return HAND.join(text[a:b] for a, b in zip(edges[::2], edges[1::2], strict=True))


def _items(values: object, name: str) -> list[Any]:
    try:
        if isinstance(values, Mapping | Set) or not isinstance(values, Iterable):
            raise TypeError
        return list(islice(values, MAX_CARDS + 1))
    except TypeError:
        raise BadInputError(
            f"{name} must be text or a sequence, not {type(values).__name__}"
        ) from None


def _text_or_values(hand: WrittenHand, name: str) -> str | list[int]:
    cards = [hand] if isinstance(hand, str) else _items(hand, name)
    if cards and all(isinstance(card, str) for card in cards):
        return " ".join(cards)
    return [
        whole_number(f"the penalty value of card {n} in {name}", card, 0, 4)
        for n, card in enumerate(cards, 1)
    ]


def _within_limit(text: str) -> str:
    if len(text) > MAX_CHARACTERS:
        raise BadInputError(
            f"the text has {len(text):,} characters: a deal has at most {MAX_CHARACTERS:,}"
        )
    return normalised(text)
