"""Reads the rows that a new database starts with: the published games and the authors' best finds.

They ship with the package. `scripts/ship_records.py` chooses and replays them.
"""

import json
from collections.abc import Collection, Iterator
from functools import cache
from importlib.resources import files
from typing import Any

from ...engine.card_games import WAR, card_game, replay_stored
from ...engine.game import Game
from ...wording.errors import WorkError
from .stored import FIGURES

STARTER = files(__package__) / "data" / "starter.jsonl"


def starter_rows(mentioning: str = "") -> Iterator[tuple[str, dict[str, Any]]]:
    """Yields (table, row) for each shipped row whose line of JSON contains the text `mentioning`. A
    row has no keys for its NULL columns."""
    for line in STARTER.read_text(encoding="utf-8").splitlines():
        if mentioning in line:
            yield from json.loads(line).items()


@cache
def _replay_once(starter: str) -> None:
    """Replays the shipped finds and cycles, once per process, and raises if one is wrong.

    `starter` is their file's path, for the error message. A cycle is checked by replaying a find
    that runs into it. Its count of deals is not checked here, since that needs the kernels.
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
    """Returns (table, row) for the shipped rows of `deals` and their cycles, checked by replay."""
    rows = list(replayed_starter_rows())
    cycles = {row.get("cycle") for _, row in rows if row.get("deal") in deals} - {None}
    return [
        (table, row) for table, row in rows if row.get("deal") in deals or row.get("id") in cycles
    ]


def shipped_find_of(name: str) -> dict[str, Any]:
    """Looks up `name`, the id of a family or a cycle, among the finds that ship with bmn.

    Returns the row of the family's longest find or the cycle's first, or {} if there is none.
    Published deals win ties, and come first in a cycle. They have their publication's finder, date
    and source.
    """
    published = {row["deal"]: row for row in publications()}
    rows = (row for table, row in starter_rows(mentioning=f'"{name}"') if table == "find")
    finds = (row | published.get(row["deal"], {}) for row in rows)
    return max(finds, key=lambda row: (row.get("cards", 0), row["deal"] in published), default={})


def lacks_a_list(deck: str) -> bool:
    """Tells whether a deck is one of War for which no published records are known."""
    return card_game(deck) is WAR and all(row["deck"] != deck for row in publications())
