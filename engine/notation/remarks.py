"""Reads what is written around the cards: comments, labels such as `p1:`, and who leads.

Text that has been read is replaced by spaces, so that errors still give true character positions.
"""

import re
import unicodedata
from typing import NamedTuple

from ...wording.errors import BadInputError
from ...wording.quoting import quoted

HAND = "\x03"  # stands where the cards of a hand were

_WHO = r"(?P<who>(?:player|hand|seat|p)[ _]?)?"
_SEAT = r"(?P<seat>one|two|left|right|north|south|[12ab])"
_NAMED_SEAT = rf"{_WHO}{_SEAT}(?![\w\-–—−])"  # noqa: RUF001
_COLON = r"""["']?[ \t]{0,9}[:=]"""
_IS = rf"""(?P<key>{_COLON}|\sis\s)\s{{0,9}}["']?"""


def _patterns(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(r"(?<![\w\-–—−.])" + pattern, re.IGNORECASE) for pattern in patterns]  # noqa: RUF001


_LEADERS = _patterns(
    r"(?:first|leader|lead|starter|start(?:ing|s)?|begins)(?:[ _]?(?:player|to play))?"
    + _IS
    + _NAMED_SEAT,
    rf"(?:first|leader|led by|started by) {_NAMED_SEAT}",
    rf"{_NAMED_SEAT} (?:leads(?! to)|starts|begins|(?:goes |plays |moves )?first)\b",
    rf"{_NAMED_SEAT} to (?:lead|start|play|move)\b",
)
_WINNERS = _patterns(
    rf"(?:winner(?:{_IS}| )|won by ){_NAMED_SEAT}", rf"{_NAMED_SEAT} (?:wins|won)\b"
)
NAMES_NO_LEADER = (  # keys and headings whose value of 1 or 2 does not say who leads
    r"n[or]?|num(?:ber)?|id|i|index|row|rank|place|game|run|trial|seed|threads?|relatives|count"
    r"|infinite|catalogued|(?:jacks|queens|kings|aces)\d|\w*(?:version|deals|cycles|win|won|los[et])\w*"
)
_LEADER_KEY = re.compile(
    r"(?:lead(?:er)?|first|start(?:er|s)|dealer|to.?(?:move|play)|(?:first|starting).?player)"
    rf"""{_COLON}\s{{0,9}}["']?(?:\d|[^\W\d]\w{{0,12}})\b""",
    re.IGNORECASE,
)
_MAY_NAME_A_LEADER = re.compile(  # a verb like "leads", a key like "x=2", or a trailing 2
    r"\b(?:leads|(?<!\d )starts|begins|(?:goes|plays|moves) first)\b(?! (?:to|with|at|from)\b)"
    rf"""|\b(?!(?:{NAMES_NO_LEADER})\b)[^\W\d]\w{{0,30}}{_COLON}[ "']{{0,9}}"""
    rf"""(?:p?[012]|(?-i:[AB])|true|false)(?![\w:=)-]|[.,]\d|["']:| ?{HAND})"""
    rf"|(?<={HAND})[^\w{HAND}]*2[^\w{HAND}]*$",
    re.IGNORECASE,
)
(_LABEL,) = _patterns(
    rf"{_WHO}{_SEAT}(?:'s)?(?: hand| cards)?"
    rf"(?:{_COLON}|(?(who)(?!\w)|(?:(?<=[12ab])\)|(?<=[12])\.)(?=\s)))"
)


class Remarks(NamedTuple):
    rest: str  # the text without what it says of leaders and winners
    first: int | None
    doubt: str | None  # words that may say who leads, but were not understood

    def leader(self, given: int | None) -> int:
        if self.first and given and self.first != given:
            raise BadInputError(
                f"the text says that player {self.first} leads, but --first is {given}"
            )
        if self.doubt and not (given or self.first):
            raise BadInputError(
                f"the {quoted(self.doubt)} beside the deal could say who leads: give --first"
            )
        return given or self.first or 1


def normalised(text: str) -> str:
    """Removes invisible characters, and turns wide letters, `…` and the like into ordinary ones."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = "".join(
            c for c in text if unicodedata.category(c) != "Cf" and c not in "\ufe0e\ufe0f"
        )
    return text.replace(HAND, "\ufffd")


def blanked(pattern: re.Pattern[str] | str, text: str) -> str:
    return re.sub(pattern, lambda match: " " * len(match[0]), text)


def without_comments(text: str) -> str:
    """Blanks out `#` and `//` comments. A row's number, as in `#12`, is not a comment."""
    return blanked(r"(?m)#(?!\d)[^\n]*|^[ \t]{0,99}//[^\n]*", text)


def _seat(match: re.Match[str]) -> int:
    return 2 if match["seat"].lower() in ("two", "right", "south", "2", "b") else 1


def labels_in(text: str) -> list[re.Match[str]]:
    return list(_LABEL.finditer(text))


def are_swapped(before: str, between: str, after: str) -> bool:
    """Tells if hand 2 is written first, from the labels before, between and after the hands."""
    one, two, behind = (list(map(_seat, labels_in(text)))[-1:] for text in (before, between, after))
    if not two or re.search(r"(?<!\d)0\W*$", before[-20:]):  # players numbered from 0
        return False
    if one == two:
        raise BadInputError("both hands have the same label")
    if not one and (behind or two == [1]):
        raise BadInputError("cannot tell which hand is which: put each label before its hand")
    return two == [1]


def take_remarks(text: str, is_beside_cards: bool = True) -> Remarks:
    """Returns who leads according to a text, the rest of the text, and any `doubt`.

    A doubt is words that may name a leader but are not understood. `is_beside_cards` says that the
    cards have been taken out of the text. If they are still in it, they could be mistaken for such
    words, so only a key such as `dealer=` counts as a doubt.
    """
    seats, doubts = set(), []
    for pattern in _LEADERS:
        for match in pattern.finditer(text):
            before, after = (
                text[max(match.start() - 2, 0) : match.start()],
                text[match.end() : match.end() + 2],
            )
            is_in_a_phrase = re.match(r"[^\W\d] ", before) or re.match(r" [^\W\d]", after)
            if match["who"] or match.groupdict().get("key") or not is_in_a_phrase:
                seats.add(_seat(match))
            elif _seat(match) == 2 and is_beside_cards:
                doubts.append(match[0])
        text = blanked(pattern, text)
    for pattern in _WINNERS:
        text = blanked(pattern, text)
    doubts += _LEADER_KEY.findall(text) + _MAY_NAME_A_LEADER.findall(text) * is_beside_cards
    if len(seats) > 1:
        raise BadInputError("the text says that both players lead, but --first can be only one")
    return Remarks(text, min(seats, default=None), min(doubts, default=None))
