"""Converts finds, cycles and runs between Python objects and table rows."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from msgspec.structs import asdict as fields_of

from ...engine.card_games import card_game
from ...engine.game import Game
from ...engine.rules import ONLY_THE_USUAL
from ...engine.variants import VariantGame
from ...tracking.censuses import is_complete
from ...tracking.runs import DeviceRate, Find, Run, Settings, Step
from ...tracking.storing import Progress
from ...wording.errors import BadInputError
from .fields import HOLD_JSON, CreditFields, RunFields, checked
from .stored import FIGURES, Row


@dataclass(frozen=True)
class Credit:
    """Who made a find, when, and where it came from. `run`, `batch` and `batch_games` (the batch's
    count of games) are None for a find without a run. `lineage` lists the deals that it was derived
    from, oldest first."""

    finder: str | None = None
    found_at: str | None = None
    source: str | None = None
    run: int | None = None
    batch: int | None = None
    batch_games: int | None = None
    lineage: tuple[Step, ...] = ()


def credit_for(find: Find, progress: Progress) -> Credit:
    run, batch = progress.after, (progress.batch, progress.batch_games)
    return Credit(
        progress.finder, run.updated_at, run.settings.strategy, run.run, *batch, find.lineage
    )


_OF_A_GAME = ("deal", *FIGURES)
_figures_of = attrgetter(*_OF_A_GAME)


def find_row(game: Game, credit: Credit) -> dict[str, Any]:
    if isinstance(game, VariantGame):
        raise BadInputError(ONLY_THE_USUAL)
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
        **card_game(game.deck).reach_of(game)._asdict(),
        "shape": card_game(game.deck).shape_of(game),
    }


def credit_of(row: Row) -> Credit:
    """Returns where the find in a row came from. Raises if a field has a wrong type or range."""
    given = fields_of(checked(row, CreditFields))
    steps, parent, mutation = (given.pop(name) for name in ("ancestors", "parent", "mutation"))
    if parent is not None:
        steps = [*(steps or ()), (parent, mutation)]
    return Credit(**given, lineage=tuple(Step(*step) for step in steps or ()))


_OF_ONE_DATABASE = ("id", "received", "played_here", "paused")
_SETTINGS = {name: name for name in Settings.__dataclass_fields__} | {"version": "strategy_version"}


def run_row(run: Run) -> dict[str, Any]:
    """Returns a run as a row of the table `run`, without the columns that differ from one database
    to the next, such as its number."""
    row = {column: getattr(run.settings, name) for name, column in _SETTINGS.items()}
    others = (name for name in RunFields.__struct_fields__ if name not in (*row, *_OF_ONE_DATABASE))
    row |= {name: getattr(run, name) for name in others}
    row["is_whole_census"] = is_complete(run)
    return row | {name: json.dumps(row[name]) for name in HOLD_JSON if name in row}


def run_of(row: object) -> Run:
    """Returns the run of a row or of its JSON text, checking every field that it reads."""
    given = fields_of(checked(row, RunFields))
    settings = Settings(**{name: given.pop(column) for name, column in _SETTINGS.items()})
    given |= {name: tuple(given[name]) for name in ("pieces", "former_finders")}
    given["devices"] = tuple(map(DeviceRate._make, given["devices"]))
    flags = ("received", "played_here", "true_standings", "has_receiver", "on_cluster")
    given |= {flag: bool(given[flag]) for flag in flags}
    return Run(run=given.pop("id") or 0, settings=settings, **given)


EXPORT_COLUMNS = (
    *("deal", "deck", "status", "winner", "cards", "tricks", "lead_in_cards", "lead_in_tricks"),
    *("period_cards", "period_tricks", "family", "cycle", "finder", "found_at", "source", "run"),
    *("batch", "batch_games", "parent", "mutation", "ancestors", "run_uid", "run_record"),
)


def exported(finds: Iterable[Row], runs: Iterable[Run]) -> Iterator[dict[str, Any]]:
    """Yields a row of EXPORT_COLUMNS for each find. The first find of each run also carries the
    run's own row, as `run_record`. A run without finds gets a row at the end, with no deal."""
    records = {run.run: run_row(run) for run in runs}
    uids = {number: record["uid"] for number, record in records.items()}
    for find in finds:
        of_run = {"run_uid": uids.get(find["run"]), "run_record": records.pop(find["run"], None)}
        yield {name: find.get(name) for name in EXPORT_COLUMNS} | of_run
    for record in records.values():
        yield dict.fromkeys(EXPORT_COLUMNS) | {"run_uid": record["uid"], "run_record": record}
