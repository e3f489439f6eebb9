"""Turns the results of bmn's public functions into a dict of columns, for pandas."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from .errors import BadInputError


def as_columns(result: object) -> dict[str, Any]:
    """Returns a result as columns for `pandas.DataFrame`, named by the keys that `--json` prints.

    A list or a stream of results gives a row for each, and a single result one row.
    """
    if hasattr(result, "as_columns"):
        return dict(result.as_columns())
    if isinstance(result, Mapping) and all(getattr(one, "ndim", 0) for one in result.values()):
        return dict(result)  # arrays, as from `play_many`
    rows = list(_rows(result))
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def _rows(result: Any) -> Iterator[Mapping[str, Any]]:
    if hasattr(result, "as_dicts"):
        yield from result.as_dicts()
    elif (row := _row(result)) is not None:
        yield row
    elif isinstance(result, Iterable) and not isinstance(result, str | bytes):
        for item in result:
            yield from _rows(item)
    else:
        raise BadInputError(f"a {type(result).__name__} cannot be turned into a table")


def _row(result: Any) -> Mapping[str, Any] | None:
    if hasattr(result, "as_dict"):
        return dict(result.as_dict())
    if isinstance(result, Mapping):
        return result
    if hasattr(result, "_asdict"):
        return dict(result._asdict())
    if is_dataclass(result):
        return {field.name: getattr(result, field.name) for field in fields(result)}
    if isinstance(result, tuple) and len(result) == 2 and hasattr(result[0], "line"):
        entry, game = result  # as from `play_entries`
        return {"line": entry.line, "error": entry.error, **(game.as_dict() if game else {})}
    return None
