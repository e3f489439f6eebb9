"""`Catalog`: one SQLite file of finds, cycles and runs. It stores what searches and files bring."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from threading import Event

from ...engine.alerts import Alert, Alerting
from ...engine.card_games import card_game, replay_stored
from ...engine.errors import BadInputError, WorkError, quoted, whole_number
from ...engine.game import Game
from ...engine.runs import Run, Settings, Stored, checked_name, now
from ...engine.standings import STANDINGS
from ..home import data_folder, default_database, made_private, own_database
from .file import DatabaseFile
from .journal import Commit
from .keeper import Keeper, catch_up
from .left_behind import refuse_to_start_afresh
from .ranks import shipped_families
from .received_runs import accepted
from .rows import Credit, credit_of, cycle_row, find_row, run_of, run_row
from .run_lock import listening
from .starter import SHIPPED_SOURCE, lacks_a_list
from .stored import Row, StoredGame

_RUNS_TO_NAME = 10
_KIB_FOR_MANY_ROWS = 128 * 1024  # of page cache, since new rows fall all over the indexes

FORGOTTEN_SOURCE = "bmn's forgotten run "  # with the run's uid, it begins the source of its finds

_MET_BY = "SELECT id FROM find WHERE run = ?1 UNION SELECT find FROM meeting WHERE run = ?1"
_FIND = "SELECT * FROM find WHERE deal = ? AND deck = ?"

# A find that is stored without its run joins it, if it shipped with bmn or the run was forgotten.
_JOIN_ITS_RUN = """
UPDATE find SET run = :run, batch = :batch, batch_games = :batch_games,
    source = CASE WHEN instr(source, :shipped) = 1 THEN source ELSE :source END
WHERE deal = :deal AND deck = :deck AND run IS NULL AND parent IS :parent
    AND (instr(source, :shipped) = 1 AND found_at = :found_at AND finder = :finder
         OR instr(source, :forgotten || (SELECT uid FROM run WHERE id = :run) || ':') = 1)"""
_NAME_AS_ITS_RUN_DOES = """
UPDATE find SET finder = :finder WHERE deal = :deal AND deck = :deck AND run = :run
    AND finder IS NULL
    AND (SELECT received AND coalesce(finder, :finder) = :finder FROM run WHERE id = :run)"""

# A date replaces a missing one, a vaguer one (a year or a month), or the later time of an import.
_BETTER_DATE = (
    "(?2 IS NOT NULL AND found_at IS NOT ?2 AND (found_at IS NULL OR instr(?2, found_at) = 1"
    " OR found_at LIKE '____-__-__T__:__:__Z' AND instr(found_at, ?2) != 1 AND ?2 < found_at))"
)
_FILL_IN_CREDIT = f"""
UPDATE find SET finder = coalesce(finder, ?1), source = coalesce(source, ?3),
    found_at = CASE WHEN {_BETTER_DATE} THEN ?2 ELSE found_at END
WHERE deal = ?4 AND deck = ?5 AND run IS NULL AND (finder IS NULL OR finder = ?1)
    AND (finder IS NULL AND ?1 IS NOT NULL OR source IS NULL AND ?3 IS NOT NULL OR {_BETTER_DATE})
"""


class Catalog(DatabaseFile):
    """An open database. A new one starts with the published deals and the project's own finds.

    Without a path it is that of BMN_DB, or else the one in the user's data folder.
    With `read_only` the file and its folder are left as they are, if need be by reading a copy.
    """

    def __init__(
        self,
        path: str | os.PathLike[str] | None = None,
        *,
        create: bool = True,
        read_only: bool = False,
    ) -> None:
        if path is None and default_database() == own_database():
            refuse_to_start_afresh()
        path = default_database() if path is None else path
        if Path(path) == own_database() and create and not read_only:
            made_private(data_folder())
        super().__init__(path, create=create, read_only=read_only)

    def _new_cycles(self, games: Iterable[Game]) -> dict[str | None, Row]:
        """Returns rows for the cycles not stored yet. It is slow for many, so call it early."""
        cycles: dict[str | None, Row] = {}
        for game in games:
            is_new = game.cycle and game.cycle not in cycles
            if is_new and not self.row("SELECT 1 FROM cycle WHERE id = ?", game.cycle):
                cycles[game.cycle] = cycle_row(game)
        return cycles

    def _store(self, game: Game, credit: Credit, cycles: dict[str | None, Row]) -> Stored:
        is_new_cycle = game.cycle in cycles and bool(self._insert("cycle", cycles.pop(game.cycle)))
        row = find_row(game, credit)
        is_new = bool(self._insert("find", row))
        if credit.run and not is_new:
            sources = {"shipped": SHIPPED_SOURCE, "forgotten": FORGOTTEN_SOURCE}
            self.db.execute(_JOIN_ITS_RUN, row | sources)
            self.db.execute(_NAME_AS_ITS_RUN_DOES, row)
        return Stored(game, is_new, is_new_cycle)

    def add_replayed(self, finds: Sequence[tuple[Game, Credit]]) -> list[Stored]:
        """Stores games unchecked, so each must be a replay, leader first. See `import_deals`."""
        cycles = self._new_cycles([game for game, _ in finds])
        with self.writing():
            self.db.execute(f"PRAGMA cache_size = -{_KIB_FOR_MANY_ROWS}")
            return [self._store(game, credit, cycles) for game, credit in finds]

    def fill_in_credit(self, finds: Sequence[tuple[Game, Credit]]) -> int:
        """Gives imported finds the finder, date or source that they lack, and counts those."""
        rows = [
            (credit.finder, credit.found_at, credit.source, game.deal, game.deck)
            for game, credit in finds
            if credit.finder or credit.found_at or credit.source
        ]
        if not rows:
            return 0
        with self.writing():
            return self.db.conn.executemany(_FILL_IN_CREDIT, rows).rowcount

    def name_finds(self, run: int, finder: str) -> int:
        """Names a run's unnamed finds, and counts them. Call it while `writing`."""
        sql = "UPDATE find SET finder = ? WHERE run = ? AND finder IS NULL"
        return self.db.execute(sql, [finder, run]).rowcount

    def adopt_run(self, run: Run) -> int:
        """Returns the local number of a run from another database. A new one is added without its
        progress, which `advance_run` records once its finds are stored."""
        if known := self.row("SELECT * FROM run WHERE uid = ?", run.uid):
            ours = run_of(known)
            if (ours.settings, ours.seed) != (run.settings, run.seed):
                raise BadInputError(
                    f"run {run.uid} is stored here with another seed or other settings"
                )
            return ours.run
        begun = replace(run, games=0, seconds=0.0, best=None, best_cards=None, received=True)
        return self.start_run(replace(begun, standings={}, tally={}, pieces=())).run

    def advance_run(self, run: Run) -> None:
        """Takes over the progress of another copy of a received run, if that has come further.

        Raises `BadInputError`, and changes nothing, if it does not go on from what is held here.
        """
        held = run_of(self.row("SELECT * FROM run WHERE uid = ?", run.uid) or {})
        if held.received and run.finder and not held.finder and run.started_at == held.started_at:
            held = replace(held, finder=run.finder)
            with self.writing():
                self.update("run", {"finder": run.finder}, "id = ?", held.run)
                self.name_finds(held.run, run.finder)
        if run.games > held.games:
            run = replace(run, finder=run.finder or held.finder)
            run = accepted(held, run, self.row(_FIND, run.best, run.settings.deck))
            run = replace(run, standings={"length": list(self.standings(held).values())})
            row = run_row(run) | {"played_here": False}
            with self.writing():
                self.update("run", row, "uid = ? AND games = ?", run.uid, held.games)

    def make_own(self, run: Run) -> None:
        """Takes a merged run as one that was started here, so that its name goes on with it."""
        namesake = self.own_run_named(run.name) if run.name else None
        if namesake and namesake.uid != run.uid:
            raise BadInputError(f"run {namesake.run} here has the name {quoted(run.name)} already")
        with self.writing():
            row = run_row(run) | {"received": False, "played_here": True}
            self.update("run", row, "uid = ? AND games <= ?", run.uid, run.games)

    def run_row(self, run: int | str) -> Row:
        """Finds a run by its number, or by a name that no other run has."""
        if isinstance(run, str) and not run.strip().isdecimal():
            rows = list(
                self.rows("SELECT * FROM run WHERE name = ? ORDER BY id", checked_name(run))
            )
            shown = quoted(run)
        else:
            number = whole_number("the run", int(run[:30]) if isinstance(run, str) else run, 1)
            rows, shown = list(self.rows("SELECT * FROM run WHERE id = ?", number)), str(number)
        if not rows:
            raise BadInputError(f"there is no run {shown} in {self.path}: `bmn runs` lists them")
        if rows[1:]:
            whose = ", ".join(f"{row['id']} ({_owner(row)})" for row in rows[:_RUNS_TO_NAME])
            raise BadInputError(f"{len(rows)} runs are named {shown}. Give one's number: {whose}")
        return rows[0]

    def run_with_uid(self, uid: str) -> Run | None:
        row = self.row("SELECT * FROM run WHERE uid = ?", uid)
        return run_of(row) if row else None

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

    def find_run(self, run: int | str) -> Run:
        return run_of(self.run_row(run))

    def lengths_not_held(self, deck: str) -> list[int]:
        """Returns the lengths of the project's families that this file lacks, shortest first."""
        sql = (
            "SELECT value AS cards FROM json_each(?)"
            " WHERE NOT EXISTS (SELECT 1 FROM find WHERE family = key AND +even) ORDER BY cards"
        )
        return [row["cards"] for row in self.rows(sql, json.dumps(shipped_families(deck)))]

    # The methods below implement `engine.runs.Ledger`, which documents them.

    def start_run(self, run: Run) -> Run:
        run_of(run_row(run))  # refuses a run that could not be read back
        with self.writing():
            self._insert("run", run_row(run) | {"received": run.received})
            if not (row := self.row("SELECT id FROM run WHERE uid = ?", run.uid)):
                raise WorkError(f"another process has just started a run named {quoted(run.name)}")
        return replace(run, run=row["id"])

    def replace_run(self, old: Run, new: Run) -> Run:
        with self.writing():
            self.update("run", {"name": None}, "id = ? AND NOT received", old.run)
            self._insert("run", run_row(new) | {"received": new.received})
            self.update("run", {"name": old.name}, "uid = ? AND name IS NULL", new.uid)
        return run_of(self.row("SELECT * FROM run WHERE uid = ?", new.uid) or {})

    def own_run_named(self, name: str) -> Run | None:
        row = self.row("SELECT * FROM run WHERE name = ? AND NOT received", name)
        return run_of(row) if row else None

    def load_run(self, number: int | None, wanted: Callable[[Settings], bool] | None = None) -> Run:
        if number is not None:
            return self.find_run(number)
        rows = list(self.rows("SELECT * FROM run ORDER BY received, updated_at DESC, id DESC"))
        run = next((run for run in map(run_of, rows) if not wanted or wanted(run.settings)), None)
        if run and not run.received:
            return run
        others = ": its runs were started elsewhere. Start your own, or give one's number"
        raise BadInputError(f"there is no run to resume in {self.path}{others if run else ''}")

    def runs_named(self, name: str) -> list[Run]:
        return list(map(run_of, self.rows("SELECT * FROM run WHERE name = ?", name)))

    def own_runs(self) -> list[Run]:
        return list(map(run_of, self.rows("SELECT * FROM run WHERE played_here OR NOT received")))

    def catch_up(self, wanted: Callable[[Run], bool], tell: Callable[[str], None]) -> None:
        catch_up(self, wanted, tell)

    def listening(self, label: str | None, stop: Event) -> AbstractContextManager[None]:
        return listening(self.path, label, stop)

    def holding(self, run: Run, tell: Callable[[str], None]) -> AbstractContextManager[Keeper]:
        return Keeper(self, run, tell).holding()

    def standings(self, run: Run) -> dict[str, int]:
        deck = run.settings.deck
        sql = f"""
        SELECT family, max({card_game(deck).length_column}) AS length FROM find
        WHERE id IN ({_MET_BY}) AND +even AND +deck = ?2 AND +family NOT NULL
        GROUP BY +family ORDER BY length DESC LIMIT {STANDINGS}"""
        return {row["family"]: row["length"] for row in self.rows(sql, run.run, deck)}

    def store_commits(self, commits: Sequence[Commit]) -> tuple[int, list[Stored]]:
        """Stores one run's commits, and returns its number and their finds. Call it while
        `writing`."""
        number, finder = self._save_run(commits[-1].run)
        stored = []
        for run, finds, alerting, _ in (commit for commit in commits if commit.finds):
            run, games = replace(run, run=number), [game for game, _ in finds]
            cycles, record = self._new_cycles(games), self._record_to_pass(run, games, alerting)
            for game, credit in finds:
                credit = replace(credit, run=number, finder=credit.finder or finder)
                find = self._store(game, credit, cycles).judged(
                    run, alerting, record, credit.finder
                )
                self._note_meeting_and_alert(find, number, alerting)
                stored.append(find)
        if delivered := [alert for commit in commits for alert in commit.delivered]:
            listed = "id IN (SELECT value FROM json_each(?))"
            self.update("alert", {"delivered_at": now()}, listed, json.dumps(delivered))
        return number, stored

    def _save_run(self, run: Run) -> tuple[int, str | None]:
        """Returns the run's number, and the name for its unnamed finds, which `credit` may have
        given since the hunt began. A run that is missing gets its old number and name if it can."""
        row = run_row(run) | {"played_here": True, "received": run.received, "paused": run.paused}
        if (namesake := run.name and self.own_run_named(run.name)) and namesake.uid != run.uid:
            row["name"] = run.name if run.received else None
        if not (held := self.run_with_uid(run.uid)):
            number = self._insert("run", row | {"id": run.run}) or self._insert("run", row)
            return int(number or 0), None
        row["finder"] = held.finder or run.finder
        self.update("run", row, "id = ?", held.run)
        return held.run, None if run.received else held.finder

    def _record_to_pass(self, run: Run, games: list[Game], alerting: Alerting) -> int:
        """Returns the record to beat, or 0 if the deck had none but this run's since it was started
        or resumed. A new best is then not worth an alert."""
        record = self.record(deck := run.settings.deck)
        may_fall = any((game.length or 0) > record for game in games)
        is_alone = may_fall and not (alerting.record_at_start or self.record(deck, run))
        return 0 if is_alone else record

    def _note_meeting_and_alert(self, find: Stored, run: int, alerting: Alerting) -> None:
        """A record's alert is kept even without a receiver, for the day when there is one."""
        game, alert, of_the_find = find.game, find.alert, "FROM find WHERE deal = ?1 AND deck = ?2"
        if game.length and not find.is_new:
            self.db.execute(
                f"INSERT OR IGNORE INTO meeting SELECT ?3, id {of_the_find} AND run IS NOT ?3",
                [game.deal, game.deck, run],
            )
        if alert and (alerting.has_receiver or alert.event == "record"):
            self.db.execute(
                f"INSERT OR REPLACE INTO alert SELECT ?3, ?4, id, ?5, NULL {of_the_find}",
                [game.deal, game.deck, alert.id, run, alert.event],
            )

    def waiting_alerts(self, run: Run) -> list[Alert]:
        sql = (
            "SELECT alert.id, event, deal, deck, finder, found_at FROM alert"
            " JOIN find ON find.id = alert.find WHERE alert.run = ? AND delivered_at IS NULL"
            " ORDER BY find.id"
        )
        return [
            Alert(game=replay_stored(row.pop("deal"), row.pop("deck")), **row)
            for row in self.rows(sql, run.run)
        ]

    def record(self, deck: str, without: Run | None = None) -> int:
        if lacks_a_list(deck):  # passing this database's best is then no record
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

    # The methods below implement `search.loops.build.CycleLedger`.

    def cycles_to_start_from(self, deck: str) -> list[tuple[str, str, bool]]:
        sql = (
            "SELECT min(cycle) AS id, position, finder,"
            " run IS NULL AND coalesce(source, '') NOT LIKE 'bmn%' AS is_published"
            " FROM cycles WHERE deck = ? GROUP BY shape, is_published ORDER BY id"
        )
        return [
            (
                row["position"],
                f"{row['id']} ({row['finder']})" if row["finder"] else row["id"],
                bool(row["is_published"]),
            )
            for row in self.rows(sql, deck)
        ]

    def pieces_to_start_from(self, deck: str) -> list[tuple[str, str]]:
        sql = (
            "SELECT piece || '/' || small_hand AS text, min(run) AS run FROM pieces"
            " WHERE deck = ? GROUP BY text ORDER BY cards DESC, text"
        )
        return [(row["text"], f"run {row['run']}") for row in self.rows(sql, deck)]

    def deals_reaching(self, cycles: Iterable[str]) -> list[int]:
        sql = "SELECT deals FROM cycle WHERE id = ?"
        return [row["deals"] or 0 for cycle in cycles for row in self.rows(sql, cycle)]


def _owner(run: Row) -> str:
    return quoted(run["finder"] or "unnamed") if run["received"] else "started here"
