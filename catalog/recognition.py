"""Tells whether an endless game's cycle is a known one. It never creates a database."""

import os
from pathlib import Path

from ..engine.game import Game
from .single_games import AnyDeal, game_of
from .store.starter import shipped_find_of, starter_rows
from .store.stored import StoredCycle


def recognise(game: AnyDeal, db: str | os.PathLike[str] | None = None) -> StoredCycle | None:
    """Returns the known cycle that a game runs into, or None. It looks in the database `db`, if
    that exists, and then among the cycles that ship with bmn."""
    if not isinstance(game, Game):  # a Game may be of War, which `game_of` refuses
        game = game_of(game, db)
    if not game.cycle:
        return None
    if db is not None and Path(db).is_file():
        from .store.database import Catalog
        from .store.queries import cycle_of

        with Catalog(db, read_only=True) as catalog:
            if stored := cycle_of(catalog, game):
                return stored
    shipped = dict(starter_rows(mentioning=game.cycle))
    if "cycle" not in shipped:
        return None
    row = shipped_find_of(game.cycle) | shipped["cycle"]
    return StoredCycle.of({name: row.get(name) for name in StoredCycle.__dataclass_fields__})
