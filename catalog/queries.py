"""Reading the record book."""

from __future__ import annotations

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any, Literal, NamedTuple

from ..engine.cards import Deck
from ..engine.errors import BadInputError, WorkError, quoted, whole_number
from ..engine.game import Game, replay
from ..engine.notation import Written, read_deal
from ..engine.records import Run, Step
from .database import Catalog
from .rows import StoredCycle, StoredGame, credit_of, run_of

_FINDS = (
    "SELECT find.*, position AS cycle_position, swaps_seats"
    " FROM find LEFT JOIN cycle ON cycle.id = find.cycle"
)


def _limit(limit: int) -> int | None:
    return whole_number("limit", limit, 0) or None


def top(
    catalog: Catalog,
    deck: Deck | str = "standard",
    *,
    by: Literal["cards", "tricks"] = "cards",
    limit: int = 20,
    min_cards: int = 0,
    ours: bool = False,
    all_deals: bool = False,
) -> Iterator[StoredGame]:
    """The record list: the best deal of each family, longest first. A limit of 0 is none."""
    if by not in ("cards", "tricks"):
        raise BadInputError(f"the list goes by cards or tricks, not {quoted(by)}")
    conditions = f"even AND deck = ? AND {by} IS NOT NULL" + " AND run IS NOT NULL" * ours
    if whole_number("min_cards", min_cards, 0):
        conditions += f" AND cards >= {int(min_cards)}"
    sql = f"SELECT id, family FROM find WHERE {conditions} ORDER BY {by} DESC, family, run"
    return islice(
        _listed(catalog, catalog.rows(sql, Deck.parse(deck).name), all_deals), _limit(limit)
    )


def _listed(
    catalog: Catalog, rows: Iterator[dict[str, Any]], all_deals: bool
) -> Iterator[StoredGame]:
    families: set[str] = set()
    for row in rows:
        if row["family"] not in families:
            yield from map(StoredGame.of, catalog.rows(f"{_FINDS} WHERE find.id = ?", row["id"]))
        if not all_deals:
            families.add(row["family"])


def history(catalog: Catalog, deck: Deck | str = "standard") -> list[StoredGame]:
    """Each deal that was the longest known when it was found, oldest first."""
    sql = f"{_FINDS} WHERE deal IN (SELECT deal FROM records WHERE deck = ?) ORDER BY cards"
    return list(map(StoredGame.of, catalog.rows(sql, Deck.parse(deck).name)))


def cycles(
    catalog: Catalog, deck: Deck | str = "standard", *, limit: int = 20, reachable: bool = False
) -> Iterator[StoredCycle]:
    """The catalogue, longest period first. `reachable` keeps those that an even deal reaches."""
    conditions = "deck = ?" + " AND deals IS NOT 0" * reachable
    sql = f"SELECT * FROM cycles WHERE {conditions} ORDER BY period_cards DESC, cycle LIMIT ?"
    return map(StoredCycle.of, catalog.rows(sql, Deck.parse(deck).name, _limit(limit) or -1))


def runs(catalog: Catalog, *, limit: int = 0) -> Iterator[dict[str, Any]]:
    """The rows of the view `runs`, oldest first; with a limit, the latest ones."""
    sql = "SELECT * FROM (SELECT * FROM runs ORDER BY run DESC LIMIT ?) ORDER BY run"
    return catalog.rows(sql, _limit(limit) or -1)


@dataclass(frozen=True)
class Provenance:
    """One find and all that is known of it. For a family or cycle, its best or first find."""

    find: StoredGame
    lineage: tuple[Step, ...]
    run: Run | None
    cycle: StoredCycle | None
    relatives: int  # stored finds of the same family or cycle, this one included
    family_best: StoredGame | None
    reproduce: str

    def as_dict(self) -> dict[str, Any]:
        run, cycle = self.run, self.cycle
        of_cycle = ("position", "deals", "example", "shape")
        return {
            **self.find.as_dict(),
            **{name: getattr(cycle, name, None) for name in of_cycle},
            "strategy": run and run.settings.strategy,
            "strategy_version": run and run.settings.version,
            "seed": run and run.seed,
            "parents": [step._asdict() for step in reversed(self.lineage)],
            "relatives": self.relatives,
            "family_best": self.family_best and self.family_best.deal,
            "reproduce": self.reproduce,
        }


def is_id(text: str) -> bool:
    """Whether text is meant as the id of a family or cycle, even if it is mistyped."""
    return bool(re.fullmatch(r"f-\w*|c-\w{8,}", text.strip().lower()))


def _representative(catalog: Catalog, name: str | None) -> dict[str, Any] | None:
    column = "family" if str(name).startswith("f") else "find.cycle"
    return catalog.row(
        f"{_FINDS} WHERE {column} = ? ORDER BY even DESC, cards DESC, find.id LIMIT 1", name
    )


def _row_named(catalog: Catalog, target: str | Written) -> dict[str, Any]:
    if isinstance(target, str) and is_id(target):
        if row := _representative(catalog, name := target.strip().lower()):
            return row
        raise BadInputError(f"{catalog.path} has no family or cycle {quoted(name)}")
    written = read_deal(target) if isinstance(target, str) else target
    deal = written.position.led_by(written.first)
    if row := catalog.row(f"{_FINDS} WHERE deal = ?", str(deal)):
        return row
    game = replay(deal)
    message = f"that deal is not in {catalog.path}"
    if _representative(catalog, name := game.family or game.cycle or ""):
        raise WorkError(f"{message}, but others with the same ending are: try `bmn show {name}`")
    raise WorkError(f"{message}: `bmn play` replays it and `bmn import` adds it")


def show(catalog: Catalog, target: str | Written) -> Provenance:
    """Looks up a deal, or the id of a family or cycle."""
    row = _row_named(catalog, target)
    find, credit = StoredGame.of(row), credit_of(row)
    run_row = catalog.row("SELECT * FROM run WHERE id = ?", find.run)
    run = run_of(run_row) if run_row else None
    best = _representative(catalog, find.family) if find.family else None
    sql = "SELECT count(*) AS n FROM find WHERE family = ? OR cycle = ?"
    return Provenance(
        find=find,
        lineage=credit.lineage,
        run=run,
        cycle=cycle_of(catalog, find),
        relatives=sum(count["n"] for count in catalog.rows(sql, find.family, find.cycle)),
        family_best=StoredGame.of(best) if best else None,
        reproduce=_command(run, credit.batch, credit.batch_games)
        if run
        else f"bmn play {find.deal}",
    )


def cycle_of(catalog: Catalog, game: Game) -> StoredCycle | None:
    """The catalogued cycle that a game runs into, if there is one."""
    row = catalog.row("SELECT * FROM cycles WHERE cycle = ?", game.cycle)
    return StoredCycle.of(row) if row else None


def _command(run: Run, batch: int | None, games: int | None) -> str:
    """Plays the one batch that gave a find. A start that is too long to type stays in the run."""
    if run.settings.strategy == "loops-from-known":
        return "bmn verify --provenance"
    options = {
        "--strategy": run.settings.strategy,
        "--strategy-version": run.settings.version,
        "--deck": run.settings.deck,
        "--min-cards": run.settings.min_cards,
        "--from": run.settings.start,
        "--seed": run.seed,
        "--first-batch": batch,
        "--games": games,
    }
    given = (str(word) for option in options.items() if option[1] is not None for word in option)
    return shlex.join(["bmn", "hunt", *given])


class CycleCounts(NamedTuple):
    """Cycles that differ only in where queens, kings and aces stand count as one shape."""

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
        Deck.parse(deck).name,
    )
    return CycleCounts(**row)
