"""Builds the live page of `bmn watch`, which shows the running hunts, or else the latest run."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from ...engine.card_games import replay_stored
from ...engine.game import Game
from ...wording.errors import BadInputError, WorkError
from ..status import status_of
from ..store.database import Catalog
from ..team.effort import Efforts
from ..team.leaderboard import team_of
from ..team.outlook import outlook_of
from .game_page import hand_sizes
from .luck_chart import LuckChart
from .templates import render

SECONDS_BETWEEN_UPDATES = 5
_MOST_MEMBERS = 50


@lru_cache(maxsize=16)
def _pictured(deal: str, deck: str) -> tuple[Game, list[str] | None]:
    game = replay_stored(deal, deck)
    return game, None if game.is_war else hand_sizes(game)


def _facts(catalog: Catalog) -> dict[str, Any]:
    own, efforts = catalog.own_runs(), Efforts(catalog)
    latest = sorted(own, key=lambda run: run.updated_at)[-1:]
    runs = [run for run in own if run.run in efforts.held] or latest
    outlook = outlook_of(efforts)
    status = status_of(efforts, [run.run for run in runs], outlook)
    hunts = []
    for run, health in zip(runs, status.runs, strict=True):
        best, sizes = _pictured(run.best, run.settings.deck) if run.best else (None, None)
        chart = LuckChart.of(catalog, run) if health.luck else None
        hunts.append((health, best, best and catalog.rank(best), sizes, chart))
    return {
        "status": status,
        "hunts": hunts,
        "members": team_of(efforts, outlook).members[:_MOST_MEMBERS],
    }


def live_page(db: Path) -> str:
    """Returns the live page's HTML for the database `db`, even if that is missing or unreadable.
    The page shows no file path."""
    facts: dict[str, Any] = {}
    try:
        if db.exists():
            with Catalog(db, read_only=True) as catalog:
                facts = _facts(catalog)
    except (BadInputError, WorkError):
        facts = {"is_unreadable": True}
    page = {"title": "The hunt", "seconds": SECONDS_BETWEEN_UPDATES}
    return render("live.html", scripts=["live.js"], **page, **facts)
