"""Replays a database, or a part of it, on the reference rules."""

import json
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, TypeAlias

from ...engine.game import Game
from ...tracking.runs import Find, Retrace, Run
from ...wording.errors import BadInputError, RetiredError, WorkError
from ...wording.quoting import quoted
from ..ids import is_id
from ..lookup import show
from ..store.checks import check_cycle, check_find, check_run
from ..store.database import Catalog
from ..store.rows import Credit, credit_of
from ..store.stored import Row
from ..team.effort import Efforts

Rederive: TypeAlias = Callable[[Run, int, int, int | None], list[Find]]
Targets: TypeAlias = str | Game | Iterable[str | Game]
Report: TypeAlias = Callable[[str], None]

MAX_PROBLEMS_KEPT = 100


@dataclass
class Verdict:
    checked: int = 0
    failed: int = 0
    rederived: int = 0
    problems: tuple[str, ...] = ()  # the first hundred
    retired: int = 0  # finds not derived again, since their strategy's version has been dropped
    claims: tuple[str, ...] = ()  # runs' claims that are neither refuted nor borne out

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class _Selection:
    """Selects the rows of the given deals, ids and run, or all rows if none is given."""

    def __init__(self, catalog: Catalog, targets: Targets, run: int | str | None) -> None:
        self._catalog, names, deals = catalog, [], []
        for target in [targets] if isinstance(targets, str | Game) else targets:
            find = show(catalog, target).find
            if is_id(target):
                shape = catalog.rows(
                    "SELECT id FROM cycle WHERE shape = ?", str(target).strip().lower()
                )
                names += [row["id"] for row in shape] or [find.family or find.cycle]
            else:
                deals.append(f"{find.deck} {find.deal}")
        self.is_whole = not (names or deals) and run is None
        number = None if run is None else catalog.find_run(run).run
        listed = "IN (SELECT value FROM json_each(?))"
        ids = json.dumps(names)
        self._conditions: dict[str, tuple[str, list[object]]] = {
            "run": ("id = ?", [number]),
            "cycle": (f"id {listed}", [ids]),
            "find": (
                f"run = ? OR family {listed} OR cycle {listed} OR deck || ' ' || deal {listed}",
                [number, ids, ids, json.dumps(deals)],
            ),
        }

    def rows(self, table: str, columns: str = "*") -> Iterator[Row]:
        condition, parameters = ("true", []) if self.is_whole else self._conditions[table]
        return self._catalog.rows(f"SELECT {columns} FROM {table} WHERE {condition}", *parameters)


def row_count(catalog: Catalog, targets: Targets = (), run: int | str | None = None) -> int:
    """Counts the rows that `verify` will check."""
    selection = _Selection(catalog, targets, run)
    counts = (selection.rows(table, "count(*) AS n") for table in ("run", "cycle", "find"))
    return sum(row["n"] for count in counts for row in count)


def _check_structure(catalog: Catalog) -> None:
    """Runs SQLite's integrity check, since every row can be right while an index is damaged."""
    (finding,) = (catalog.row("PRAGMA integrity_check(1)") or {}).values()
    if finding != "ok":
        raise WorkError(f"the database {catalog.path} is damaged: {finding.splitlines()[-1]}")


def verify(
    catalog: Catalog,
    rederive: Rederive | None = None,
    *,
    retrace: Retrace | None = None,
    report: Report | None = None,
    advance: Callable[[], object] | None = None,
    targets: Targets = (),
    run: int | str | None = None,
) -> Verdict:
    """Checks every stored run, cycle and find by replay, and counts the rows checked and failed.

    With `rederive=bmn.rederive`, it also plays each find's batch again, to check that the run's
    seed gives the find. Adding `retrace=bmn.retrace` speeds that up, by first trying only the part
    of the batch that the find came from.

    `report` is called at once for each bad row, and `advance` after every row. `targets` (deals or
    ids) and `run` (a number or a name) limit the check to their rows.
    """
    selection = _Selection(catalog, targets, run)
    if selection.is_whole:
        _check_structure(catalog)
    verdict = Verdict()
    for name, check, row in _Checks(catalog, rederive, retrace, verdict).of(selection):
        verdict.checked += 1
        try:
            check(row)
        except BadInputError as error:
            verdict.failed += 1
            verdict.problems = (*verdict.problems, f"{name}: {error}")[:MAX_PROBLEMS_KEPT]
            if report:
                report(f"{name}: {error}")
        if advance:
            advance()
    numbers = [row["id"] for row in selection.rows("run", "id")]
    doubts = Efforts(catalog, numbers).doubts(numbers)
    verdict.claims = tuple(f"run {run} {doubt}" for run, doubt in doubts.items())
    return verdict


class _Checks:
    def __init__(
        self, catalog: Catalog, rederive: Rederive | None, retrace: Retrace | None, verdict: Verdict
    ) -> None:
        self.catalog, self.verdict = catalog, verdict
        self.rederive, self.retrace = rederive, retrace
        self._batch = lru_cache(maxsize=8)(self._play_batch)

    def of(self, selection: _Selection) -> Iterator[tuple[str, Callable[[Row], object], Row]]:
        for row in selection.rows("run"):
            yield f"run {row['id']}", check_run, row
        for row in selection.rows("cycle"):
            yield f"cycle {quoted(row['id'])}", check_cycle, row
        for row in selection.rows("find"):
            yield f"find {quoted(row['deal'], 300)}", self._find, row

    def _find(self, row: Row) -> None:
        game = check_find(row)
        credit = credit_of(row)
        for table, name in (("cycle", game.cycle), ("run", credit.run)):
            if name is not None and not self.catalog.row(
                f"SELECT 1 FROM {table} WHERE id = ?", name
            ):
                raise BadInputError(f"its {table} {name} is not in the database")
        if self.rederive and credit.run is not None:
            try:
                self._provenance(Find(game.deal, game.length, credit.lineage), credit, credit.run)
            except RetiredError:
                self.verdict.retired += 1
            else:
                self.verdict.rederived += 1

    def _provenance(self, find: Find, credit: Credit, number: int) -> None:
        run, batch, games = self.catalog.load_run(number), credit.batch, credit.batch_games
        if batch is None or not games:
            raise BadInputError("it names a run but no batch of it")
        if self.retrace and find in self.retrace(run, batch, games, find):
            return
        lineages = self._batch(number, batch, games, None)
        if find.deal not in lineages:  # it may have been stored for an alert
            lineages = self._batch(number, batch, games, find.cards)
        if find.deal not in lineages:
            raise BadInputError(f"batch {batch} of run {number} does not give it")
        if lineages[find.deal] != find.lineage:
            raise BadInputError(f"batch {batch} of run {number} gives it other parents")

    def _play_batch(self, run: int, batch: int, games: int, cards: int | None) -> dict[str, object]:
        stored = self.catalog.load_run(run)
        finds = self.rederive(stored, batch, games, cards) if self.rederive else []
        return {find.deal: find.lineage for find in finds}
