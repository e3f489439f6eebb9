"""Finds deals in any text, by the rule of docs/notation.md.

The text is scanned for *groups*: words of card symbols, or lists of single cards. Consecutive
groups are a deal if together they have exactly the cards of a *known deck*, one of those that the
caller expects. That seldom happens by chance, so the text around the cards need not be understood.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from ...wording.errors import BadInputError
from ..cards import Deck
from .remarks import labels_in
from .symbols import ALPHABET, DASHES, IN_A_WORD, ONE_CARD, Symbols, cards_in_word, spell, words_of

MOST_TYPOS = 3  # cards by which a mistyped deal may differ from its deck
_SURE_HAND = 8  # a group of fewer cards may be just a row's number, or a word such as "a"

_START, _END = rf"(?<![\w{DASHES}])", rf"(?![\w{DASHES}])"
_LISTED = rf"""(?:{ONE_CARD}){_END}(?!\.?(?<=\.)[\w.]|["']?:)"""
_GROUP = re.compile(
    rf"(?<!\w)(?=\d*0)\d{{{_SURE_HAND},}}(?!\w)"  # if 0 is the plain card, a dash separates hands
    rf"""|{_START}(?P<list>{_LISTED}(?:["']? ?[,;\t] {{0,9}}["']?{_LISTED})+"""
    rf"|{_LISTED}(?: {{1,9}}{_LISTED})+)"
    rf"|{_START}[{ALPHABET}]{{1,2000}}{_END}"
    rf"|{_START}[JQKA]{{0,16}}(?![JQKA])(?P<plain>{IN_A_WORD})(?:(?P=plain)|[JQKA]){{0,999}}{_END}",
    re.IGNORECASE,
)
_DASH_BETWEEN_LISTS = re.compile(r"(?<=\b[0-4] [0-4])( {1,9})-(?= {1,9}[0-4] [0-4]\b)")
_WRAP = re.compile(r"""[\s,\\"'`+>]*""")
_UNEVEN = "this is two uneven hands, or one deck in pieces: put a / between the hands"
_TWO_WAYS = "these cards make deals in two ways: put each deal on one line, or give --deck"
_PUNCTUATION = "._*~+"  # at the end of a sentence, or for emphasis
_NEARLY_A_DEAL = re.compile(
    rf"(?i:[{DASHES}]{{2}}[JQKA](?![^\W\dJQKA])|(?<![^\W\dJQKA])[JQKA][{DASHES}]{{2}})"
    r"|[JQKA]-?/-|-/-?[JQKA]\b|\b[JQKA]{0,9}([^\W\dJQKA])\1(?:\1|[JQKA]){16,60}\b"
    r"|(?<![^\W\d])(?:[JQK][-.\dATXC]{0,20}){3}(?![^\W\d])"  # three court cards in a word
    r"|(?<![\w.])(?=\d{0,99}0{3})[0-4]{18,}\b"
    r"""|(?:\b(?:10|[\dJQKAT])[SHDC]?\b["']?[ ,]{1,3}["']?){12}"""  # a list
)


class CardGroup(NamedTuple):
    """A word of card symbols, or a list of single cards."""

    start: int
    end: int
    cards: int
    is_list: bool


@dataclass(frozen=True)
class Found:
    """Consecutive groups that make a known deck. `problem` says why they are refused, if so."""

    hands: list[list[CardGroup]]  # two, or one if nothing in the text divides the deck
    cards: list[str]  # each hand in `-JQKA`
    parts: tuple[Deck, ...] = ()  # each group as a deck of its own, unless plainly one deal
    problem: str | None = None

    start = property(lambda self: self.hands[0][0].start)
    end = property(lambda self: self.hands[-1][-1].end)
    groups = property(lambda self: [group for hand in self.hands for group in hand])

    def span_among(self, starts: Sequence[int]) -> tuple[int, int]:
        """Returns the first line that the cards lie on, and the one after their last.

        `starts` has the offset in the text of each line, or of each cell of a table.
        """
        return bisect_right(starts, self.start) - 1, bisect_right(starts, self.end - 1)


def resembles_deal(text: str) -> bool:
    """Tells whether a text is meant as a deal or a hand, though it may be mistyped."""
    return bool(_NEARLY_A_DEAL.search(text))


def _groups_in(text: str) -> Iterator[CardGroup]:
    for match in _GROUP.finditer(text):
        inner = match[0].strip(_PUNCTUATION)
        marks = "".join(mark for mark in _PUNCTUATION if mark not in inner)
        word = match[0].strip(marks) if len(inner) >= _SURE_HAND else match[0]
        start, is_list = match.start() + match[0].index(word), bool(match["list"])
        cards = len(words_of(word)) if is_list else cards_in_word(word)
        yield CardGroup(start, start + len(word), cards, is_list)


class Finder:
    """Finds the deals of one text. `undivided` says to expect a whole deck, and not two hands."""

    def __init__(
        self, text: str, decks: Collection[Deck], symbols: Symbols | None, undivided: bool
    ) -> None:
        self._text = text = _DASH_BETWEEN_LISTS.sub(r"\1/", text)
        self._decks, self._symbols, self._undivided = decks, symbols, undivided
        self._sizes, self._groups = {deck.size for deck in decks}, list(_groups_in(text))
        self._sure = min(_SURE_HAND, min(self._sizes) // 2)
        slashes = [pair for pair in pairwise(self._groups) if self._gap(*pair).strip() == "/"]
        self._before_slash = {before for before, _ in slashes}
        self._after_slash = {after for _, after in slashes}

    def deals(self) -> list[Found]:
        """Returns each stretch of the text whose cards make a known deck, in the text's order. One
        that could be read in two ways has a `problem`."""
        sure = {group for group in self._groups if group.cards >= self._sure}
        sure |= self._before_slash | self._after_slash
        at_a_break = {
            group for pair in pairwise(self._groups) if self._is_break(*pair) for group in pair
        }
        lists = [sorted(sure), *([sorted(sure | at_a_break)] if at_a_break - sure else [])]
        decks = {(one.start, -one.end): one for groups in lists for one in self._decks_in(groups)}
        return list(_one_reading([decks[place] for place in sorted(decks)]))

    def _gap(self, one: CardGroup, other: CardGroup) -> str:
        return self._text[one.end : other.start]

    def _is_break(self, one: CardGroup, other: CardGroup) -> bool:
        return "\n" in (gap := self._gap(one, other)) and bool(_WRAP.fullmatch(gap))

    def _is_wrap(self, one: CardGroup, other: CardGroup) -> bool:
        are_sure = min(one.cards, other.cards) >= self._sure
        return self._is_break(one, other) or (are_sure and not self._gap(one, other).strip())

    def _spelled(self, hands: list[list[CardGroup]]) -> list[str]:
        words = [
            [w for group in hand for w in words_of(self._text[group.start : group.end])]
            for hand in hands
        ]
        with suppress(BadInputError):
            return spell(words, self._symbols, any_plain=True)
        return []

    def _decks_in(self, groups: list[CardGroup]) -> Iterator[Found]:
        """Yields each sequence of consecutive groups that makes a known deck. It skips one that
        would join the end of a mistyped deal to the start of the next deal."""
        starting: dict[int, list[Found]] = defaultdict(list)
        ends: dict[int, list[int]] = defaultdict(list)  # by first group: where about a deck ends
        for first in range(len(groups)):
            cards, last = 0, len(groups) if groups[first] in self._after_slash else first
            while last < len(groups) and cards < max(self._sizes):
                cards, last = cards + groups[last].cards, last + 1
                if cards in self._sizes and (found := self._deck_of(groups[first:last])):
                    starting[first].append(found)
                is_compact = groups[last - 1].end - groups[first].start < 5 * cards
                if is_compact and any(abs(cards - size) <= MOST_TYPOS for size in self._sizes):
                    ends[first].insert(0, last)
        reach = after_a_typo = 0
        for first, group in enumerate(groups):
            if group.start >= reach and group.cards >= self._sure and not starting[first]:
                landings = (groups[last].start for last in ends[first] if starting[last])
                after_a_typo = after_a_typo if group.start < after_a_typo else next(landings, 0)
            for found in starting[first]:
                if not found.start < after_a_typo < found.end:
                    reach = max(reach, found.end)
                    yield found

    def _deck_of(self, groups: list[CardGroup]) -> Found | None:
        cuts = [n for n, pair in enumerate(pairwise(groups), 1) if not self._is_wrap(*pair)]
        lead_up = self._text[max(groups[0].start - 40, 0) : groups[0].start].rstrip()
        is_one_list = groups[0].is_list and lead_up.endswith((*"[{(",)) and not cuts
        if len(groups) == 2 and not (self._undivided or is_one_list):
            cuts = [1]
        gap = self._gap(*groups[cuts[0] - 1 : cuts[0] + 1]) if cuts else ""
        is_part_of_more = groups[0] in self._after_slash or groups[-1] in self._before_slash
        if is_part_of_more or len(cuts) > (not self._undivided) or gap.count("\n") > 3:
            return None
        hands = [groups[: cuts[0]], groups[cuts[0] :]] if cuts else [groups]
        if Deck.of("".join(cards := self._spelled(hands))) not in self._decks:
            return None
        is_marked = gap.strip() == "/" or any(
            label["seat"] != "2" or label["who"] for label in labels_in(gap)
        )
        is_unsure = len(cards[0]) != len(cards[-1]) and not (
            is_marked or re.search(r"[\])}]|2:", gap)
        )
        if is_unsure and (len(groups) > 2 or "\n" in gap or min(map(len, cards)) < self._sure):
            return Found(hands, cards, problem=_UNEVEN)
        parts = (Deck.of("".join(self._spelled([[group]]))) for group in groups)
        return Found(
            hands, cards, parts=() if is_marked or is_one_list or len(groups) == 1 else tuple(parts)
        )


def _one_reading(decks: list[Found]) -> Iterator[Found]:
    """Yields the candidate deals in `decks`, which are in the text's order, without overlaps.

    Among candidates that overlap, it takes the first, then the next that starts after that one
    ends, and so on. If this leaves any of their groups unused, the text is ambiguous, and it yields
    one `Found` with a `problem` in their place.
    """
    overlaps: list[list[Found]] = []
    reach = 0
    for found in decks:
        overlaps += [] if found.start < reach else [[]]
        overlaps[-1].append(found)
        reach = max(reach, found.end)
    for overlap in overlaps:
        chosen = overlap[:1]
        for found in overlap:
            chosen += [found] if found.start >= chosen[-1].end else []
        groups = sorted({group for found in overlap for group in found.groups})
        if groups == [group for found in chosen for group in found.groups]:
            yield from chosen
        else:
            yield Found([groups], [], problem=_TWO_WAYS)


def doubting_halves(found: list[Found]) -> Iterator[Found]:
    """Yields each of `found`, adding a `problem` if its groups may be whole deals of a smaller
    deck, and not parts of one deal.

    It suspects that if all the groups have the same number of each card. Where `found` has several
    deals, the one before or after must also have the same `parts`, to rule out chance.
    """
    for n, one in enumerate(found):
        neighbours = [*found[max(n - 1, 0) : n], *found[n + 1 : n + 2]]
        is_usual = not neighbours or any(other.parts == one.parts for other in neighbours)
        if len(set(one.parts)) == 1 and is_usual:
            decks = f"--deck {one.parts[0]}, or --deck {Deck.of(''.join(one.cards))}"
            one = replace(one, problem=f"each part could be a whole deck: give {decks}")
        yield one
