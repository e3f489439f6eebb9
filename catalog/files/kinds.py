"""Tells whether a file is a workbook, JSON, JSON Lines, CSV, HTML or the text of `bmn prove`, and
parses it into a stream of `Record`s. Any other text gives one `Record` a line."""

import csv
import json
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import datetime
from io import BytesIO
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

from ...wording.errors import BadInputError
from .columns import Columns
from .opening import MAX_TEXT, lines_in, opened
from .spreadsheet import from_cell

_HEAD = 50  # the kind of a file is told from this many lines
_LONGEST_ROW = 100_000  # characters; a longer line is ignored when looking for a delimiter
_WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_FILES = {
    b"SQLite format 3": "a database: use `bmn merge`",
    b"\x1f\x8b": "compressed: unpack it, or pipe it in as -",
    b"%PDF": "a PDF: copy the deals into a text file",
}
_HTML = re.compile(r"\A\s*<[!?a-z]|<t(?:able|[rd])\b", re.IGNORECASE)
_INLINE_TAGS = ("a", "b", "code", "em", "font", "i", "span", "strong", "tt", "u")
_CELL_OF_CARDS = re.compile(r"['`]?(?=.*[JQK0])[-.\dJQKA/]{18,}`?", re.IGNORECASE)
_FACT_OF_A_PROOF = re.compile(r"# (Deal|Deck|Finder|Date|Source): +(?!not (?:named|known))(.*)")


class Record(NamedTuple):
    """One item of a file: a line of plain text, a table's row, a JSON value, or an error."""

    line: int  # 0 for a whole document
    text: str | None = None
    cells: list[str] | None = None  # an empty list ends a table
    value: Any = None
    error: str | None = None


def records_of(source: str | Path, columns: Columns) -> Iterator[Record]:
    with opened(source) as file:
        for start, advice in _OTHER_FILES.items():
            if file.peek().startswith(start):
                raise BadInputError(f"{source} is {advice}")
        is_a_workbook = file.peek().startswith(_WORKBOOKS)
        yield from _of_workbook(file) if is_a_workbook else _of_text(lines_in(file), columns)


def _of_text(lines: Iterator[str], columns: Columns) -> Iterable[Record]:
    head = list(islice(lines, _HEAD))
    first, *later = [line.strip() for line in head if line.strip()] or [""]
    if first.startswith("# A game of "):  # the text of `bmn prove`
        facts = filter(None, (_FACT_OF_A_PROOF.match(line.strip()) for line in head))
        return [Record(1, value={fact[1]: fact[2].partition(" (uneven")[0] for fact in facts})]
    if first.startswith(("{", "[")) and not (later and _json_in(first.rstrip(","))):
        head = _whole(chain(head, lines))
        if values := _json_in("".join(head)):
            return [Record(0, value=values[0] if len(values) == 1 else values)]
    lines, head = chain(head, lines), head[:_HEAD]
    if any(line.lstrip().startswith("{") and _json_in(line) for line in head):
        return _of_json_lines(lines)
    if delimiter := _delimiter(head, columns):
        return _of_csv(lines, delimiter)
    if _HTML.search("".join(head)):
        return _of_html("".join(_whole(lines)))
    return (Record(number, line) for number, line in enumerate(lines, 1))


def _whole(lines: Iterable[str]) -> list[str]:
    held, size = [], 0
    for line in lines:
        held.append(line)
        if (size := size + len(line)) > MAX_TEXT:
            raise BadInputError(f"a page or a JSON document has at most {MAX_TEXT:,} characters")
    return held


def _json_in(text: str) -> list[Any]:
    """Returns the JSON values in a text, or [] if it is not all JSON. A text may hold several
    values in a row, as the output of the tool `jq` does."""
    values, end = [], 0
    with suppress(ValueError, RecursionError):
        while start := re.compile(r"\S").search(text, end):
            value, end = json.JSONDecoder().raw_decode(text, start.start())
            values.append(value)
        return values
    return []


def _of_json_lines(lines: Iterable[str]) -> Iterator[Record]:
    for number, line in enumerate(lines, 1):
        if not (text := line.strip().lstrip("\ufeff")).startswith("{"):
            yield Record(number, line)
        elif values := _json_in(text.rstrip(",")):
            yield from (Record(number, value=value) for value in values)
        else:
            yield Record(number, error="this is not valid JSON, as the file's other lines are")


def _delimiter(head: list[str], columns: Columns) -> str | None:
    """Returns the delimiter if a file's first lines are CSV, or else None. They count as CSV if
    they have headings that bmn knows, or rows of equal width that mix cards with other cells."""
    lines = [line for line in head if line.strip(",;| \t\r\n") and len(line) < _LONGEST_ROW]
    for place, line in enumerate(lines):
        delimiter = max(",;\t|", key=line.count)
        rows = (next(csv.reader([one.strip("\r\n")], delimiter=delimiter)) for one in lines[place:])
        cells = [cell.strip() for cell in next(rows)]
        holds_cards = {bool(_CELL_OF_CARDS.fullmatch(cell)) for cell in cells if cell}
        if columns.is_header(cells) or (
            holds_cards == {True, False}
            and place < 4
            and all(len(row) == len(cells) for row in rows)
        ):
            return delimiter
    return None


def _of_csv(lines: Iterable[str], delimiter: str) -> Iterator[Record]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_TEXT))  # a run's record is one cell
    rows, number = csv.reader(lines, delimiter=delimiter, skipinitialspace=True), 1
    try:
        for cells in rows:
            if re.search(r"[\r\n][^\r\n]{0,999}?[-JQKA]{5}/[-JQKA]{5}", "".join(cells)):
                error = f"a quote is left open, and takes in the lines up to {rows.line_num}"
                yield Record(number, error=error)
            elif cells:
                yield Record(number, cells=list(map(from_cell, cells)))
            number = rows.line_num + 1
    except csv.Error as error:
        raise BadInputError(f"line {number} is not CSV: {error}") from error


def _of_html(text: str) -> Iterator[Record]:
    """Yields the rows of a page's tables, and then the rest of its text."""
    from lxml import etree

    page = etree.HTML(f"<html>{text}", etree.HTMLParser(remove_comments=True, huge_tree=True))
    for element in page.iter():
        if element.tag not in _INLINE_TAGS:
            element.tail = "\n" + (element.tail or "")
    table = None
    for row in [row for row in page.iter("tr") if row.find(".//tr") is None]:
        if table is not (table := next(row.iterancestors("table"), None)):
            yield Record(0, cells=[])
        cells = ["".join(map(str, cell.itertext())).strip() for cell in row]
        yield Record(row.sourceline or 0, cells=cells)
        row.clear(keep_tail=True)
    lines = "".join(map(str, page.itertext())).splitlines()
    yield from (Record(number, line) for number, line in enumerate(filter(str.strip, lines), 1))


def _of_workbook(file: IO[bytes]) -> Iterator[Record]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(BytesIO(file.read()))
        for name in workbook.sheet_names:
            sheet = workbook.get_sheet_by_name(name, load_merged_cells=False)
            rows = sheet.to_python(skip_empty_area=False)
            yield from (Record(n, cells=list(map(_as_text, row))) for n, row in enumerate(rows, 1))
            yield Record(0, cells=[])
    except CalamineError as error:
        raise BadInputError(
            f"it is an archive, or a workbook that cannot be read: {error}"
        ) from None


def _as_text(cell: object) -> str:
    if isinstance(cell, datetime):
        return cell.isoformat(timespec="seconds") + "Z"
    return str(int(cell) if isinstance(cell, float) and cell % 1 == 0 and cell < 1e15 else cell)
