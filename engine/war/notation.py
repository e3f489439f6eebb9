"""Deals of War as text: `1 4 2/5 3 6` for one suit, else `AH KH/KC AC` or `A K/K A`."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeAlias

from ..cards import MAX_CARDS
from ..errors import BadInputError, quoted, whole_number
from ..notation import MAX_CHARACTERS
from ..notation.remarks import normalised
from .reference import Cards
from .rules import STANDARD, Pack

WrittenDeal: TypeAlias = str | Sequence[Iterable[int | str]]

_RANK_NAMES = "  23456789TJQKA"
_SUITS = str.maketrans("♠♥♦♣♤♡♢♧", "SHDCSHDC")
_CARD = re.compile(r"(10|[2-9TJQKA])([SHDC]?)")


class Deal(NamedTuple):
    """Ranks, top card first. Play depends on nothing else."""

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


def _hands(deal: WrittenDeal) -> list[list[str]]:
    try:
        text = (
            deal if isinstance(deal, str) else "/".join(" ".join(map(str, hand)) for hand in deal)
        )
    except TypeError:
        raise BadInputError("a deal is text or a pair of hands") from None
    if len(text) > MAX_CHARACTERS:
        raise BadInputError(f"the text is too long: a deal has at most {MAX_CARDS:,} cards")
    text = normalised(text).upper().translate(_SUITS)
    hands = [re.findall(r"""[^\s,;"'()\[\]]+""", hand) for hand in re.split(r"[/|]", text)]
    if not any(hands):
        raise BadInputError("no deal given")
    if len(hands) != 2:
        raise BadInputError("a deal is two hands with one / between them, as in 1 4 2/5 3 6")
    for side, hand in zip(("left", "right"), hands, strict=True):
        if not hand:
            raise BadInputError(f"the {side} hand is empty")
    return hands


def _refuse_repeats(names: Iterable[str], allowed: int, advice: str = "") -> None:
    name, count = Counter(names).most_common(1)[0]
    if count > allowed:
        raise BadInputError(f"the card {name} is repeated: it is there {count} times{advice}")


def read_deal(deal: WrittenDeal, suits: int = 1) -> Deal:
    """Numbers are the cards 1 to n, in so many `suits`. Anything else is of the standard deck."""
    left, right = _hands(deal)
    words = left + right
    if all(re.fullmatch("-?[0-9]{1,9}", word) for word in words):
        ranks = list(map(int, words))
        _refuse_repeats(
            map(str, ranks), whole_number("suits", suits, 1), ". For ties, give --suits"
        )
        pack = Pack.parse(len(ranks), suits)
        for rank in set(ranks) - set(pack.ranks):
            raise BadInputError(
                f"unknown rank {rank}: these {len(ranks)} cards must be 1 to {pack.highest}"
            )
        return dealt(ranks, pack, len(left))

    names = []
    for word in words:
        if not (card := _CARD.fullmatch(word)):
            raise BadInputError(
                f"unknown rank or suit in {quoted(word)}: write 2-9, T, J, Q, K, A and S, H, D, C"
            )
        names.append(card[1].replace("10", "T") + card[2])
    if len(set(map(len, names))) > 1:
        raise BadInputError("some cards have a suit and some have none")
    _refuse_repeats(names, 1 if len(names[0]) == 2 else STANDARD.suits)
    ranks = [_RANK_NAMES.index(name[0]) for name in names]
    return dealt(ranks, STANDARD, len(left))._replace(names=tuple(names))
