"""Reads a file of deals, such as text, CSV or JSON. Each deal or bad line becomes an `Entry`."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import groupby, zip_longest
from pathlib import Path

from ...engine.card_games import WAR, card_game
from ...engine.cards import Deck
from ...engine.notation import CUT_IN_THE_MIDDLE, Notation
from ...engine.notation.finding import resembles_deal
from ...engine.notation.symbols import Symbols
from ...wording.amounts import plural
from ...wording.quoting import quoted
from .columns import Columns, listed, possible_leaders
from .entries import Entry, RowReader
from .kinds import Record, records_of
from .replaying import chunks
from .text import entries_in_text
from .war_lists import entries_of_deck

_NO_ROW = re.compile(r"[-=_+|:,;\s]*$|#(?![\d,]|NAME\?|VALUE!)")  # dashes, blank or a comment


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
    """Yields the entries of a file; `-` is standard input.

    The options from `first` to `last_on_top` say how deals are written, as for `bmn.read_deal`.
    `columns` maps headings, or the numbers of columns, to uses such as `finder` or `ignore`. At the
    end, `report` is told which columns were used, and which lines were skipped. If `deck` is a deck
    of War, the file is read as a list of War deals.
    """
    if card_game(deck) is WAR:
        yield from entries_of_deck(source, str(deck))
        return
    notation, table = Notation(first, alternate, deck, symbols, last_on_top), Columns(columns or {})
    skipped: list[int] = []
    pieces: list[int] = []
    was_cut = False
    for chunk in chunks(_entries(records_of(source, table), RowReader(notation, table))):
        doubtful = list(possible_leaders(entry.unused for entry in chunk if entry.written))
        for entry in chunk:
            heading = next((heading for heading in doubtful if heading in entry.unused), None)
            if heading is not None and not (first or "first" in entry.fields):
                yield Entry(entry.line, error=_question_about(heading))
            elif entry.written or entry.error or entry.fields:
                was_cut |= bool(entry.written and entry.written.was_cut)
                yield entry
            else:
                (pieces if entry.is_a_piece else skipped).append(entry.line)
    notes = list(table.notes())
    if was_cut:
        notes.append(f"a single list of cards {CUT_IN_THE_MIDDLE}")
    for lines, why in ((pieces, "with cards that make no whole deck"), (skipped, "without a deal")):
        if lines := sorted(set(lines)):
            notes.append(f"skipped {plural(len(lines), 'line')} {why}: {listed(map(str, lines))}")
    if report:
        for note in notes:
            report(note)


def _question_about(heading: str) -> str:
    uses = " or ".join(f"--column {quoted(f'{heading}={use}')}" for use in ("first", "ignore"))
    return f"does column {quoted(heading)} say who leads? Give {uses}, or --first for every row"


def _entries(records: Iterable[Record], reader: RowReader) -> Iterator[Entry]:
    for is_text, group in groupby(
        _with_headings(records, reader), lambda record: record.text is not None
    ):
        if is_text:
            yield from entries_in_text(group, reader.notation)
            continue
        for line, _, _, value, error in group:
            entries = [Entry(line, error=error)] if error else reader.entries(Entry(line), value)
            if not line:  # a document's entries are numbered, in place of its lines
                entries = [replace(entry, line=n) for n, entry in enumerate(entries, 1)]
            yield from entries or [Entry(line)]


def _with_headings(records: Iterable[Record], reader: RowReader) -> Iterator[Record]:
    """Passes on a file's `records`, with each row of a table turned into a dict by heading.

    If no row has headings that bmn knows, the headings are the cells of the row above the first
    deal, or else the numbers of the columns. Headers, empty rows and comments are dropped.
    """
    header: list[str] = []
    is_known = is_settled = False
    for record in records:
        cells, text = record.cells, ",".join(record.cells or ())
        if not cells:
            header, is_known, is_settled = [], False, False
            yield from [record] if cells is None else ()
        elif reader.columns.is_header(cells):
            header, is_known, is_settled = cells, True, True
        elif _NO_ROW.match(text):
            continue
        elif not is_known and len(filled := list(filter(None, cells))) == 1:
            yield Record(record.line, text=filled[0])
        elif not (is_settled or resembles_deal(text) or reader.notation.find(" |".join(cells))):
            header = cells
        elif is_known and any(cells[len(header) :]) and resembles_deal(text):
            yield Record(record.line, error=f"{len(cells)} cells, but the header has {len(header)}")
        else:
            header, is_settled = header if is_settled or len(header) == len(cells) else [], True
            row: dict[str, str] = {}
            for number, (name, cell) in enumerate(zip_longest(header, cells, fillvalue=""), 1):
                row[name if name and name not in row else str(number)] = cell
            yield Record(record.line, value=row)
