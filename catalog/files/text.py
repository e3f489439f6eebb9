"""Finds the deals in plain text, and gives an `Entry` for each.

An entry without a deal or an error stands for a skipped line. A deal is either a whole deck, or a
line that holds only two hands. A whole deck is a stretch of text, on one line or several, with
exactly the cards of a deck that bmn expects, such as `standard`.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...engine.notation import CANONICAL, Notation, uncommented
from ...engine.notation.finding import resembles_deal
from ...engine.notation.remarks import normalised, take_remarks
from ...wording.errors import BadInputError
from .entries import Entry
from .kinds import Record
from .whole_decks import decks_among, leader_elsewhere

_PASSAGE, _LONGEST_DEAL = 5000, 100  # lines: read at a time, and that one deal may wrap over
_COLOUR_CODE = re.compile(r"\x1b\[[\d;:]*[mK]")
_HAND = r"(?:[^\s/|]+|(?:\w\w?|-)(?:[ ,]+(?:\w\w?|-))+)"  # a word, or a list of cards
_TWO_HANDS = re.compile(
    rf"{_HAND} ?[/|] ?{_HAND}|[-JQKA]{{3,}}[ ,;\t]+[-JQKA]{{3,}}"
    r"|[a-z ]{0,9}[1a]:\s*\S+\s+[a-z ]{0,9}[2b]:\s*\S+",
    re.IGNORECASE,
)
_PLAINLY_CARDS = re.compile(  # unlike "N/A", "12/30" or a path
    r"^(?=.*[JQKA])[-.JQKA]+[ ,;\t/|]+[-.JQKA]+$|[-.]{2}[JQKA]\b|\b[JQKA][-.]{2}"
    r"|^(?:[\dJQKA][\s,/|]*){9,}$|^[\dTJQKA ,]*[JQKA] [\dTJQKA ,/|]+$",
    re.IGNORECASE,
)


def entries_in_text(records: Iterable[Record], notation: Notation) -> Iterator[Entry]:
    """Yields an `Entry` for each deal in the lines, with an error if the deal cannot be read.

    Blank lines and comments yield nothing. Any other line yields an entry without a deal.
    """
    passage: list[tuple[int, str]] = []
    for record in records:
        line = uncommented(normalised(_COLOUR_CODE.sub("", record.text or "")).strip()).strip()
        if line.strip(",; \t"):
            passage.append((record.line, line))
        if len(passage) >= _PASSAGE:
            yield from _of_passage(passage, notation, held_back=_LONGEST_DEAL)
    yield from _of_passage(passage, notation)


def _of_passage(
    passage: list[tuple[int, str]], notation: Notation, held_back: int = 0
) -> Iterator[Entry]:
    """Yields the entries in `passage`, a list of (line number, text), and removes the lines that it
    has read. It leaves up to `held_back` lines at the end, which may begin a deal that the next
    passage completes."""
    lines, entries = [line for _, line in passage], list[tuple[int, Entry, str]]()
    is_a_plain_list = all(map(CANONICAL.fullmatch, lines))  # as bmn writes one, and quick to read
    decks = [] if is_a_plain_list else list(decks_among(lines, "\n", notation))
    end = max([len(lines) - held_back, *(deck.last for deck in decks)])
    taken = {place for deck in decks for place in range(deck.first, deck.last)}
    for deck in decks:
        try:
            entry = Entry(passage[deck.first][0], deck.written(notation), is_whole=True)
        except BadInputError as error:
            entry = Entry(passage[deck.first][0], error=str(error))
        entries.append((deck.first, entry, deck.beside))
    others = {place: line for place, line in enumerate(lines) if place not in taken}
    for place in (place for place in others if place < end):
        entries.append((place, _alone(passage[place][0], place, others, notation), ""))
    doubt = not (notation.first or is_a_plain_list) and leader_elsewhere(others.values())
    for _, entry, beside in sorted(entries, key=lambda its: its[0]):
        is_in_doubt = doubt and entry.written and not take_remarks(beside).first
        yield replace(entry, written=None, error=str(doubt)) if is_in_doubt else entry
    del passage[:end]


def _alone(number: int, place: int, lines: dict[int, str], notation: Notation) -> Entry:
    """Reads `lines[place]`, which is line `number` of the file, as two hands. `lines` has, by their
    index, the nearby lines that are not part of a whole deck.

    The entry has no deal if the line does not look like two hands, or if a line next to it is one
    unbroken string of cards: both may then be parts of a deal that wraps over several lines.
    """
    line = lines[place]
    neighbours = (lines.get(place - 1, ""), lines.get(place + 1, ""))
    is_wrapped = any(re.fullmatch("-*[JQKA][-JQKA]*|-{1,2}", other) for other in neighbours)
    is_cards = CANONICAL.fullmatch(line) or notation.symbols or _PLAINLY_CARDS.search(line[:2999])
    if is_wrapped or not (_TWO_HANDS.fullmatch(line[:2999]) and is_cards):
        return Entry(number, is_a_piece=resembles_deal(line) or bool(is_cards and is_wrapped))
    try:
        written = notation.read(line)
    except BadInputError as error:
        return Entry(number, error=str(error))
    return Entry(number, written, is_whole=written.position.deck in notation.decks)
