"""Reads files of deals. Text, CSV and JSON are told apart by their content."""

import csv
import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice, repeat
from pathlib import Path

from ...engine.card_games import WAR, card_game
from ...engine.cards import Deck
from ...engine.errors import BadInputError, plural
from ...engine.notation import Notation
from ...engine.notation.runs import resembles_deal
from ...engine.notation.symbols import Symbols
from .columns import Columns, listed
from .entries import Entry, Reader
from .replaying import chunks
from .spreadsheet import cells_of, delimiter_of, from_cell, headings_of
from .text import TextReader
from .textfile import MAX_LINE, lines_of
from .war_lists import entries_of_deck

_LINES_ABOVE_HEADER = 50
_SKIPPED_TO_NAME = 21
_CELL_END = re.compile(r"</t[dh]>|<br ?/?>", re.IGNORECASE)
_TAG = re.compile(r"</?[a-z][a-z\d]{0,9}(?:\s[^<>]{0,999})?/?>", re.IGNORECASE)
_NO_ROW = re.compile(r"[-=_+|:,;\s]*$|#(?!\d|NAME\?|VALUE!)")  # a rule, nothing, or a comment
_DEAL_ON_A_LATER_LINE = re.compile(r"\n[^\n]*[-JQKA]{5}/[-JQKA]{5}")


def read_deals(
    source: str | Path,
    *,
    first: int | None = None,
    alternate: bool = False,
    deck: Deck | str | None = None,
    symbols: Symbols | None = None,
    last_on_top: bool = False,
    columns: Mapping[str, str] | None = None,
    report: Callable[[str], object] | None = None,
) -> Iterator[Entry]:
    """Streams the entries of a file; `-` is standard input. Most options are `read_deal`'s.

    `columns` maps headings, or the numbers of columns, to uses such as `finder` or `ignore`. At the
    end, `report` is told which columns were used, and which lines were skipped. With a `deck` of
    War, the file is a list of its deals.
    """
    if card_game(deck) is WAR:
        yield from entries_of_deck(source, str(deck))
        return
    notation, table = Notation(first, alternate, deck, symbols, last_on_top), Columns(columns or {})
    skipped, named = 0, []
    for chunk in chunks(_entries(map(_without_html, lines_of(source)), Reader(notation, table))):
        for entry in chunk:  # the later rows may show that a column is no leader
            if entry.unused:
                table.watch(entry.unused)
        for entry in chunk:
            is_open = entry.written and entry.unused and not (first or "first" in entry.fields)
            if is_open and (question := table.question(entry.unused)):
                yield Entry(entry.line, error=question)
            elif entry.written or entry.error or entry.fields:
                yield entry
            else:
                skipped += 1
                if skipped <= _SKIPPED_TO_NAME:
                    named.append(str(entry.line))
    if report:
        for note in table.notes():
            report(note)
        if skipped:
            report(f"skipped {plural(skipped, 'line')} without a deal: {listed(named)}")


def _without_html(line: str) -> str:
    """Strips HTML tags from a line, and turns a table's row into tab-separated cells."""
    return (
        html.unescape(_TAG.sub("", _CELL_END.sub("\t", line)))
        if re.search("</|<br", line)
        else line
    )


def _entries(lines: Iterator[str], reader: Reader) -> Iterator[Entry]:
    head = list(islice(lines, _LINES_ABOVE_HEADER))
    if _opens_a_document(head):
        yield from _document_entries(chain(head, lines), reader)
        return
    for above, line in enumerate(head):
        if header := _header(line, reader.columns):
            yield from TextReader(reader).entries(head[:above])
            yield from _csv_entries(chain(head[above + 1 :], lines), *header, above + 1, reader)
            return
    yield from TextReader(reader).entries(chain(head, lines))


def _opens_a_document(head: list[str]) -> bool:
    """Tells whether the file opens with JSON that spans lines. JSON Lines go to `TextReader`."""
    first, second, *_ = [*filter(None, map(str.strip, head)), "", ""]
    if not first.startswith(("{", "[")) or not second or first[0] == second[0] == "{":
        return False
    try:
        json.loads(first)
    except (ValueError, RecursionError) as error:
        return getattr(error, "pos", 0) >= len(first) - 1
    return False


def _document_entries(lines: Iterable[str], reader: Reader) -> Iterator[Entry]:
    """Reads a JSON document whole, since it cannot stream. Entries are numbered, not lines."""
    parts, size = [], 0
    for line in lines:
        parts.append(line)
        if (size := size + len(line)) > MAX_LINE:
            raise BadInputError("the JSON document is too large: write one object a line")
    text, end, entries = "".join(parts), 0, []
    try:
        while start := re.compile(r"\S").search(text, end):  # `jq` prints one after another
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            entries += reader.of_value(Entry(0), value)
    except (ValueError, RecursionError) as error:
        if re.search(r'\{\s*"', text):
            raise BadInputError(f"the file is not valid JSON: {error}") from error
        entries = []  # it is not JSON, but perhaps a Python list: read it as text
    numbered = [replace(entry, line=number) for number, entry in enumerate(entries, 1)]
    yield from numbered or TextReader(reader).entries(parts)


def _header(line: str, columns: Columns) -> tuple[list[str], str] | None:
    """Returns the headings and the delimiter, if the line is a header with a column of deals."""
    if len(line) > 10_000 or "--" in line or line.lstrip().startswith(("{", "[", '"deal":')):
        return None
    delimiter = delimiter_of(line)
    cells = cells_of(line, delimiter)
    filled = [cell.strip().lower() for cell in cells if cell.strip()]
    is_title = len(filled) < 2 and filled != ["deal"]
    if is_title or not columns.are_of_deals(cells) or resembles_deal(line):
        return None
    return headings_of(cells), delimiter


def _csv_entries(
    lines: Iterable[str], headings: list[str], delimiter: str, above: int, reader: Reader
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
        text, last = ",".join(cells), above + rows.line_num
        if _NO_ROW.match(text):
            continue
        if joined := _header(delimiter.join(cells), reader.columns):  # files were concatenated
            headings = joined[0]
        elif any(cell.strip() for cell in cells[len(headings) :]):
            error_text = f"{len(cells)} cells, but the header has {len(headings)}"
            yield Entry(number, error=error_text if resembles_deal(text) else None)
        elif last > number and any(
            _DEAL_ON_A_LATER_LINE.search(c.replace("\r", "\n")) for c in cells
        ):
            yield Entry(number, error=f"a quote is left open, and takes in the lines up to {last}")
        else:
            row = dict(zip(headings, chain(map(from_cell, cells), repeat("")), strict=False))
            yield from reader.of_row(Entry(number), row) or [Entry(number)]
