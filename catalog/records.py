"""Tells whether a database holds a game that is longer than every published one."""

from ..engine.card_games import card_game
from .store.database import Catalog
from .store.queries import top
from .store.stored import StoredGame


def published_record(catalog: Catalog, deck: str) -> int:
    """Returns the length of the longest published game that ships with bmn, or 0.

    A source that comes with an imported deal does not count, so that it cannot hide a record.
    """
    length = card_game(deck).length_column
    sql = f"SELECT max({length}) AS n FROM publication JOIN find USING (deal, deck) WHERE deck = ?"
    return sum(row["n"] or 0 for row in catalog.rows(sql, deck))


def record_beaten(catalog: Catalog, deck: str = "standard") -> StoredGame | None:
    """Returns the deck's longest stored game, if it is longer than every published one."""
    record = published_record(catalog, deck)
    return next(top(catalog, deck, limit=1, min_cards=record + 1), None) if record else None


def records_beaten(catalog: Catalog) -> list[StoredGame]:
    """Returns such a game for each deck that has one, the standard deck's first."""
    sql = "SELECT DISTINCT deck FROM publication ORDER BY deck != 'standard', deck"
    decks = [row["deck"] for row in catalog.rows(sql)]
    return list(filter(None, (record_beaten(catalog, deck) for deck in decks)))
