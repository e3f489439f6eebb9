"""Reads the rows that ship with the package. `scripts/ship_records.py` chooses and replays them."""

import json
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from ...engine.card_games import WAR, card_game, replay_stored
from ...engine.errors import WorkError
from ...engine.game import Game
from .stored import FIGURES

STARTER = files(__package__) / "data" / "starter.jsonl"
SHIPPED_SOURCE = "bmn's results.db, run "  # begins the source of the project's own finds


def starter_rows(mentioning: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields (table, row) for each line that contains `mentioning`. NULL columns are left out."""
    for line in STARTER.read_text(encoding="utf-8").splitlines():
        if mentioning in line:
            yield from json.loads(line).items()


@cache
def _replay_once(starter: str) -> None:
    """Checks the shipped rows by replay. A cycle is checked by a find that runs into it.

    Counting the deals that reach a cycle needs the kernels, and is left to `verify`.
    """
    rows = list(starter_rows())
    game_into: dict[str | None, Game] = {}
    for find in (row for table, row in rows if table == "find"):
        game = replay_stored(find["deal"], find["deck"])
        if any(find.get(name) != getattr(game, name) for name in FIGURES):
            raise _damaged(starter, find["deal"])
        game_into[game.cycle] = game
    for cycle in (row for table, row in rows if table == "cycle"):
        if cycle["id"] not in game_into or not _describes(cycle, game_into[cycle["id"]]):
            raise _damaged(starter, cycle["id"])


def _describes(cycle: dict[str, Any], game: Game) -> bool:
    figures = ("deck", "period_cards", "period_tricks", "swaps_seats")
    has_its_figures = all(cycle.get(name) == getattr(game, name) for name in figures)
    return has_its_figures and cycle.get("position") == game.cycle_position


def _damaged(starter: str, name: str) -> WorkError:
    return WorkError(f"{starter} is damaged: {name} replays otherwise. Reinstall bmn")


def replayed_starter_rows() -> Iterator[tuple[str, dict[str, Any]]]:
    """Replays the shipped rows and returns them, since nothing enters a database unchecked."""
    _replay_once(str(STARTER))
    return starter_rows()


def publications() -> list[dict[str, Any]]:
    return [row for _, row in starter_rows(mentioning='{"publication":')]


def rows_of_publications(deals: Collection[str]) -> list[tuple[str, dict[str, Any]]]:
    """Returns the replayed rows of those published deals, and of their cycles."""
    rows = list(replayed_starter_rows())
    cycles = {row.get("cycle") for _, row in rows if row.get("deal") in deals} - {None}
    return [
        (table, row) for table, row in rows if row.get("deal") in deals or row.get("id") in cycles
    ]


def shipped_find_of(name: str) -> dict[str, Any]:
    """Returns a family's best find or a cycle's first, with the credit of any publication."""
    published = {row["deal"]: row for row in publications()}
    rows = (row for table, row in starter_rows(mentioning=f'"{name}"') if table == "find")
    finds = (row | published.get(row["deal"], {}) for row in rows)
    return max(finds, key=lambda row: (row.get("cards", 0), row["deal"] in published), default={})


def lacks_a_list(deck: str) -> bool:
    """Tells whether a deck is one of War for which no published records are known."""
    return card_game(deck) is WAR and all(row["deck"] != deck for row in publications())
