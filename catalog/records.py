"""Sets a database's longest games beside the published ones."""

from typing import NamedTuple

from ..engine.card_games import card_game
from ..engine.war.rules import variant
from .store.database import Catalog
from .store.queries import top
from .store.stored import Row, StoredGame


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


class WarRecord(NamedTuple):
    """A record of the public list of War, in moves, and the database's longest game of its deck."""

    cards: int
    suits: int
    rules: str
    published: int
    published_by: str | None
    best: int
    deal: str
    finder: str | None
    rewound: bool  # the best is a longer way into the published game
    family: str | None
    deck: str


def war_records(catalog: Catalog) -> list[WarRecord]:
    """Returns a row for each deck of the list, the largest first. bmn's own finds are not on it."""
    sql = (
        "SELECT deck, max(tricks) AS moves, family, publication.finder FROM publication"
        " JOIN find USING (deal, deck) WHERE deck LIKE 'war:%' AND tricks"
        " AND publication.source NOT LIKE 'bmn%' GROUP BY deck"
    )
    records = [_beside_the_best(catalog, listed) for listed in list(catalog.rows(sql))]
    return sorted(records, key=lambda one: (-one.suits, one.rules, -one.cards))


def _beside_the_best(catalog: Catalog, listed: Row) -> WarRecord:
    best, (pack, rules) = next(top(catalog, listed["deck"], limit=1)), variant(listed["deck"])
    return WarRecord(
        cards=pack.size,
        suits=pack.suits,
        rules="french-sorted" if rules.order == "high" else "french",
        published=listed["moves"],
        published_by=listed["finder"],
        best=best.moves,
        deal=best.deal,
        finder=best.finder,
        rewound=best.family == listed["family"] and best.moves > listed["moves"],
        family=best.family,
        deck=best.deck,
    )
