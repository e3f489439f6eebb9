"""Writes CSV whose text a spreadsheet will not misread, and reads its cells back.

A spreadsheet takes a cell that starts with `=` for a formula, and `007` for a number. Such text
gets a leading apostrophe in the columns that users fill, such as `finder`. In other columns only a
possible formula gets one, and a deal never does.
"""

import csv
import json
import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TextIO

_USERS_COLUMNS = re.compile(r".*finder|.*_by|source|name|notes")
_NOT_TAKEN_AS_TEXT = re.compile(
    r"[-=+@'\s#.$(\d]|(?:true|false)$|[a-z]{3,9}[- /]\d+$|.*\s\Z", re.IGNORECASE | re.DOTALL
)
_MAY_BE_A_FORMULA = re.compile(r"(?![-JQKAk*x/]+\Z)[-=+@'\s]")  # cards are exempt


def to_cell(value: object, column: str = "name") -> object:
    if isinstance(value, bool):
        return int(value)
    text = json.dumps(value) if isinstance(value, dict | list | tuple) else value
    unsafe = _NOT_TAKEN_AS_TEXT if _USERS_COLUMNS.fullmatch(column) else _MAY_BE_A_FORMULA
    return "'" + text if isinstance(text, str) and unsafe.match(text) else text


def from_cell(cell: str) -> str:
    """Returns a cell's text without the apostrophe that `to_cell` may have put before it. A cell
    without such an apostrophe is stripped of the spaces around it."""
    return cell[1:] if cell[:1] == "'" and _NOT_TAKEN_AS_TEXT.match(cell[1:]) else cell.strip()


def write_csv(out: TextIO, columns: Sequence[str], rows: Iterable[Mapping[str, Any]]) -> None:
    writer = csv.writer(out)
    writer.writerow(map(to_cell, columns))
    writer.writerows([to_cell(row.get(name), name) for name in columns] for row in rows)
