"""Gathers what `data/live.html` shows of the hunts that are going on, or else of the latest."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from ...engine.card_games import replay_stored
from ...engine.errors import BadInputError, WorkError
from ...engine.game import Game
from ..effort import Efforts
from ..status import status_of, target_of
from ..store.database import Catalog
from ..store.run_lock import held_runs
from .game_page import hand_sizes
from .luck_chart import LuckChart
from .templates import render

SECONDS_BETWEEN_UPDATES = 5


@lru_cache(maxsize=16)
def _pictured(deal: str, deck: str) -> tuple[Game, list[str] | None]:
    game = replay_stored(deal, deck)
    return game, None if game.is_war else hand_sizes(game)


def _facts(catalog: Catalog) -> dict[str, Any]:
    own, held = catalog.own_runs(), held_runs(catalog.path)
    latest = sorted(own, key=lambda run: run.updated_at)[-1:]
    runs = [run for run in own if run.run in held] or latest
    efforts = Efforts(catalog, [run.run for run in own])
    status = status_of(catalog, efforts, [run.run for run in runs], *target_of(catalog, None))
    hunts = []
    for run, health in zip(runs, status.runs, strict=True):
        best, sizes = _pictured(run.best, run.settings.deck) if run.best else (None, None)
        chart = LuckChart.of(catalog, run) if health.luck else None
        hunts.append((health, best, best and catalog.rank(best), sizes, chart))
    return {"status": status, "hunts": hunts}


def live_page(db: Path) -> str:
    """Returns the page, whatever state the database is in. It names no path."""
    facts: dict[str, Any] = {}
    try:
        if db.exists():
            with Catalog(db, read_only=True) as catalog:
                facts = _facts(catalog)
    except (BadInputError, WorkError):
        facts = {"is_unreadable": True}
    page = {"title": "The hunt", "seconds": SECONDS_BETWEEN_UPDATES}
    return render("live.html", scripts=["live.js"], **page, **facts)
