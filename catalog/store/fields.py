"""Checks the types and ranges of a row's fields, since an imported row may hold anything.

It covers a run's fields, and those that say where a find came from. A game's length and result need
no such check: they are compared with its replay.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Annotated, TypeAlias, TypeVar

import msgspec
from msgspec import Meta, Struct

from ...tracking.runs import PIECE
from ...wording.errors import BadInputError
from ...wording.quoting import printable

Count: TypeAlias = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Amount: TypeAlias = Annotated[float, Meta(ge=0, le=2.0**63)]
Text: TypeAlias = Annotated[str, Meta(pattern=r"\A[^\ud800-\udfff]*\Z")]  # that UTF-8 can hold
Piece: TypeAlias = Annotated[str, Meta(pattern=rf"\A{PIECE}\Z")]
Flag: TypeAlias = bool | Count

HOLD_JSON = ("standings", "tally", "maxima", "pieces", "devices", "former_finders", "ancestors")


class RunFields(Struct, kw_only=True):
    """The columns of the table `run`."""

    id: Count | None = None
    uid: Text
    strategy: Text
    strategy_version: Count
    deck: Text
    seed: Count
    min_cards: Count | None = None
    start: Text | None = None
    first_batch: Count
    survivor_cards: Count | None = None
    games: Count
    seconds: Amount
    max_games: Count | None = None
    max_seconds: Amount | None = None
    best: Text | None = None
    best_cards: Count | None = None
    finder: Text | None = None
    started_at: Text
    updated_at: Text
    bmn_version: Text
    backend: Text
    kernel: Text
    cpu: Text
    threads: Count
    standings: dict[str, list[int]]
    tally: dict[str, int]
    pieces: list[Piece]
    received: Flag = False
    name: Text | None = None
    recent_rate: Amount | None = None
    recent_pause: Amount | None = None
    true_standings: Flag = False
    played_here: Flag = False
    has_receiver: Flag = False
    on_cluster: Flag = False
    maxima: dict[str, int] = {}
    paused: Text | None = None
    devices: list[tuple[Text, Amount, Amount, bool]] = []
    former_finders: list[Text] = []


class CreditFields(Struct):
    finder: Text | None = None
    found_at: Text | None = None
    source: Text | None = None
    run: Count | None = None
    batch: Count | None = None
    batch_games: Count | None = None
    parent: Text | None = None
    mutation: Text | None = None
    ancestors: list[tuple[Text, Text]] | None = None

    def __post_init__(self) -> None:
        if self.parent is not None and self.mutation is None:
            raise ValueError("a parent needs its mutation")


Fields = TypeVar("Fields", bound=Struct)


def checked(row: object, schema: type[Fields]) -> Fields:
    """Converts a row to `schema`, ignoring other fields, or raises `BadInputError`. The row, and
    those of its fields that hold JSON, may be given as JSON text."""
    row = _decoded(row, "the record")
    if isinstance(row, Mapping):
        row = {**row, **{name: _decoded(row[name], name) for name in HOLD_JSON if name in row}}
    try:
        return msgspec.convert(row, schema)
    except ValueError as error:
        raise BadInputError(f"a field is wrong: {printable(str(error))}") from None


def _decoded(value: object, name: str) -> object:
    try:
        return msgspec.json.decode(value) if isinstance(value, str) else value
    except (ValueError, RecursionError):
        raise BadInputError(f"{name} is not JSON") from None
