"""Compares a database's longest games with the published records."""

from typing import NamedTuple

from ..engine.card_games import card_game
from ..engine.war.rules import variant
from .store.database import Catalog
from .store.queries import top
from .store.ranks import PROJECT
from .store.stored import Row, StoredGame


def published_record(catalog: Catalog, deck: str) -> int:
    """Returns the length of the deck's longest published game, or 0 if it has none.

    Only the games that ship with bmn count as published. An imported deal does not, even if it
    cites a source: a new record that was imported would otherwise never be reported as one.
    """
    length = card_game(deck).length_column
    sql = f"SELECT max({length}) AS n FROM publication JOIN find USING (deal, deck) WHERE deck = ?"
    return sum(row["n"] or 0 for row in catalog.rows(sql, deck))


def record_beaten(catalog: Catalog, deck: str = "standard") -> StoredGame | None:
    """Returns the deck's longest stored game if it is longer than every published one. Returns None
    if it is not, or if the deck has no published game."""
    record = published_record(catalog, deck)
    return next(top(catalog, deck, limit=1, min_cards=record + 1), None) if record else None


def records_beaten(catalog: Catalog) -> list[StoredGame]:
    """Returns each deck's longest game if it beats the published record, standard deck first."""
    sql = "SELECT DISTINCT deck FROM publication ORDER BY deck != 'standard', deck"
    decks = [row["deck"] for row in catalog.rows(sql)]
    return list(filter(None, (record_beaten(catalog, deck) for deck in decks)))


class WarRecord(NamedTuple):
    """The published record of one deck of War, beside the database's longest game of that deck.
    `published` and `best` are their lengths in moves."""

    cards: int
    suits: int
    rules: str
    published: int
    published_by: str | None
    best: int
    deal: str
    finder: str | None
    rewound: bool  # the best game is longer than the published one, but in the same family
    family: str | None
    deck: str


def war_records(catalog: Catalog) -> list[WarRecord]:
    """Returns a row for each deck of War whose record somebody outside this project has published.

    The rows are sorted by the number of suits (most first), by rules, and by size (largest first).
    """
    sql = (
        "SELECT deck, max(tricks) AS moves, family, publication.finder FROM publication"
        " JOIN find USING (deal, deck) WHERE deck LIKE 'war:%' AND tricks"
        " AND publication.finder IS NOT ? GROUP BY deck"
    )
    records = [_beside_the_best(catalog, listed) for listed in list(catalog.rows(sql, PROJECT))]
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
