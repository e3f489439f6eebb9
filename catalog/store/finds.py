"""Stores finds and their cycles, and answers what a hunt asks about them: records and ranks."""

from __future__ import annotations

import json
from collections.abc import Collection, Iterable, Sequence

from ...engine.card_games import card_game
from ...engine.game import Game
from ...tracking.runs import Run
from ...tracking.standings import STANDINGS
from ...tracking.storing import Stored
from .file import DatabaseFile
from .ranks import shipped_families
from .rows import Credit, credit_of, cycle_row, find_row
from .starter import lacks_a_list
from .stored import Row, StoredGame

_KIB_FOR_MANY_ROWS = 128 * 1024  # of page cache, since new rows fall all over the indexes

# The finds that a run "met": those credited to it, and those that it found again after another.
_MET_BY = "SELECT id FROM find WHERE run = ?1 UNION SELECT find FROM rediscovery WHERE run = ?1"


class StoredFinds(DatabaseFile):
    def new_cycles(self, games: Iterable[Game]) -> dict[str | None, Row]:
        """Returns a table row, by cycle id, for each cycle that the games run into and that is not
        stored yet. It is slow for many cycles, so call it before taking the write lock."""
        cycles: dict[str | None, Row] = {}
        for game in games:
            is_new = game.cycle and game.cycle not in cycles
            if is_new and not self.row("SELECT 1 FROM cycle WHERE id = ?", game.cycle):
                cycles[game.cycle] = cycle_row(game)
        return cycles

    def store_find(self, game: Game, credit: Credit, cycles: dict[str | None, Row]) -> Stored:
        is_new_cycle = game.cycle in cycles and bool(self.insert("cycle", cycles.pop(game.cycle)))
        is_new = bool(self.insert("find", find_row(game, credit)))
        return Stored(game, is_new, is_new_cycle)

    def add_replayed(self, finds: Sequence[tuple[Game, Credit]]) -> list[Stored]:
        """Stores games, each with where it came from, and returns for each whether it and its cycle
        were new. It does not check them, so each must come from a replay with player 1 leading. For
        unchecked deals, use `bmn.import_deals`."""
        cycles = self.new_cycles([game for game, _ in finds])
        with self.writing():
            self.db.execute(f"PRAGMA cache_size = -{_KIB_FOR_MANY_ROWS}")
            return [self.store_find(game, credit, cycles) for game, credit in finds]

    def cycle_ids(self, deck: str) -> set[str]:
        return {row["id"] for row in self.rows("SELECT id FROM cycle WHERE deck = ?", deck)}

    def deals_met_by(self, run: Run | None) -> set[str]:
        sql = f"SELECT deal FROM find WHERE id IN ({_MET_BY})"
        return {row["deal"] for row in self.rows(sql, run and run.run)}

    def finds_met_by(self, run: Run, leaving_out: Collection[str]) -> list[tuple[Game, Credit]]:
        rows = self.rows(f"SELECT * FROM find WHERE id IN ({_MET_BY}) ORDER BY id", run.run)
        return [
            (StoredGame.of(row), credit_of(row)) for row in rows if row["deal"] not in leaving_out
        ]

    def lengths_not_held(self, deck: str) -> list[int]:
        """Returns the sorted lengths of the families that bmn's authors have found, and that this
        database lacks. Those lengths ship with bmn, so that ranks can count them."""
        sql = (
            "SELECT value AS cards FROM json_each(?)"
            " WHERE NOT EXISTS (SELECT 1 FROM find WHERE family = key AND +even) ORDER BY cards"
        )
        return [row["cards"] for row in self.rows(sql, json.dumps(shipped_families(deck)))]

    def standings(self, run: Run) -> dict[str, int]:
        deck = run.settings.deck
        sql = f"""
        SELECT family, max({card_game(deck).length_column}) AS length FROM find
        WHERE id IN ({_MET_BY}) AND +even AND +deck = ?2 AND +family NOT NULL
        GROUP BY +family ORDER BY length DESC LIMIT {STANDINGS}"""
        return {row["family"]: row["length"] for row in self.rows(sql, run.run, deck)}

    def record(self, deck: str, without: Run | None = None) -> int:
        if lacks_a_list(deck):  # with nothing published, beating our own best is no record
            return 0
        length = card_game(deck).length_column
        sql = (
            f"SELECT {length} AS length FROM find WHERE even AND deck = ? AND {length} NOT NULL"
            f" AND (run IS NULL OR run IS NOT ?) ORDER BY {length} DESC LIMIT 1"
        )
        row = self.row(sql, deck, without and without.run)
        return int(row["length"]) if row else 0

    def personal_best(self, deck: str) -> int:
        length = card_game(deck).length_column
        sql = (
            f"SELECT max(find.{length}) AS n FROM run JOIN find ON find.run = run.id"
            " WHERE run.deck = ? AND (played_here OR NOT received) AND +even"
        )
        return sum(row["n"] or 0 for row in self.rows(sql, deck))

    def rank(self, game: Game) -> int:
        sql = (
            "SELECT count(DISTINCT family) AS n FROM find"
            f" WHERE even AND deck = ? AND {card_game(game.deck).length_column} > ? AND family != ?"
        )
        held = sum(row["n"] for row in self.rows(sql, game.deck, game.length, game.family))
        others = sum(cards > (game.length or 0) for cards in self.lengths_not_held(game.deck))
        return 1 + held + others
