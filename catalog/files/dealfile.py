"""Files of deals: text, CSV and JSON Lines, told apart by what they hold."""

from __future__ import annotations

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any, TypeAlias

from ...engine.card_games import WAR, card_game
from ...engine.cards import Deck
from ...engine.errors import BadInputError, quoted
from ...engine.game import Game
from ...engine.notation import Written, read_deal
from ...engine.notation.remarks import normalised
from ...engine.notation.symbols import Symbols
from ...engine.war import game as war_game
from ...engine.war.notation import Deal
from ...engine.war.rules import Rules
from .spreadsheet import from_cell
from .textfile import MAX_LINE, lines_of

_LINES_ABOVE_HEADER = 50
_DELIMITERS = ",;\t|"
_MAX_JSON_ARRAY = 20 * MAX_LINE
_SPELLINGS = {
    "deal": "deals hands position startinghands",
    "hand1": "player1 p1 playera handa a left",
    "hand2": "player2 p2 playerb handb b right",
    "first": "leader lead firstplayer starts starter startingplayer",
    "cards": "turns cardsplayed length",
    "tricks": "pools poolswon piles rounds",
    "finder": "author name foundby discoverer who",
    "found_at": "date year found when",
    "source": "url link reference",
    **dict.fromkeys(("lead_in_cards", "lead_in_tricks", "period_cards", "period_tricks"), ""),
    **dict.fromkeys(("batch_games", "run_uid", "run_record"), ""),
}
_NAMES = {
    word: name
    for name, words in _SPELLINGS.items()
    for word in (name.replace("_", ""), *words.split())
}

_Reader: TypeAlias = Callable[..., Written]


@dataclass(frozen=True)
class Entry:
    """A deal in a file with the other fields of its row, or the reason that a line is bad."""

    line: int
    written: Written | None = None
    fields: Mapping[str, Any] = field(default_factory=dict)
    error: str | None = None
    war_deal: tuple[Deal, Rules] | None = None  # in place of `written`, for a deck of War

    @property
    def war(self) -> Game | None:
        """`war_deal`, replayed."""
        return self.war_deal and war_game.replay(*self.war_deal)


def read_deals(
    source: str | Path,
    *,
    first: int | None = None,
    alternate: bool = False,
    deck: Deck | str | None = None,
    symbols: Symbols | None = None,
) -> Iterator[Entry]:
    """Streams the entries of a file; `-` is standard input. The options are `read_deal`'s."""
    deck = None if deck is None else Deck.parse(deck)
    read = partial(read_deal, first=first, alternate=alternate, deck=deck, symbols=symbols)
    lines = lines_of(source)
    head: list[str] = []
    for line in islice(lines, _LINES_ABOVE_HEADER):
        if header := _header(line):
            yield from (entry for entry in _text_entries(head, read, deck) if entry.written)
            yield from _csv_entries(lines, *header, len(head) + 1, read)
            return
        head.append(line)
    if re.match(r"\s*\[\s*\{", "".join(head)):
        yield from _array_entries(chain(head, lines), read)
    else:
        yield from _text_entries(chain(head, lines), read, deck)


def _field_name(heading: str) -> str:
    word = re.sub(r"[\W_]", "", normalised(heading.replace("\x01", "").replace("\x02", "")).lower())
    return _NAMES.get(word, word)


def _header(line: str) -> tuple[list[str], str] | None:
    """The field names and the delimiter, if this line is the header of a table of deals."""
    if len(line) > 10_000 or "--" in line or line.lstrip().startswith(("{", "[", '"deal":')):
        return None
    delimiter = max(_DELIMITERS, key=line.count)
    headings = next(
        csv.reader([line.strip("\r\n")], delimiter=delimiter, skipinitialspace=True), []
    )
    names = list(map(_field_name, headings))
    is_title = len(list(filter(None, names))) == 1 and headings[0].strip().lower() != "deal"
    if not is_title and ("deal" in names or {"hand1", "hand2"} <= set(names)):
        return names, delimiter
    return None


def _csv_entries(
    lines: Iterable[str], names: list[str], delimiter: str, above: int, read: _Reader
) -> Iterator[Entry]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE))  # a run's record is one cell
    rows = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=False)
    while True:
        number = above + rows.line_num + 1
        try:
            cells = next(rows)
        except StopIteration:
            return
        except csv.Error as error:
            yield Entry(number, error=f"this is not CSV: {error}")
            continue
        filled = [cell for cell in cells if cell.strip()]
        if not filled or (re.match(r"#(?!NAME\?|VALUE!)", filled[0]) and cells[0] == filled[0]):
            continue
        if list(map(_field_name, cells[:2])) == names[:2]:  # files that were joined
            continue
        if any(cell.strip() for cell in cells[len(names) :]):
            yield Entry(number, error=f"{len(cells)} cells, but the header has {len(names)}")
        elif any(re.search(r"[\r\n].*[-JQKA]{5}/[-JQKA]{5}", cell) for cell in cells):
            last = above + rows.line_num
            yield Entry(number, error=f"a quote is left open, and takes in the lines up to {last}")
        else:
            pairs = zip(names, map(from_cell, cells), strict=False)
            yield _row_entry(
                number, {name: cell for name, cell in reversed(list(pairs)) if cell}, read
            )


def _row_entry(number: int, fields: Mapping[str, Any], read: _Reader) -> Entry:
    deal = fields.get("deal")
    if deal is None and "run_record" in fields:
        return Entry(number, fields=fields)
    try:
        if isinstance(deal, str) and deal.startswith(("#NAME?", "#VALUE!", "Err:")):
            raise BadInputError("a spreadsheet took the deal for a formula: type ' before it")
        if card_game(fields.get("deck")) is WAR:
            return Entry(number, fields=fields, war_deal=WAR.read(str(deal or ""), fields["deck"]))
        if deal is None and ("hand1" in fields or "hand2" in fields):
            deal = fields.get("hand1", ""), fields.get("hand2", "")
        stated = _seat(fields["first"]) if "first" in fields else None
        if stated and getattr(read, "keywords", {}).get("first") not in (None, stated):
            raise BadInputError(f"the row says that player {stated} leads, but --first differs")
        return Entry(number, read(deal or "", **({"first": stated} if stated else {})), fields)
    except BadInputError as error:
        return Entry(number, error=str(error))


def _seat(value: object) -> int:
    match = re.fullmatch(r"(?:player|hand|p)? ?([12ab])(?:\.0+)?", str(value).strip().lower())
    if not match:
        raise BadInputError(f"the leader must be 1 or 2, not {quoted(value)}")
    return 1 if match[1] in "1a" else 2


def _object_entry(number: int, row: object, read: _Reader) -> Entry:
    if not isinstance(row, dict):
        return Entry(number, error="expected a JSON object with a deal")
    fields = {_field_name(key): value for key, value in reversed(row.items()) if value is not None}
    if "deal" in row:
        fields["deal"] = row["deal"]
    return _row_entry(number, fields, read)


def _array_entries(lines: Iterable[str], read: _Reader) -> Iterator[Entry]:
    """One JSON array cannot be streamed. Its entries are numbered in place of lines."""
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        size += len(line)
        if size > _MAX_JSON_ARRAY or len(line) > MAX_LINE:
            raise BadInputError("the JSON array is too large: write one object a line")
    try:
        rows = json.loads("".join(parts))
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"the file is not valid JSON: {error}") from error
    return (_object_entry(number, row, read) for number, row in enumerate(rows, 1))


def _line_entry(number: int, line: str, read: _Reader) -> Entry:
    if line.startswith("{") and len(line) <= MAX_LINE:
        try:
            return _object_entry(number, json.loads(line), read)
        except (ValueError, RecursionError) as error:
            if '"' in line:
                return Entry(
                    number, error=f"this is not valid JSON: {getattr(error, 'msg', 'too large')}"
                )
    try:
        return Entry(number, read(line))
    except BadInputError as error:
        return Entry(number, error=str(error))


def _text_entries(lines: Iterable[str], read: _Reader, deck: Deck | None) -> Iterator[Entry]:
    """A deal a line. Two lines that are no deal alone may be the hands of one."""
    held: tuple[Entry, str] | None = None
    for number, raw in enumerate(lines, 1):
        line = raw.strip().lstrip("\ufeff")
        if not line.strip(",; \t") or line.startswith(("#", "//")):
            continue
        entry = _line_entry(number, line, read)
        if held and entry.error and (pair := _two_lines(held[1], line, read, deck)):
            entry, held = replace(held[0], written=pair, error=None), None
        if held:
            yield held[0]
        held = (entry, line) if entry.error else None
        if not held:
            yield entry
    if held:
        yield held[0]


def _two_lines(one: str, other: str, read: _Reader, deck: Deck | None) -> Written | None:
    """Unlabelled hands are paired only if they make a known deck, lest strangers be paired."""
    try:
        written = read(f"{one}\n{other}")
    except BadInputError:
        return None
    is_labelled = all(
        re.match(r"[\w ]{0,7}[12ab] ?[:=]", line, re.IGNORECASE) for line in (one, other)
    )
    is_known = bool(deck) or (written.position.is_even and written.position.deck.is_named)
    return written if is_labelled or is_known else None
