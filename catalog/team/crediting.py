"""`credit`: sets or corrects the name of the finder, the person to whom a find is credited."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from ...engine.game import Game
from ...tracking.runs import Run
from ...wording.errors import BadInputError
from ...wording.quoting import quoted
from ..lookup import show
from ..single_games import AnyDeal
from ..store.database import Catalog
from ..store.rows import Credit, credit_of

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


@dataclass(frozen=True)
class Credited:
    finder: str
    credited: int  # finds that have gained the name
    kept: int  # finds that have somebody else's name, and keep it
    run: int | None  # the last run that was named, whose later finds get the name too
    was: str | None = None  # the name that was corrected

    def as_dict(self) -> dict[str, Any]:
        return asdict(self)


def credit(
    catalog: Catalog,
    deal: AnyDeal | None = None,
    *,
    finder: str,
    run: int | str | None = None,
    was: str | None = None,
    **notation: Any,
) -> Credited:
    """Credits `finder` with one of these: a `deal` that has no finder yet, a `run` and its finds,
    or all the runs played here that are now credited to the name `was`."""
    if not (name := (credit_of({"finder": finder}).finder or "").strip()):
        raise BadInputError("the finder needs a name")
    if [deal, run, was].count(None) != 2:
        raise BadInputError("give just one of these: a deal, --run, or --was with the wrong name")
    if deal is not None:
        return _credit_find(catalog, deal, name, notation)
    if run is not None:
        return _credit_runs(catalog, [catalog.find_run(run)], name)
    if not (runs := [one for one in catalog.own_runs() if one.finder == was]):
        raise BadInputError(f"no run that was played here has the finder {quoted(was)}")
    return _credit_runs(catalog, runs, name)


def _credit_find(catalog: Catalog, deal: AnyDeal, name: str, notation: dict[str, Any]) -> Credited:
    found = show(catalog, deal, **notation)
    find = found.find
    if find.finder == name:
        return Credited(name, 0, 0, None)
    if find.finder:
        raise BadInputError(f"that find is credited to {quoted(find.finder)}, and keeps its finder")
    if found.run:
        _refuse_anothers(found.run)
    elif find.source:
        raise BadInputError(f"that find is not ours to name: it is from {quoted(find.source, 200)}")
    sql = "UPDATE find SET finder = ? WHERE deal = ? AND deck = ? AND finder IS NULL"
    with catalog.writing():
        count = catalog.db.execute(sql, [name, find.deal, find.deck]).rowcount
    return Credited(name, count, 0, None)


def _credit_runs(catalog: Catalog, runs: list[Run], name: str) -> Credited:
    credited, kept, named, was = 0, 0, None, None
    for run in runs:
        _refuse_anothers(run)
        if run.finder != name:
            named, was = run.run, run.finder
        credited += save_name(catalog, run, run if run.finder == name else run.renamed(name))
        sql = "SELECT count(*) AS n FROM find WHERE run = ? AND finder != ?"
        kept += sum(row["n"] for row in catalog.rows(sql, run.run, name))
    return Credited(name, credited, kept, named, was)


def save_name(catalog: Catalog, held: Run, named: Run) -> int:
    """Gives the stored run `held` the finder of `named`, its renamed copy. Its finds get that
    finder too if they have none, or a name that the run had before. Returns the number of those
    finds."""
    outdated = {held.finder, *named.former_finders} - {named.finder}
    row = {"finder": named.finder, "former_finders": json.dumps(named.former_finders)}
    sql = (
        "UPDATE find SET finder = ? WHERE run = ?"
        " AND (finder IS NULL OR finder IN (SELECT value FROM json_each(?)))"
    )
    with catalog.writing():
        catalog.update("run", row, "id = ?", held.run)
        return catalog.db.execute(sql, [named.finder, held.run, json.dumps([*outdated])]).rowcount


def fill_in_credit(catalog: Catalog, finds: Sequence[tuple[Game, Credit]]) -> int:
    """Fills in a missing finder, date or source on stored finds that have no run, from the credits
    in `finds`. An earlier or more exact date may also replace the stored one. A find that names
    another finder is left alone. Returns how many finds changed."""
    rows = [
        (credit.finder, credit.found_at, credit.source, game.deal, game.deck)
        for game, credit in finds
        if credit.finder or credit.found_at or credit.source
    ]
    if not rows:
        return 0
    with catalog.writing():
        return catalog.db.conn.executemany(_FILL_IN_CREDIT, rows).rowcount


def has_unnamed_finds(catalog: Catalog, run: int) -> bool:
    return bool(catalog.row("SELECT 1 FROM find WHERE run = ? AND finder IS NULL LIMIT 1", run))


def _refuse_anothers(run: Run) -> None:
    if run.received and not run.played_here:
        if run.finder:
            raise BadInputError(f"run {run.run} came from {quoted(run.finder)}, and is not ours")
        raise BadInputError(
            f"run {run.run} was played elsewhere. Credit it there and send it again, "
            "or import its file with --finder"
        )
