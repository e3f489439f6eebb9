"""Turns the symbols that people use for cards into `-JQKA`."""

import re
from collections import Counter
from typing import Literal, NamedTuple, TypeAlias

from ...wording.errors import BadInputError
from ...wording.quoting import quoted
from ..cards import COURTS, PLAIN

Symbols: TypeAlias = Literal["penalties", "ranks"]

LONG_DASHES = "\u2013\u2014\u2015"  # what editors make of -- and ---
_DASHES = "-\u2010\u2011\u2012\u2212" + LONG_DASHES
_PLAIN_SYMBOLS = _DASHES + "._*~+·•0XCNO"
_SUITS = "SHDC♠♥♦♣♤♡♢♧"
_RANK = "(?:10|[2-9TJQKA])"

# Parts of patterns.
DASHES = re.escape(_DASHES)
ALPHABET = re.escape(_PLAIN_SYMBOLS + _SUITS + COURTS) + "1-9T"
ONE_CARD = rf"1[0-4]|\d\.0*|{_RANK}[{_SUITS}]|[{_SUITS}]{_RANK}|[{ALPHABET}]"
IN_A_WORD = r"""[^\s,;:=|/\\&"'`“”‘’()\[\]{}<>]"""  # noqa: RUF001

_SUITED = re.compile(f"(?:{_RANK}[{_SUITS}])+|(?:[{_SUITS}]{_RANK})+")
_NUMBERED_RANKS = {"1": "A", "11": "J", "12": "Q", "13": "K", "14": "A"}


class Word(NamedTuple):
    text: str
    start: int


def words_of(text: str, offset: int = 0) -> list[Word]:
    return [Word(word[0], offset + word.start()) for word in re.finditer(f"{IN_A_WORD}+", text)]


def is_one_card(text: str) -> bool:
    return bool(re.fullmatch(f".|{ONE_CARD}", text, re.IGNORECASE))


def cards_in_word(word: str) -> int:
    if _SUITED.fullmatch(word := word.upper()) and word.strip(COURTS + "C"):
        return len(re.findall(_RANK, word))
    return len(word.replace("10", "T") if re.search(f"[{COURTS}5-9]", word) else word)


def spell(hands: list[list[Word]], symbols: Symbols | None, any_plain: bool = False) -> list[str]:
    """Returns each hand in `-JQKA`, given its words.

    `symbols` says whether numbers are ranks, or penalties (0 for plain, 1 to 4 for J to A). If it
    is None, the text must show which. With `any_plain`, the plain card may be written with any one
    symbol, and not only with a usual one such as `-`, `.` or `0`.
    """
    hands = [
        [Word(re.sub(r"^(\d)\.0*$", r"\1", text.upper()), at) for text, at in hand]
        for hand in hands
    ]
    words = [word.text for hand in hands for word in hand]
    text = "".join(words)
    if words and symbols != "penalties" and all(map(_SUITED.fullmatch, words)):
        if symbols is None and not text.strip(COURTS + "C"):
            raise BadInputError(
                "C could be clubs or a plain card: give --symbols ranks or penalties"
            )
        ranks = (re.findall(_RANK, "".join(word.text for word in hand)) for hand in hands)
        return ["".join(rank if rank in COURTS else PLAIN for rank in hand) for hand in ranks]
    if re.search(f"[{COURTS}T]", text):
        return _spelled_with(COURTS, hands, any_plain)
    only_ranks = re.search("[5-9]", text) and all(re.fullmatch(_RANK, word) for word in words)
    if symbols == "ranks" or (only_ranks and not symbols):
        return ["".join(map(_numbered_ranks, hand)) for hand in hands]
    has_tens = len(words) > 2 and all(map(is_one_card, words)) and len(text) > len(words)
    if symbols is None and (re.fullmatch("[234]+", text) or has_tens):
        raise BadInputError(
            "the numbers could be penalty values or ranks: give --symbols penalties, "
            "or --symbols ranks (11 is J, 12 Q, 13 K, 1 or 14 A)"
        )
    return _spelled_with("1234", hands, any_plain)


def _numbered_ranks(word: Word) -> str:
    if not (word.text in _NUMBERED_RANKS or re.fullmatch("(?:10|[2-9])+", word.text)):
        raise BadInputError(f"{quoted(word.text)} at character {word.start + 1} is no rank")
    return _NUMBERED_RANKS.get(word.text) or PLAIN * len(word.text.replace("10", "T"))


def _spelled_with(courts: str, hands: list[list[Word]], any_plain: bool) -> list[str]:
    """Returns each hand in `-JQKA`, where `courts` are the symbols for J, Q, K and A.

    The commonest other symbol is the plain card, and a second kind of plain card is refused as a
    typo. All dashes count as one kind, and so do the ranks 2 to 10 if `courts` is `JQKA`.
    """
    has_ranks = courts == COURTS
    kinds = dict.fromkeys(_DASHES, PLAIN) | dict.fromkeys("23456789T" * has_ranks, PLAIN + "rank")
    hands = [
        [Word(text.replace("10", "T " if has_ranks else "10"), at) for text, at in hand]
        for hand in hands
    ]
    texts = ["".join(word.text for word in hand).replace(" ", "") for hand in hands]
    others = Counter(symbol for symbol in "".join(texts) if symbol not in courts)
    plain = max(others, key=others.__getitem__, default=PLAIN)
    for symbol in others:
        if not (symbol in kinds or symbol in _PLAIN_SYMBOLS or (any_plain and symbol == plain)):
            is_value = symbol.isdigit() and not has_ranks
            fault = (
                f"wrong: {symbol} is no penalty value (0 to 4)"
                if is_value
                else "not a card: write hands with - J Q K A"
            )
        elif kinds.get(symbol, symbol) != kinds.get(plain, plain):
            fault = "a second way to write a plain card: use one"
        else:
            continue
        place = next(
            at + text.index(symbol) for hand in hands for text, at in hand if symbol in text
        )
        raise BadInputError(f"{symbol!r} at character {place + 1} is {fault}")
    spelling = str.maketrans(courts + "".join(others), COURTS + PLAIN * len(others))
    return [text.translate(spelling) for text in texts]
