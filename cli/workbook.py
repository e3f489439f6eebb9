"""Writes rows to an Excel workbook, with numbers, dates and text as cells of those types."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from datetime import date, datetime
from typing import Any

import xlsxwriter

from ..catalog.files.saving import replacing
from ..wording.errors import WorkError

_ROWS_IN_A_SHEET, _LONGEST_TEXT, _LARGEST_EXACT = 1_048_576, 32_767, 10**15  # Excel's limits
_WIDTHS = dict.fromkeys(("deal", "position", "example", "best", "longest_deal"), 48)
_WIDTHS |= dict.fromkeys(("hand1", "hand2", "finder", "found_at", "started_at", "updated_at"), 24)
_DATE_FORMATS: dict[type, str] = {date: "yyyy-mm-dd", datetime: "yyyy-mm-dd hh:mm:ss"}


def _typed(value: object, column: str) -> object:
    """Converts a value for a cell. A date or UTC time in a column named `*_at` becomes a date
    object, an integer too large for Excel becomes text, and a list or dict becomes JSON."""
    if isinstance(value, str) and column.endswith("_at"):
        with suppress(ValueError):
            is_day = len(value) == len("2000-01-01")
            moment = datetime.strptime(value, "%Y-%m-%d" if is_day else "%Y-%m-%dT%H:%M:%SZ")
            if moment.year > 1900:
                return moment.date() if is_day else moment
    if isinstance(value, int) and abs(value) >= _LARGEST_EXACT:
        return str(value)
    return json.dumps(value) if isinstance(value, dict | list | tuple) else value


class Workbook:
    def __init__(self, book: Any) -> None:
        self._book, self._columns, self._row = book, list[str](), 0
        self._sheet: Any = None
        self._formats = {
            kind: book.add_format({"num_format": its}) for kind, its in _DATE_FORMATS.items()
        }

    def add(self, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
        """Appends rows. It begins a new sheet if the columns change or the sheet is full."""
        if list(columns) != self._columns:
            self._begin_a_sheet(columns)
        for row in rows:
            if self._row == _ROWS_IN_A_SHEET:
                self._begin_a_sheet(columns)
            self._write([_typed(row.get(name), name) for name in columns])

    def _begin_a_sheet(self, columns: Sequence[str]) -> None:
        self._sheet, self._columns, self._row = self._book.add_worksheet(), list(columns), 0
        self._sheet.freeze_panes(1, 0)
        for place, name in enumerate(columns):
            self._sheet.set_column(place, place, _WIDTHS.get(name, max(len(name) + 2, 10)))
        self._write(columns)

    def _write(self, cells: Sequence[object]) -> None:
        for place, cell in enumerate(cells):
            if isinstance(cell, str) and len(cell) > _LONGEST_TEXT:
                raise WorkError(
                    f"a cell of {self._columns[place]} is too long for Excel: use --csv"
                )
            if isinstance(cell, str):  # so that no text becomes a formula or a link
                self._sheet.write_string(self._row, place, cell)
            else:
                self._sheet.write(self._row, place, cell, self._formats.get(type(cell)))
        self._row += 1


@contextmanager
def workbook_at(path: str) -> Iterator[Workbook]:
    with replacing(path) as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        yield Workbook(book)
