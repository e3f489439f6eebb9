"""`export`: gives the rows of a whole database, or of one run and its best finds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from ...engine.card_games import card_game
from ...tracking.runs import Run
from ...tracking.standings import STANDINGS
from ..run_state import state_of
from ..store.database import Catalog
from ..store.rows import exported, run_of
from ..store.run_lock import is_held
from ..store.stored import Row


def export(catalog: Catalog, run: int | str | None = None) -> Iterator[dict[str, Any]]:
    """Yields every find with its origin, and every run, as rows that `bmn import` reads.

    With a `run`, by number or name, it yields only that run, and the finds that support its count
    of games: the best deal of each of its best hundred families, and one deal of each of its
    cycles. If the run replaced an earlier run after an upgrade, the earlier run is exported too.
    """
    if run is None:
        runs = map(run_of, catalog.rows("SELECT * FROM run"))
        return exported(catalog.rows("SELECT * FROM find ORDER BY id"), runs)
    chosen = [catalog.find_run(run)]  # before its finds, so that none of its games lacks theirs
    same_seed = catalog.rows("SELECT * FROM run WHERE seed = ?", chosen[0].seed)
    predecessors = {one.successors_uid: one for one in map(run_of, same_seed)}
    while earlier := predecessors.get(chosen[-1].uid):
        chosen.append(earlier)
    finds = [find for one in chosen for find in _finds_of(catalog, one)]
    return exported(finds, (_as_it_stands(catalog, one) for one in chosen))


def file_name(run: Run) -> str:
    """Returns the name of a run's exported file. It depends only on the run's unique id, so a new
    export replaces that run's earlier one and nobody else's."""
    return f"run-{quote(run.uid, safe='')[:64]}.jsonl"


def without_blanks(rows: Iterable[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    return ({name: value for name, value in row.items() if value is not None} for row in rows)


def _as_it_stands(catalog: Catalog, run: Run) -> Run:
    """Returns the run as it is to be exported. Unless it is being played now, its `recent_rate` is
    set to None, which tells the receiver that the run has stopped."""
    is_at_work = state_of(run, is_held(catalog.path, run.run)).is_at_work
    return run if is_at_work else replace(run, recent_rate=None)


def _finds_of(catalog: Catalog, run: Run) -> Iterator[Row]:
    """Yields the finds to export with a run: the best of each of its hundred longest families, and
    then the first of each cycle. The longest come first, so that a file that is cut short still has
    them."""
    deck, families = run.settings.deck, set[str]()
    sql = "SELECT * FROM find WHERE deal = ? AND deck = ? AND run IS NOT ?"
    for best in catalog.rows(sql, run.best, deck, run.run):  # if another found it first
        yield best | dict.fromkeys(("run", "batch", "batch_games"))
    length = card_game(deck).length_column
    sql = f"SELECT * FROM find WHERE run = ? AND family NOT NULL ORDER BY +{length} DESC, id"
    for find in catalog.rows(sql, run.run):
        if find["family"] not in families and len(families) < STANDINGS:
            families.add(find["family"])
            yield find
    firsts = "SELECT min(id) FROM find WHERE run = ? AND cycle NOT NULL GROUP BY +cycle"
    yield from catalog.rows(f"SELECT * FROM find WHERE id IN ({firsts}) ORDER BY id", run.run)
