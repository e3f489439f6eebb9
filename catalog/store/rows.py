"""Finds, cycles and runs as Python objects and as table rows."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, dataclass
from operator import attrgetter
from typing import Any, TypeAlias

from ...engine.errors import BadInputError, quoted
from ...engine.game import Game
from ...engine.pieces import Piece
from ...engine.runs import Find, Progress, Run, Settings, Step

Row: TypeAlias = Mapping[str, Any]

FIGURES = (
    *("deck", "even", "status", "winner", "cards", "tricks", "lead_in_cards", "lead_in_tricks"),
    *("period_cards", "period_tricks", "family", "cycle"),
)


@dataclass(frozen=True)
class Credit:
    """Where a find came from: a person and a source, or a run and a batch."""

    finder: str | None = None
    found_at: str | None = None
    source: str | None = None
    run: int | None = None
    batch: int | None = None
    batch_games: int | None = None
    lineage: tuple[Step, ...] = ()


@dataclass(frozen=True, slots=True)
class StoredGame(Game):
    """A game with its provenance. `run` is None if it was imported."""

    finder: str | None = None
    found_at: str | None = None
    source: str | None = None
    run: int | None = None
    batch: int | None = None
    parent: str | None = None
    mutation: str | None = None

    @staticmethod
    def of(row: Row) -> StoredGame:
        known = {name: row[name] for name in StoredGame.__dataclass_fields__ if name in row}
        swaps = row.get("swaps_seats")
        return StoredGame(
            **{
                **known,
                "even": bool(row["even"]),
                "swaps_seats": swaps if swaps is None else bool(swaps),
            }
        )


@dataclass(frozen=True)
class StoredCycle:
    """A cycle, credited as its first find is. `deals` is None if they were too many to count."""

    cycle: str
    deck: str
    position: str
    period_cards: int
    period_tricks: int
    deals: int | None
    example: str | None
    swaps_seats: bool
    shape: str
    finder: str | None
    found_at: str | None
    source: str | None
    run: int | None

    @staticmethod
    def of(row: Row) -> StoredCycle:
        return StoredCycle(**{**row, "swaps_seats": bool(row["swaps_seats"])})

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def credit_for(find: Find, progress: Progress) -> Credit:
    run, batch = progress.after, (progress.batch, progress.batch_games)
    return Credit(
        progress.finder, run.updated_at, run.settings.strategy, run.run, *batch, find.lineage
    )


_OF_A_GAME = ("deal", *FIGURES)
_figures_of = attrgetter(*_OF_A_GAME)


def find_row(game: Game, credit: Credit) -> dict[str, Any]:
    row = dict(zip(_OF_A_GAME, _figures_of(game), strict=True), **vars(credit))
    *earlier, (row["parent"], row["mutation"]) = row.pop("lineage") or [(None, None)]
    row["ancestors"] = json.dumps(earlier) if earlier else None
    return row


def cycle_row(game: Game) -> Row:
    return {
        "id": game.cycle,
        "deck": game.deck,
        "position": game.cycle_position,
        "period_cards": game.period_cards,
        "period_tricks": game.period_tricks,
        "swaps_seats": game.swaps_seats,
        **game.card_game.reach_of(game)._asdict(),
        "shape": game.card_game.shape_of(game),
    }


def _typed(row: Row, name: str, kind: type, optional: bool = True) -> Any:
    """A field of a row from outside, which may hold anything."""
    value = row.get(name)
    if kind is float and type(value) is int and 0 <= value < 2**63:
        value = float(value)
    if value is None and optional:
        return None
    in_range = not isinstance(value, int | float) or (0 <= value < 2**63 and math.isfinite(value))
    if type(value) is not kind or not in_range or (isinstance(value, str) and not _is_text(value)):
        raise BadInputError(f"{name} cannot be {quoted(value)}")
    return value


def _is_text(value: str) -> bool:
    return value.encode(errors="replace").decode() == value


def from_json(text: object, name: str, kind: type) -> Any:
    try:
        value = json.loads(text) if isinstance(text, str) else text
    except (ValueError, RecursionError):
        value = None
    if not isinstance(value, kind):
        raise BadInputError(f"{name} cannot be {quoted(text)}")
    return value


def credit_of(row: Row) -> Credit:
    """Checks the types of everything that it reads."""
    steps = list(from_json(row.get("ancestors") or [], "ancestors", list))
    if row.get("parent") is not None:
        steps.append([row["parent"], row.get("mutation")])
    if not all(isinstance(step, list) and len(step) == 2 for step in steps):
        raise BadInputError(f"ancestors cannot be {quoted(row['ancestors'])}")
    named = (dict(zip(Step._fields, step, strict=True)) for step in steps)
    return Credit(
        **{name: _typed(row, name, str) for name in ("finder", "found_at", "source")},
        **{name: _typed(row, name, int) for name in ("run", "batch", "batch_games")},
        lineage=tuple(Step(*(_typed(step, name, str, False) for name in step)) for step in named),
    )


_RUN_COLUMNS: dict[str, type] = {
    **dict.fromkeys(
        ("uid", "started_at", "updated_at", "bmn_version", "backend", "kernel", "cpu"), str
    ),
    **dict.fromkeys(("seed", "threads", "games"), int),
    "seconds": float,
}
_OPTIONAL_RUN_COLUMNS: dict[str, type] = {
    **dict.fromkeys(("finder", "best", "name"), str),
    **dict.fromkeys(("max_games", "best_cards"), int),
    **dict.fromkeys(("max_seconds", "recent_rate", "recent_pause"), float),
}


def run_row(run: Run) -> dict[str, Any]:
    """Without its number and whether it was received, which belong to one database."""
    settings = asdict(run.settings)
    settings["strategy_version"] = settings.pop("version")
    row = {name: getattr(run, name) for name in (*_RUN_COLUMNS, *_OPTIONAL_RUN_COLUMNS)}
    return (
        settings
        | row
        | {
            "standings": json.dumps(run.standings),
            "tally": json.dumps(run.tally),
            "pieces": json.dumps(run.pieces),
        }
    )


def run_of(row: Row) -> Run:
    """Checks the types of everything that it reads."""
    settings = Settings(
        strategy=_typed(row, "strategy", str, False),
        deck=_typed(row, "deck", str, False),
        min_cards=_typed(row, "min_cards", int),
        start=_typed(row, "start", str),
        version=_typed(row, "strategy_version", int, False),
        first_batch=_typed(row, "first_batch", int, False),
        survivor_cards=_typed(row, "survivor_cards", int),
    )
    standings = from_json(row.get("standings"), "standings", dict)
    tally = from_json(row.get("tally"), "tally", dict)
    best = [n for kind in standings.values() for n in from_json(kind, "standings", list)]
    if not all(type(number) is int for number in (*best, *tally.values())):
        raise BadInputError("standings and tally must hold whole numbers")
    return Run(
        run=_typed(row, "id", int) or 0,
        settings=settings,
        received=bool(row.get("received")),
        standings=standings,
        tally=tally,
        pieces=tuple(
            str(Piece.parse(text)) for text in from_json(row.get("pieces"), "pieces", list)
        ),
        **{name: _typed(row, name, kind, False) for name, kind in _RUN_COLUMNS.items()},
        **{name: _typed(row, name, kind) for name, kind in _OPTIONAL_RUN_COLUMNS.items()},
    )


EXPORT_COLUMNS = (
    *("deal", "deck", "status", "winner", "cards", "tricks", "lead_in_cards", "lead_in_tricks"),
    *("period_cards", "period_tricks", "family", "cycle", "finder", "found_at", "source", "run"),
    *("batch", "batch_games", "parent", "mutation", "ancestors", "run_uid", "run_record"),
)


def exported(finds: Iterable[Row], runs: Iterable[Run]) -> Iterator[dict[str, Any]]:
    """Rows of EXPORT_COLUMNS. The first find of a run carries the run's record.

    A run that has no find gets a last row, without a deal.
    """
    records = {run.run: run_row(run) for run in runs}
    uids = {number: record["uid"] for number, record in records.items()}
    for find in finds:
        of_run = {"run_uid": uids.get(find["run"]), "run_record": records.pop(find["run"], None)}
        yield {name: find.get(name) for name in EXPORT_COLUMNS} | of_run
    for record in records.values():
        yield dict.fromkeys(EXPORT_COLUMNS) | {"run_uid": record["uid"], "run_record": record}
