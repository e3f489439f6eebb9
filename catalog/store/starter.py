"""The rows that ship with the package. `scripts/ship_records.py` chooses and replays them."""

import json
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from ...engine.card_games import replay_stored
from ...engine.errors import WorkError
from .rows import FIGURES

STARTER = files(__package__) / "data" / "starter.jsonl"
SHIPPED_SOURCE = "bmn's results.db, run "  # begins the source of the project's own finds


def starter_rows(mentioning: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Table and row. Columns that are NULL are left out."""
    for line in STARTER.read_text(encoding="utf-8").splitlines():
        if mentioning in line:
            yield from json.loads(line).items()


@cache
def _replay_once(starter: str) -> None:
    """Counting the deals that reach a cycle needs the kernels, and is left to `verify`."""
    for table, row in starter_rows():
        game = replay_stored(row["deal" if table == "find" else "position"], row["deck"])
        names = FIGURES if table == "find" else ("period_cards", "period_tricks", "swaps_seats")
        is_named_rightly = table == "find" or row["id"] == game.cycle
        if not is_named_rightly or any(row.get(name) != getattr(game, name) for name in names):
            raise WorkError(f"{starter} is damaged: {game.deal} replays otherwise. Reinstall bmn")


def replayed_starter_rows() -> Iterator[tuple[str, dict[str, Any]]]:
    """For a new database, which nothing enters without a replay."""
    _replay_once(str(STARTER))
    return starter_rows()
