"""Queries the lists of the record book: longest games, the record's history, cycles and runs."""

from __future__ import annotations

from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby, islice
from typing import Any, Literal, NamedTuple

from ...engine.card_games import card_game, deck_name
from ...engine.cards import Deck
from ...engine.game import Game
from ...wording.errors import BadInputError, whole_number
from ...wording.quoting import quoted
from .database import Catalog
from .stored import StoredCycle, StoredGame, StoredShape

FINDS = (
    "SELECT find.*, position AS cycle_position, swaps_seats, published_find.*"
    " FROM find LEFT JOIN cycle ON cycle.id = find.cycle"
    " LEFT JOIN published_find ON find_id = find.id"
)
_OF_FINDER_2 = "finder = ?2 OR id IN (SELECT find_id FROM published_find WHERE published_by = ?2)"


def _limit(limit: int) -> int | None:
    return whole_number("limit", limit, 0) or None


def top(
    catalog: Catalog,
    deck: Deck | str = "standard",
    *,
    by: Literal["cards", "tricks"] | None = None,
    limit: int = 20,
    min_cards: int = 0,
    ours: bool = False,
    all_deals: bool = False,
    finder: str | None = None,
) -> Iterator[StoredGame]:
    """Yields the record list: the best deal of each family, longest first. `limit=0` gives all.

    It is sorted by cards, or in War by moves, unless `by` says otherwise. `ours` keeps only the
    deals that are credited to a run, and `finder` those of the person with exactly that name.
    `all_deals` keeps every stored deal of a family.
    """
    name = deck_name(deck)
    if by not in (None, "cards", "tricks"):
        raise BadInputError(f"the list goes by cards or tricks, not {quoted(by)}")
    order = by or card_game(name).length_column
    chosen = _chosen(name, order, min_cards, ours)
    sql = f"SELECT id, family {chosen} ORDER BY {order} DESC, family, run"
    return islice(_listed(catalog, catalog.rows(sql, name, finder), all_deals), _limit(limit))


def count_top(catalog: Catalog, deck: Deck | str, **filters: Any) -> int:
    """Counts the games that `top` would give with these filters and no limit."""
    name, counted = deck_name(deck), "*" if filters.get("all_deals") else "DISTINCT family"
    length = card_game(name).length_column
    chosen = _chosen(name, length, filters.get("min_cards", 0), filters.get("ours", False))
    return int(
        catalog.tuples(f"SELECT count({counted}) {chosen}", name, filters.get("finder"))[0][0]
    )


def _chosen(deck: str, order: str, min_cards: int, ours: bool) -> str:
    """Returns a query's FROM and WHERE clauses. ?1 is the deck, and ?2 the finder or NULL."""
    conditions = f"even AND deck = ?1 AND {order} IS NOT NULL AND (?2 IS NULL OR {_OF_FINDER_2})"
    if ours:
        conditions += " AND run IS NOT NULL"
    if least := whole_number("min_cards", min_cards, 0):
        conditions += f" AND {card_game(deck).length_column} >= {least}"
    return f"FROM find WHERE {conditions}"


def _listed(
    catalog: Catalog, rows: Iterator[dict[str, Any]], all_deals: bool
) -> Iterator[StoredGame]:
    families: set[str] = set()
    for row in rows:
        if row["family"] not in families:
            yield from map(StoredGame.of, catalog.rows(f"{FINDS} WHERE find.id = ?", row["id"]))
        if not all_deals:
            families.add(row["family"])


def ranked(
    catalog: Catalog, deck: Deck | str, games: Iterable[StoredGame]
) -> Iterator[tuple[int, StoredGame]]:
    """Yields (rank, game) for `games`, which must be the top of the record list, longest first. A
    rank also counts the longer families that bmn's authors have found but this database lacks."""
    others = catalog.lengths_not_held(deck_name(deck))
    before = 0  # games that are listed higher; those of one length share a rank
    for length, group in groupby(games, lambda game: game.length or 0):
        rank = 1 + before + len(others) - bisect_right(others, length)
        for game in group:
            before += 1
            yield rank, game


def own_best(catalog: Catalog, deck: Deck | str) -> StoredGame | None:
    """Returns the deck's longest find among the runs that were started or played in this database,
    or None if they have none."""
    name = deck_name(deck)
    sql = (
        f"{FINDS} WHERE even AND find.deck = ? AND {card_game(name).length_column} = ?"
        " AND run IN (SELECT id FROM run WHERE played_here OR NOT received) LIMIT 1"
    )
    row = catalog.row(sql, name, catalog.personal_best(name))
    return StoredGame.of(row) if row else None


def history(
    catalog: Catalog,
    deck: Deck | str = "standard",
    *,
    limit: int = 0,
    min_cards: int = 0,
    ours: bool = False,
    finder: str | None = None,
) -> list[StoredGame]:
    """Returns each deal that was the longest known when it was found, oldest first. A limit keeps
    the latest ones."""
    name, least = Deck.parse(deck).name, whole_number("min_cards", min_cards, 0)
    games = [
        game
        for game in _records(catalog, name)
        if (game.cards or 0) >= least and (game.run or not ours) and finder in (None, game.finder)
    ]
    return games[-(_limit(limit) or 0) :]


def _records(catalog: Catalog, deck: str) -> Iterator[StoredGame]:
    """Yields each game that was the longest when it was found, oldest first. It gives the same as
    the SQL view `records`, but faster, by walking an index without sorting."""
    sql = (
        "SELECT id FROM find INDEXED BY find_by_date WHERE even AND deck = ? AND found_at >= ?"
        " AND cards > ? ORDER BY found_at, cards, deal LIMIT 1"
    )
    row = {"found_at": "", "cards": 0}
    while (
        row := catalog.row(f"{FINDS} WHERE find.id = ({sql})", deck, row["found_at"], row["cards"])
        or {}
    ):
        yield StoredGame.of(row)


def published(catalog: Catalog, deck: str) -> list[StoredGame]:
    """Returns a deck's published games, longest first, leaving out the endless ones."""
    sql = (
        f"{FINDS} WHERE (deal, find.deck) IN (SELECT deal, deck FROM publication WHERE deck = ?)"
        f" AND even AND cards ORDER BY {card_game(deck).length_column} DESC"
    )
    return list(map(StoredGame.of, catalog.rows(sql, deck)))


def finders(catalog: Catalog) -> list[str]:
    return [
        row["finder"]
        for row in catalog.rows("SELECT DISTINCT finder FROM find WHERE finder NOT NULL")
    ]


def cycles(
    catalog: Catalog,
    deck: Deck | str = "standard",
    *,
    limit: int = 20,
    reachable: bool = False,
    shapes: bool = False,
) -> Iterator[StoredCycle]:
    """Yields the stored cycles, longest period first.

    `reachable` keeps those that a deal with two hands of equal size runs into. With `shapes`, it
    yields one `StoredShape` for all the cycles of each shape.
    """
    conditions = "deck = ? AND deals IS NOT 0" if reachable else "deck = ?"
    order = "period_cards DESC, found_at, cycle"
    sql = f"SELECT * FROM credited_cycle WHERE {conditions} ORDER BY {order}"
    listed = map(StoredCycle.of, catalog.rows(sql, deck_name(deck)))
    return islice(_by_shape(listed) if shapes else listed, _limit(limit))


def _by_shape(cycles: Iterable[StoredCycle]) -> Iterator[StoredShape]:
    members: dict[str, list[StoredCycle]] = defaultdict(list)
    for cycle in cycles:
        members[cycle.shape].append(cycle)
    return map(StoredShape.of_cycles, members.values())


def runs(catalog: Catalog, *, limit: int = 0) -> Iterator[dict[str, Any]]:
    """Yields the rows of the view `runs`, oldest first. A limit keeps the latest ones."""
    sql = "SELECT * FROM (SELECT * FROM runs ORDER BY run DESC LIMIT ?) ORDER BY run"
    return catalog.rows(sql, _limit(limit) or -1)


class CycleCounts(NamedTuple):
    """How many cycles and shapes of a deck are stored, how many of each a deal runs into
    (`reachable`, `reachable_shapes`), and how many deals run into them."""

    cycles: int
    shapes: int
    reachable: int
    reachable_shapes: int
    deals: int

    @property
    def sentence(self) -> str:
        return (
            f"Cycles stored: {self.cycles:,} (shapes: {self.shapes:,}). Reached by a deal: "
            f"{self.reachable:,} (shapes: {self.reachable_shapes:,}; deals: {self.deals:,})."
        )


def cycle_counts(catalog: Catalog, deck: Deck | str = "standard") -> CycleCounts:
    (row,) = catalog.rows(
        """SELECT count(*) AS cycles, count(DISTINCT shape) AS shapes,
                  count(*) FILTER (WHERE deals IS NOT 0) AS reachable,
                  count(DISTINCT shape) FILTER (WHERE deals IS NOT 0) AS reachable_shapes,
                  coalesce(sum(deals), 0) AS deals
           FROM cycle WHERE deck = ?""",
        deck_name(deck),
    )
    return CycleCounts(**row)


def representative(catalog: Catalog, name: str) -> dict[str, Any] | None:
    """Returns the row of the find that stands for the id `name`: a family's longest find, a cycle's
    first find, or the first find of a shape's longest cycle. Returns None if none is stored."""
    if name.startswith("s"):
        sql = "SELECT id FROM cycle WHERE shape = ? ORDER BY period_cards DESC, id LIMIT 1"
        cycle = catalog.row(sql, name)
        return representative(catalog, cycle["id"]) if cycle else None
    if not name.startswith("f"):
        return catalog.row(
            f"{FINDS} WHERE find.id = (SELECT id FROM first_find WHERE cycle = ?)", name
        )
    order = "even DESC, CASE WHEN find.deck LIKE 'war:%' THEN tricks ELSE cards END DESC, find.id"
    return catalog.row(f"{FINDS} WHERE family = ? ORDER BY {order} LIMIT 1", name)


def cycle_of(catalog: Catalog, game: Game) -> StoredCycle | None:
    """Returns the catalogued cycle that a game runs into, if there is one."""
    row = catalog.row("SELECT * FROM credited_cycle WHERE cycle = ?", game.cycle)
    return StoredCycle.of(row) if row else None
