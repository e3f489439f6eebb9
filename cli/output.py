"""Prints aligned tables, JSON Lines and CSV on stdout, and notes and progress on stderr."""

from __future__ import annotations

import io
import json
import math
import shutil
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypeVar

from ..catalog.files.spreadsheet import write_csv
from ..wording.quoting import printable
from .hints import pasteable

if TYPE_CHECKING:
    from tqdm import tqdm

    from .workbook import Workbook

T = TypeVar("T")
Row: TypeAlias = Mapping[str, Any]

MOST_COUNTED = 100_000  # rows that a table leaves out, where counting them is slow
COMPILING = "Compiling the kernels. This happens once, and can take a minute."

_ROWS_FOR_PEOPLE, _ROWS_TO_ALIGN_BY = 20, 1000
_INDENT = " " * 4  # of the further lines of a row that is folded
_LOG_SECONDS = 30


def note(text: str) -> None:
    """Prints a line on stderr, above any progress bar."""
    text = "\n".join(map(printable, pasteable(text).split("\n")))
    if sys.stderr.isatty() and (bars := sys.modules.get("tqdm")):
        bars.tqdm.write(text, sys.stderr)
    else:
        print(text + "\n", end="", file=sys.stderr, flush=True)  # in one piece, from any thread


class _Log(io.StringIO):
    """A file for tqdm when stderr is not a terminal. It prints each update of a bar as a line."""

    def write(self, text: str) -> int:
        if line := text.strip():
            print(line, file=sys.stderr, flush=True)
        return len(text)


def progress_bar(unit: str, total: float | None = None, **options: Any) -> tqdm[Any]:
    from tqdm import tqdm

    where: dict[str, Any]
    if sys.stderr.isatty():
        where = {"file": sys.stderr, "dynamic_ncols": True, "mininterval": 0.2}
    else:
        where = {
            "file": _Log(),
            "delay": _LOG_SECONDS,
            "mininterval": _LOG_SECONDS,
            "maxinterval": math.inf,
        }
    defaults: dict[str, Any] = {
        "total": total,
        "unit": f" {unit}",
        "unit_scale": True,
        "leave": False,
        "miniters": 0,  # or a quick start would silence the bar once the work slows down
    }
    return tqdm(**(defaults | where | options))


@contextmanager
def telling_of_compilation() -> Iterator[None]:
    from ..engine.kernels.jit import on_compiling

    with on_compiling(lambda: note(COMPILING)):
        yield


@contextmanager
def then_plotting(plot: Callable[[T, str], object], result: T, path: str | None) -> Iterator[None]:
    """Calls `plot(result, path)` after the `with` block, if there is a path. It does so even if the
    block raises, so that the picture is still drawn when a closed pipe (`bmn ... | head`) makes
    printing fail."""
    try:
        yield
    finally:
        if path is not None:
            plot(result, path)


def _plain(value: object) -> object:
    """Turns what SQL can return but JSON cannot hold (bytes, infinities) into text."""
    if isinstance(value, bytes):
        return value.hex()
    return str(value) if isinstance(value, float) and not math.isfinite(value) else value


def _inert(value: object) -> object:
    return printable(value) if isinstance(value, str) else value


def _text(value: object) -> str:
    if isinstance(value, bool):
        return "yes" if value else "no"
    if value is None:
        return ""
    return printable(f"{value:.10g}" if isinstance(value, float) else str(_plain(value)))


@dataclass(frozen=True)
class Output:
    format: Literal["text", "json", "csv", "xlsx"]
    workbook: Workbook | None = None

    @property
    def is_text(self) -> bool:
        return self.format == "text"

    @property
    def is_one_table(self) -> bool:
        return self.format in ("csv", "xlsx")

    def limit(self, given: int | None) -> int:
        """Returns the row limit `given`, or for None the default: 20 for a text table, and 0 (no
        limit) for JSON, CSV or a workbook."""
        return _ROWS_FOR_PEOPLE * self.is_text if given is None else given

    def tell_of_the_rest(self, limit: int, count: Callable[[], int]) -> None:
        """Says under a table how many rows `limit` left out. `count` returns the full number."""
        if self.is_text and limit and (rest := count() - limit) > 0:
            rows = "row is" if rest == 1 else "rows are"
            at_least = "At least " if rest == MOST_COUNTED else ""
            print(f"\n{at_least}{rest:,} more {rows} left out: --limit 0 lists them all.")

    def one(self, row: Row, text: str) -> None:
        """Prints a single result: `text` for people, or `row` for programs."""
        if self.is_text:
            print(text)
        else:
            self.rows([row], list(row))

    def rows(
        self, rows: Iterable[Row], columns: Sequence[str], shown: Sequence[str] | None = None
    ) -> None:
        """Prints rows as they come, in the chosen format. A text table has only `shown` columns."""
        if self.is_text:
            return _print_table(iter(rows), shown or columns)
        plain = ({name: _plain(value) for name, value in row.items()} for row in rows)
        if self.workbook:
            return self.workbook.add(columns, plain)
        if self.format == "csv":
            if isinstance(sys.stdout, io.TextIOWrapper):
                sys.stdout.reconfigure(encoding="utf-8", newline="")
            if sys.stdout.isatty():  # a terminal would obey escape codes in stored text
                columns = list(map(printable, columns))
                plain = ({printable(k): _inert(value) for k, value in row.items()} for row in plain)
            return write_csv(sys.stdout, columns, plain)
        for row in plain:
            print(json.dumps(row))
        return None


def _print_table(rows: Iterator[Row], columns: Sequence[str]) -> None:
    """Prints rows as a table. It aligns a thousand at a time, so that a long list streams."""
    pages = iter(lambda: list(islice(rows, _ROWS_TO_ALIGN_BY)), [])
    if not (first := next(pages, [])):
        return note("No rows.")
    groups = _folded(first, columns)
    for page in chain([first], pages):
        lines_of_rows = zip(*(_aligned(page, group) for group in groups), strict=True)
        for line, *further in islice(lines_of_rows, 0 if page is first else 1, None):
            print(line, *(_INDENT + text for text in further if text), sep="\n")
    return None


def _aligned(rows: Sequence[Row], columns: Sequence[str]) -> list[str]:
    """Returns the aligned lines of a table: the headings, and then one line for each row."""
    from tabulate import tabulate  # slow to load

    cells = [
        list(map(printable, columns)),
        *([_text(row[name]) for name in columns] for row in rows),
    ]
    sides = [
        "right" if any(type(row[name]) in (int, float) for row in rows) else "left"
        for name in columns
    ]
    options: dict[str, Any] = {"disable_numparse": True, "preserve_whitespace": True}
    return tabulate(cells, tablefmt="plain", colalign=sides, **options).split("\n")


def _folded(rows: Sequence[Row], columns: Sequence[str]) -> list[list[str]]:
    """Splits the columns into groups that each fit the terminal, so a wide row can be wrapped."""
    if not sys.stdout.isatty():
        return [list(columns)]
    groups, room = [[columns[0]]], shutil.get_terminal_size().columns
    for name in columns[1:]:
        indent = len(_INDENT) if len(groups) > 1 else 0
        if indent + max(map(len, _aligned(rows, [*groups[-1], name]))) > room:
            groups.append([])
        groups[-1].append(name)
    return groups


def labelled(lines: Row) -> str:
    """Formats names and values in two columns, and leaves out the values that are None."""
    width = max(map(len, lines))
    return "\n".join(
        f"{name:{width}}  {_text(value)}" for name, value in lines.items() if value is not None
    )
