"""Writes a hunt's commits into the database. A commit is a run's progress with its new finds."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from ...engine.game import Game
from ...tracking.alerts import Alerting
from ...tracking.runs import Run
from ...tracking.storing import Stored
from . import alerts
from .journal import Commit
from .rows import run_row

if TYPE_CHECKING:
    from .database import Catalog


def store_commits(catalog: Catalog, commits: Sequence[Commit]) -> tuple[int, list[Stored]]:
    """Stores one run's commits, with the alerts that their finds raise. Returns the run's number
    and the stored finds. Call it inside the transaction that `catalog.writing()` opens."""
    saved = _save_run(catalog, commits[-1].run)
    number = saved.run
    stored = []
    for run, finds, alerting, _ in (commit for commit in commits if commit.finds):
        run, games = replace(run, run=number), [game for game, _ in finds]
        cycles, record = catalog.new_cycles(games), _record_to_pass(catalog, run, games, alerting)
        for game, credit in finds:
            credit = replace(credit, run=number, finder=_name_today(credit.finder, saved))
            find = catalog.store_find(game, credit, cycles).judged(
                run, alerting, record, credit.finder
            )
            if game.length and not find.is_new:
                _note_a_rediscovery(catalog, game, number)
            # A record's alert is kept even if alerts have nowhere to go, to be sent once they do.
            if find.alert and (alerting.has_receiver or find.alert.event == "record"):
                alerts.add(catalog, find.alert, number)
            stored.append(find)
    alerts.mark_delivered(catalog, [alert for commit in commits for alert in commit.delivered])
    return number, stored


def _save_run(catalog: Catalog, run: Run) -> Run:
    """Inserts or updates the run's row, and returns the run with its number in this database.

    The stored finder wins if `bmn credit` has changed it since the hunt began. If the row is
    missing, as after the file was replaced, the run keeps its number and name where those are free.
    """
    held = catalog.run_with_uid(run.uid)
    if held and held.finder and len(held.former_finders) >= len(run.former_finders):
        run = replace(run, finder=held.finder, former_finders=held.former_finders)
    row = run_row(run) | {"played_here": True, "received": run.received, "paused": run.paused}
    if (namesake := run.name and catalog.own_run_named(run.name)) and namesake.uid != run.uid:
        row["name"] = run.name if run.received else None
    if not held:
        number = catalog.insert("run", row | {"id": run.run}) or catalog.insert("run", row)
        return replace(run, run=number or 0)
    catalog.update("run", row, "id = ?", held.run)
    return replace(run, run=held.run)


def _record_to_pass(catalog: Catalog, run: Run, games: list[Game], alerting: Alerting) -> int:
    """Returns the length that one of `games` must pass to raise a record alert: the deck's record.

    If one of them passes it, but the deck had no record when the hunt began and has only this run's
    finds, it returns 0, which means no alert: the run would only be beating itself.
    """
    record = catalog.record(deck := run.settings.deck)
    may_fall = any((game.length or 0) > record for game in games)
    is_alone = may_fall and not (alerting.record_at_start or catalog.record(deck, run))
    return 0 if is_alone else record


def _note_a_rediscovery(catalog: Catalog, game: Game, run: int) -> None:
    """Records that a run has found a stored deal again, which then counts in its standings."""
    sql = (
        "INSERT OR IGNORE INTO rediscovery SELECT ?3, id FROM find"
        " WHERE deal = ?1 AND deck = ?2 AND run IS NOT ?3"
    )
    catalog.db.execute(sql, [game.deal, game.deck, run])


def _name_today(finder: str | None, run: Run) -> str | None:
    """Returns the name to credit a find to, which is usually `finder`, the name it was found under.

    It returns the run's present finder instead if `finder` is a name that has since been corrected,
    or if `finder` is missing and the run was started in this database.
    """
    is_outdated = finder in run.former_finders if finder else not run.received
    return run.finder if is_outdated else finder
