"""Looks up one find, family, cycle or shape, with all that is known of it."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import Any

from ..engine.card_games import WAR, card_game, deck_name
from ..engine.game import Game, replay
from ..engine.war import notation as war_notation
from ..tracking.lineage import island_of
from ..tracking.runs import Run, Step
from ..wording.errors import BadInputError, WorkError
from ..wording.quoting import quoted
from ..wording.shell import command_line
from .ids import is_id
from .single_games import AnyDeal, written_deal
from .store.database import Catalog
from .store.queries import FINDS, cycle_of, representative
from .store.rows import credit_of, run_of
from .store.stored import StoredCycle, StoredGame


class NotStoredError(WorkError):
    """Raised when a deal is valid, but the database does not hold it."""


@dataclass(frozen=True)
class Provenance:
    """A stored find with its origin and relatives, as `show` returns it. If a family was looked up,
    `find` is its longest find, and for a cycle it is the first that was found."""

    find: StoredGame
    lineage: tuple[Step, ...]
    run: Run | None
    cycle: StoredCycle | None
    relatives: int  # stored finds of the same family or cycle, this one included
    family_best: StoredGame | None
    reproduce: str

    @property
    def root(self) -> str | None:
        """Returns the earliest recorded ancestor of this find. Without ancestors, it returns the
        find's own deal if a run found it, or else None."""
        return self.lineage[0].parent if self.lineage else self.find.deal if self.run else None

    @property
    def island(self) -> int | None:
        """Returns the number of the island that bred the find's parent, or None if none did."""
        return island_of(self.lineage)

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
            "root": self.root,
            "island": self.island,
            "relatives": self.relatives,
            "family_best": self.family_best and self.family_best.deal,
            "reproduce": self.reproduce,
        }


def _war_row(catalog: Catalog, text: str, deck: str | None) -> dict[str, Any] | None:
    """Returns the stored game of War that the text names, or None if there is none."""
    try:
        deal = war_notation.read_deal(text)
    except BadInputError:
        return None
    ranks = war_notation.dealt(deal.left + deal.right, deal.pack, len(deal.left))
    sql = f"{FINDS} WHERE deal = ? AND find.deck LIKE ?"
    rows = list(catalog.rows(sql, str(ranks), deck_name(deck) if deck else "war:%"))
    if len(rows) > 1:
        decks = ", ".join(row["deck"] for row in rows)
        raise BadInputError(f"that deal is stored for {decks}: choose with --deck")
    return rows[0] if rows else None


def _row_named(catalog: Catalog, target: AnyDeal, notation: dict[str, Any]) -> dict[str, Any]:
    if isinstance(target, StoredCycle):
        target = target.cycle
    if isinstance(target, Game) and target.is_war:
        notation = notation | {"deck": target.deck}
        target = target.deal
    if isinstance(target, str) and is_id(target):
        if row := representative(catalog, name := target.strip().lower()):
            return row
        kind = "shape" if name.startswith("s") else "family or cycle"
        raise BadInputError(f"{catalog.path} has no {kind} {quoted(name)}")
    if isinstance(target, str) and (row := _war_row(catalog, target, notation.get("deck"))):
        return row
    message = f"that deal is not in {catalog.path}"
    if card_game(notation.get("deck")) is WAR:
        raise NotStoredError(message)
    written = written_deal(target, catalog, **notation)
    deal = written.position.led_by(written.first)
    if row := catalog.row(f"{FINDS} WHERE deal = ?", str(deal)):
        return row
    game = replay(deal)
    if representative(catalog, name := game.family or game.cycle or ""):
        raise NotStoredError(
            f"{message}, but others with the same ending are: try `bmn show {name}`"
        )
    raise NotStoredError(f"{message}: `bmn play` replays it and `bmn import` adds it")


def show(catalog: Catalog, target: AnyDeal, **notation: Any) -> Provenance:
    """Returns what the database knows of a deal, a `Game`, or the id of a family, cycle or shape,
    and raises if it is not stored. `notation` says how the deal is written, with the options of
    `bmn.read_deal`."""
    row = _row_named(catalog, target, notation)
    find, credit = StoredGame.of(row), credit_of(row)
    run_row = catalog.row("SELECT * FROM run WHERE id = ?", find.run)
    run = run_of(run_row) if run_row else None
    best = representative(catalog, find.family) if find.family else None
    sql = "SELECT count(*) AS n FROM find WHERE family = ? OR cycle = ?"
    return Provenance(
        find=find,
        lineage=credit.lineage,
        run=run,
        cycle=cycle_of(catalog, find),
        relatives=sum(count["n"] for count in catalog.rows(sql, find.family, find.cycle)),
        family_best=StoredGame.of(best) if best else None,
        reproduce=_command(run, credit.batch, credit.batch_games, find.length)
        if run
        else card_game(find.deck).play_command(find),
    )


def _command(run: Run, batch: int | None, games: int | None, length: int | None) -> str:
    """Returns the `bmn hunt` command that finds a deal again, by playing the `games` games of its
    `batch`. The command raises an alert at the deal's `length`.

    If this release lacks the run's version of its strategy, or the run started from something other
    than one deal, it returns `bmn verify --provenance` instead.
    """
    if run.settings.is_retired or not re.fullmatch("[-JQKA/]*", run.settings.start or ""):
        return "bmn verify --provenance"
    options = {
        "--strategy": run.settings.strategy,
        "--deck": run.settings.deck,
        "--min-cards": run.settings.min_cards,
        "--survivor-cards": run.settings.survivor_cards,
        "--from": run.settings.start,
        "--seed": run.seed,
        "--first-batch": batch,
        "--games": games,
        "--alert-cards": length,
    }
    given = (str(word) for option in options.items() if option[1] is not None for word in option)
    return command_line("bmn", "hunt", *given)
