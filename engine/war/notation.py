"""Reads and writes deals of War: `1 4 2/5 3 6` for one suit, else `AH KH/KC AC` or `A K/K A`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from statistics import multimode
from typing import NamedTuple, TypeAlias

from ...wording.amounts import plural
from ...wording.errors import BadInputError, whole_number
from ...wording.quoting import quoted
from ..cards import MAX_CARDS
from ..dealing import dealt_in_turn
from ..game import Game
from ..notation import MAX_CHARACTERS
from ..notation.remarks import are_swapped, labels_in, normalised, without_comments
from .reference import Cards
from .rules import STANDARD, Pack

WrittenDeal: TypeAlias = str | Game | Sequence[Iterable[int | str]]

_RANK_NAMES = "  23456789TJQKA"
_SUITS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC")
_CARD = re.compile(r"(?:10|[2-9TJQKA])[SHDC]?")
_PACKED = re.compile(f"(?:{_CARD.pattern})+")
_TITLE = re.compile(r"^[ \t]{0,99}[A-Z][A-Z\d _]{1,40}[:=]", re.MULTILINE)  # as in "Alice:"
_SEPARATORS = [  # the strongest first
    re.compile(pattern) for pattern in (r"[/|]", r"\bVS\b\.?", r"[\])],? ?[\[(]", r"[\r\n]\s*")
]


class Deal(NamedTuple):
    """Holds each hand as ranks, top card first. Suits do not affect play."""

    left: Cards
    right: Cards
    pack: Pack
    names: tuple[str, ...]  # of the cards as dealt, left then right, with any suits

    @property
    def has_suits(self) -> bool:
        return self.pack == STANDARD and all(len(name) == 2 for name in self.names)

    def __str__(self) -> str:
        return text_of(self.names[: len(self.left)], self.names[len(self.left) :])


def text_of(left: Iterable[object], right: Iterable[object]) -> str:
    return f"{' '.join(map(str, left))}/{' '.join(map(str, right))}"


def rank_names(ranks: Iterable[int], pack: Pack) -> tuple[str, ...]:
    return tuple(_RANK_NAMES[rank] if pack == STANDARD else str(rank) for rank in ranks)


def dealt(ranks: Sequence[int], pack: Pack, split: int | None = None) -> Deal:
    split = pack.left_size if split is None else split
    return Deal(tuple(ranks[:split]), tuple(ranks[split:]), pack, rank_names(ranks, pack))


def _words(hand: str) -> list[str]:
    return re.findall(r"""[^\s,;"'`()\[\]{}]+""", hand)


def _counted(words: list[str]) -> list[list[str]] | None:
    """Returns the two hands if the words are in the puzzle site CodinGame's format, or else None.

    That format gives each hand's size, and then its cards with their suits.
    """
    counts = [place for place, word in enumerate(words) if re.fullmatch("[0-9]{1,4}", word)]
    if len(counts) != 2 or counts[0] != 0 or sum(w[-1] in "SHDC" for w in words) != len(words) - 2:
        return None
    hands = [words[1 : counts[1]], words[counts[1] + 1 :]]
    return hands if [int(words[place]) for place in counts] == list(map(len, hands)) else None


def _parts(text: str) -> list[str]:
    """Returns each hand's text, left first. It splits at labels such as `p1:`, or else at the
    first kind in `_SEPARATORS` that the text has."""
    labels = {label.end(): label for label in labels_in(text) if label[0][-1] not in ".)"}
    if len(labels) == 2:
        one, other = sorted(labels.values(), key=re.Match.start)
        parts = [text[one.end() : other.start()].rstrip("/| \t\r\n"), text[other.end() :]]
        if not _words(_TITLE.sub("", text[: one.start()])):
            return parts[::-1] if are_swapped(one[0] + " ", other[0] + " ", "") else parts
    text = _TITLE.sub("", text).strip()
    separator = next((mark for mark in _SEPARATORS if mark.search(text)), _SEPARATORS[0])
    return separator.split(text)


def _hands(deal: WrittenDeal) -> list[list[str]]:
    deal = deal.deal if isinstance(deal, Game) else deal
    try:
        text = deal if isinstance(deal, str) else "/".join(map(_hand_text, deal))
    except TypeError:
        raise BadInputError("a deal is text or a pair of hands") from None
    if len(text) > MAX_CHARACTERS:
        raise BadInputError(f"the text is too long: a deal has at most {MAX_CARDS:,} cards")
    text = without_comments(normalised(text)).upper().translate(_SUITS)
    if not re.search("[/|]", text) and (counted := _counted(_words(text))):
        cards = counted[0] + counted[1]  # some of its cases hold a card twice; suits do not matter
        return counted if len(set(cards)) == len(cards) else [[c[:-1] for c in h] for h in counted]
    hands = list(map(_words, _parts(text)))
    if not any(hands):
        raise BadInputError("no deal given")
    if len(hands) != 2:
        raise BadInputError(
            "a deal is two hands with one / between them, as in 1 4 2/5 3 6, or on two lines"
        )
    for side, hand in zip(("left", "right"), hands, strict=True):
        if not hand:
            raise BadInputError(f"the {side} hand is empty")
    return _unpacked(hands)


def _hand_text(hand: Iterable[int | str]) -> str:
    return hand if isinstance(hand, str) else " ".join(map(str, hand))


def _unpacked(hands: list[list[str]]) -> list[list[str]]:
    """Splits words of several cards, such as `K49`, into single cards.

    In a deal of nothing but digits, a word such as `614` may be one rank. Such a deal is split only
    if each hand is one word, and there is a 1 and no 0.
    """
    text = "".join(hands[0] + hands[1])
    if text.isdecimal():
        is_packed = len(hands[0]) == len(hands[1]) == 1 and "0" not in text and "1" in text
        return [list(hand[0]) for hand in hands] if is_packed else hands
    return [[card for word in hand for card in _cards_in(word)] for hand in hands]


def _cards_in(word: str) -> list[str]:
    return _CARD.findall(word) if _PACKED.fullmatch(word) else [word]


def _refuse_repeats(names: Iterable[str], allowed: int, advice: str = "") -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > allowed:
        raise BadInputError(f"the card {name} is repeated: it is there {count} times{advice}")


def dealt_out(
    text: str, alternate: bool = False, last_on_top: bool = False, symbols: str | None = None
) -> str:
    """Applies a user's options to the text of a deal, and returns text for `read_deal`.

    `alternate` deals one whole deck out card by card, and `last_on_top` does so with later cards on
    top. `symbols="ranks"` turns the numbers 1 and 10 to 14 into A, T, J, Q, K and A.
    """
    if symbols == "ranks":
        text = re.sub(
            r"(?<![\w.])(?:1[0-4]|1)(?![\w.:])",
            lambda n: _RANK_NAMES[int(n[0])].strip() or "A",
            text,
        )
    if not (alternate or last_on_top):
        return text
    if re.search("[/|]", text):
        raise BadInputError("--alternate deals out one whole deck, but this is two hands")
    cards = _words(without_comments(normalised(text)))
    return text_of(*dealt_in_turn(cards, 2, last_on_top))


def read_deal(deal: WrittenDeal, suits: int | None = None) -> Deal:
    """Reads a deal from text, a pair of hands or a `Game`.

    If all its cards are numbers, they must be the ranks 1 to n, each `suits` times. If `suits` is
    None, it is taken from the cards. Any other deal must have cards of the standard deck.
    """
    left, right = _hands(deal)
    words = left + right
    if all(re.fullmatch("-?[0-9]{1,9}", word) for word in words):
        ranks = list(map(int, words))
        usual_count = min(multimode(Counter(ranks).values()))
        suits = usual_count if suits is None else whole_number("suits", suits, 1)
        _refuse_repeats(map(str, ranks), suits, f", in a deck of {plural(suits, 'suit')}")
        pack = Pack.parse(len(ranks), suits)
        if unknown := list(set(ranks) - set(pack.ranks)):
            raise BadInputError(
                f"unknown rank {unknown[0]}: these {len(ranks)} cards must be 1 to {pack.highest}"
            )
        return dealt(ranks, pack, len(left))

    names = []
    for word in words:
        if not _CARD.fullmatch(word):
            raise BadInputError(
                f"unknown rank or suit in {quoted(word)}: write 2-9, T, J, Q, K, A and S, H, D, C"
            )
        names.append(word.replace("10", "T"))
    if len(set(map(len, names))) > 1:
        raise BadInputError("some cards have a suit and some have none")
    if len(names[0]) == 2:
        _refuse_repeats(names, 1, ". To play it so, leave out the suits")
    _refuse_repeats((name[0] for name in names), STANDARD.suits)
    ranks = [_RANK_NAMES.index(name[0]) for name in names]
    return dealt(ranks, STANDARD, len(left))._replace(names=tuple(names))
