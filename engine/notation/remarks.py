"""What is written around the cards: comments, labels, claimed figures and who leads.

Each remark is blanked out where it stands, so that an error can still say where a character is.
"""

import re
import unicodedata
from typing import NamedTuple

from ..errors import BadInputError
from .layout import HAND_MARKS, words_of
from .symbols import looks_like_cards

_WHO = r"(?:player|hand|seat|p)"
_SEAT = r"(?P<seat>one|two|left|right|north|south|[12ab])"
_SECOND_SEAT = {"two", "right", "south", "2", "b"}
_START, _END = r"(?<![\w\-–—−.])", r"(?![\w\-–—−])"  # noqa: RUF001
_IS = r"""["']?\s{0,9}(?:[:=]|\sis\s)\s{0,9}["']?"""
_NAMED_SEAT = rf"(?:{_WHO}[ _]?)?{_SEAT}{_END}"
_NUMBER = r"(?P<number>\d{1,3}(?:[,.'_]\d{3}){1,3}|\d{1,12})(?!\d)"
_FIGURE = r"(?P<figure>cards?|turns?|moves?|plays?|tricks?|pools?|piles?|rounds?)"
_TRICK_WORDS = ("trick", "pool", "pile", "round")


def _patterns(*patterns: str) -> list[re.Pattern[str]]:
    return [re.compile(_START + pattern, re.IGNORECASE) for pattern in patterns]


_COMMENT = re.compile(r"#[^\n]*|^[ \t]{0,99}//[^\n]*", re.MULTILINE)
_LEADER = _patterns(
    r"(?:first|leader|lead|starter|start(?:ing|s)?|begins)(?:[ _](?:player|to play))?"
    + _IS
    + _NAMED_SEAT,
    rf"(?:first|leader|led by|started by) {_NAMED_SEAT}",
    rf"{_NAMED_SEAT} (?:leads|starts|begins|(?:goes |plays |moves )?first)\b",
    rf"{_NAMED_SEAT} to (?:lead|start|play|move)\b",
)
_WINNER = _patterns(
    rf"(?:winner(?:{_IS}| )|won by ){_NAMED_SEAT}", rf"{_NAMED_SEAT} (?:wins|won)\b"
)
_FIGURES = _patterns(
    rf"{_FIGURE}(?:[ _](?:played|won))?{_IS}{_NUMBER}",
    rf"{_NUMBER} ?{_FIGURE}\b(?: (?:played|won))?",
    rf"{_FIGURE} {_NUMBER}",
)
(_INFINITE,) = _patterns(r"(?:infinite|endless|non-?terminating|never ends|loops?|∞)(?!\w)")
_WORDY_LABEL, _SHORT_LABEL = _patterns(
    rf"""{_WHO}[ _]?{_SEAT}(?:'s)?(?: hand| cards)?(?!\w)(?:["']?[ \t]{{0,9}}[:=])?""",
    rf"""{_SEAT}(?: hand)?(?:["']?[ \t]{{0,9}}[:=]|(?<=[12ab])\)(?=\s)|(?<=[12])\.(?=\s))""",
)
_OTHER_LABEL = re.compile(_START + r"[^\W\d_][^:=\n/|\x01\x02]{0,60}[:=]")
_NOTE = re.compile(r"\(([^()/|\x01\x02]{1,200})\)")
_NAME = re.compile(_START + r"[^\W\d_a-z][^\W\d_A-Z]{2,14}" + _END)
_THOUSANDS = re.compile(r"(?<=\s)(\d{1,2}),(\d{3})(?!\S)")
(_FILLER,) = _patterns(r"(?:deal|hands|game|record|starting|there were|with|after|in)\b")


class Remarks(NamedTuple):
    rest: str  # the cards and what separates them, with a mark from HAND_MARKS for a hand's label
    first: int | None
    claims: dict[str, int | str]


def normalised(text: str) -> str:
    """Without invisible characters, and with wide letters, `…` and the like made plain."""
    if not text.isascii():
        text = unicodedata.normalize("NFKC", text)
        text = "".join(
            c for c in text if unicodedata.category(c) != "Cf" and c not in "\ufe0e\ufe0f"
        )
    for mark in HAND_MARKS:
        if mark in text:
            raise BadInputError(f"{mark!r} at character {text.index(mark) + 1} is not a card")
    return text


def _blanked(text: str, match: re.Match[str], mark: str = " ") -> str:
    return text[: match.start()] + mark.ljust(len(match[0])) + text[match.end() :]


def _seat(match: re.Match[str]) -> int:
    return 2 if match["seat"].lower() in _SECOND_SEAT else 1


def _take(text: str, patterns: list[re.Pattern[str]]) -> tuple[str, list[re.Match[str]]]:
    taken: list[re.Match[str]] = []
    for pattern in patterns:
        for match in list(pattern.finditer(text)):
            text = _blanked(text, match)
            taken.append(match)
    return text, taken


def _mark_hands(text: str) -> str:
    """A short label such as `A:` could be a hand, so it counts only with its partner."""
    for match in list(_WORDY_LABEL.finditer(text)):
        text = _blanked(text, match, HAND_MARKS[_seat(match) - 1])
    short = list(_SHORT_LABEL.finditer(text))
    if sorted(map(_seat, short)) == [1, 2]:
        for match in short:
            text = _blanked(text, match, HAND_MARKS[_seat(match) - 1])
    return text


def _has_whole_hand(text: str) -> bool:
    return any(len(word.text) > 10 and looks_like_cards(word.text) for word in words_of(text))


def _is_prose(text: str) -> bool:
    all_cards = all(looks_like_cards(word.text) for word in words_of(text))
    return not (all_cards or "--" in text or _has_whole_hand(text))


def _drop_prose(text: str) -> str:
    start = 0
    while match := _OTHER_LABEL.search(text, start):
        is_label = _is_prose(match[0]) and not looks_like_cards(match[0][:-1].split()[0])
        text = _blanked(text, match) if is_label else text
        start = match.end() if is_label else match.start() + 1
    for match in list(_NOTE.finditer(text)):
        if _is_prose(match[1]):
            text = _blanked(text, match)
    if _has_whole_hand(text):  # so a stray name cannot be a card that is spelled out
        text = _THOUSANDS.sub(r" \1\2", text)
        text = _NAME.sub(
            lambda name: name[0] if looks_like_cards(name[0]) else " " * len(name[0]), text
        )
    return _take(text, [_FILLER])[0]


def take_remarks(text: str) -> Remarks:
    text, _ = _take(text, [_COMMENT])
    text, leaders = _take(text, _LEADER)
    if len(seats := set(map(_seat, leaders))) > 1:
        raise BadInputError("the text says that both players lead")
    text, winners = _take(text, _WINNER)
    claims: dict[str, int | str] = {"winner": _seat(winners[0])} if winners else {}
    text, figures = _take(text, _FIGURES)
    for match in figures:
        name = "tricks" if match["figure"].lower().startswith(_TRICK_WORDS) else "cards"
        claims[name] = int(re.sub(r"\D", "", match["number"]))
    text, endless = _take(text, [_INFINITE])
    if endless:
        claims = {"status": "infinite"}  # any figures are then of the lead-in or period
    return Remarks(_drop_prose(_mark_hands(text)), seats.pop() if seats else None, claims)
