"""Turns the symbols that people use for cards into `-JQKA`."""

import re
import unicodedata
from typing import Literal, NamedTuple, TypeAlias

from ..cards import COURTS, PLAIN, SYMBOLS
from ..errors import BadInputError, quoted

Symbols: TypeAlias = Literal["penalties", "ranks"]

_LONG_DASHES = "\u2013\u2014\u2015"  # what editors make of -- and ---
_DASHES = "-\u2010\u2011\u2012\u2212" + _LONG_DASHES
_PLAIN_SYMBOLS = _DASHES + "._*~+·•0XCNO"
_SUITS = "SHDC♠♥♦♣♤♡♢♧"
_RANK = "(?:10|[2-9TJQKA])"
_ALPHABET = re.escape(_PLAIN_SYMBOLS + _SUITS + COURTS) + "1-9T"

_STRANGE = re.compile(f"[^{_ALPHABET}]", re.IGNORECASE | re.ASCII)
_SUITED = re.compile(f"(?:{_RANK}[{_SUITS}])+|(?:[{_SUITS}]{_RANK})+")
_ONE_CARD = re.compile(rf".|1[0-4]|\d\.0*|{_RANK}[{_SUITS}]|[{_SUITS}]{_RANK}", re.IGNORECASE)
_NUMBERED_RANKS = {"1": "A", "11": "J", "12": "Q", "13": "K", "14": "A"}


class Word(NamedTuple):
    text: str
    start: int

    @property
    def end(self) -> int:
        return self.start + len(self.text)


def looks_like_cards(text: str) -> bool:
    """False for a name such as Jack, though each of its letters can be a card."""
    return not _STRANGE.search(text) and not re.fullmatch(r"[A-Z][a-wyz]{2,9}", text)


def is_one_card(text: str) -> bool:
    return bool(_ONE_CARD.fullmatch(text))


def dash_an_editor_may_have_joined(hands: list[list[Word]]) -> str | None:
    found = [c for hand in hands for word in hand for c in word.text if c in _LONG_DASHES]
    return f"{found[0]!r} ({unicodedata.name(found[0]).lower()})" if found else None


def _refuse(word: Word, offset: int, reason: str) -> BadInputError:
    return BadInputError(f"{word.text[offset]!r} at character {word.start + offset + 1} {reason}")


def refuse_strange_characters(words: list[Word]) -> None:
    for word in words:
        if match := _STRANGE.search(word.text):
            raise _refuse(word, match.start(), "is not a card: write hands with - J Q K A")


def spell(hands: list[list[Word]], symbols: Symbols | None) -> list[str]:
    """The cards of each hand. One alphabet must serve them all."""
    refuse_strange_characters([word for hand in hands for word in hand])
    hands = [[Word(word.text.upper(), word.start) for word in hand] for hand in hands]
    words = [word for hand in hands for word in hand]
    text = "".join(word.text for word in words)
    if words and all(_SUITED.fullmatch(word.text) for word in words) and _has_suits(text, symbols):
        ranks = (re.findall(_RANK, "".join(word.text for word in hand)) for hand in hands)
        return ["".join(rank if rank in COURTS else PLAIN for rank in hand) for hand in ranks]
    if all(re.fullmatch(r"\d\.0*", word.text) for word in words):  # numbers printed as floats
        hands = [[Word(word.text[0], word.start) for word in hand] for hand in hands]
    if re.search(f"[{COURTS}T]", text):
        return _spelled_with(hands, {court: court for court in COURTS}, ranks_are_plain=True)
    if symbols == "ranks":
        return ["".join(map(_numbered_ranks, hand)) for hand in hands]
    if symbols is None:
        _refuse_numbers_that_could_be_ranks(hands)
    return _spelled_with(hands, dict(zip("1234", SYMBOLS[1:], strict=True)), ranks_are_plain=False)


def _has_suits(text: str, symbols: Symbols | None) -> bool:
    """In `KC/AC`, C could be clubs or a plain card."""
    if symbols is None and not re.search(f"[^{COURTS}C]", text):
        raise BadInputError("C could be clubs or a plain card: give --symbols ranks or penalties")
    return symbols != "penalties"


def _refuse_numbers_that_could_be_ranks(hands: list[list[Word]]) -> None:
    texts = [word.text for hand in hands for word in hand]
    is_list = len(texts) > 2 and all(map(is_one_card, texts))
    if re.fullmatch("[234]+", "".join(texts)) or (is_list and any(len(t) == 2 for t in texts)):
        raise BadInputError(
            "the numbers could be penalty values or ranks: give --symbols penalties, "
            "or --symbols ranks (11 is J, 12 Q, 13 K, 1 or 14 A)"
        )


def _numbered_ranks(word: Word) -> str:
    if word.text in _NUMBERED_RANKS:
        return _NUMBERED_RANKS[word.text]
    if not re.fullmatch("(?:10|[2-9])+", word.text):
        raise BadInputError(f"{quoted(word.text)} at character {word.start + 1} is no rank")
    return PLAIN * len(word.text.replace("10", "T"))


def _spelled_with(
    hands: list[list[Word]], courts: dict[str, str], ranks_are_plain: bool
) -> list[str]:
    """A second symbol for plain cards is more likely a slip, or a full stop, than a card."""
    spelled, plain_symbols = [], set()
    for hand in hands:
        cards = []
        for word in hand:
            for match in re.finditer("10|." if ranks_are_plain else ".", word.text):
                symbol = match[0]
                cards.append(courts.get(symbol, PLAIN))
                if symbol in courts:
                    continue
                if ranks_are_plain and re.fullmatch(_RANK, symbol):
                    plain_symbols.add("ranks")
                elif symbol in _PLAIN_SYMBOLS:
                    plain_symbols.add(PLAIN if symbol in _DASHES else symbol)
                elif symbol.isdigit() and not ranks_are_plain:
                    raise _refuse(
                        word, match.start(), f"is wrong: {symbol} is no penalty value (0 to 4)"
                    )
                else:
                    raise _refuse(word, match.start(), "is not a card: write hands with - J Q K A")
                if len(plain_symbols) > 1:
                    raise _refuse(
                        word, match.start(), "is a second way to write a plain card: use one"
                    )
        spelled.append("".join(cards))
    return spelled
