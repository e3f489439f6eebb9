"""Decides who found a deal or a family, when a run brings one that the database has already.

The answer should not depend on what arrived first, so the find with the earlier date wins. A sender
can fake a date, though. So a rare game, which two seeds would not both find by chance, moves only
to a run whose seed gives that game when it is played again. A run that was started or played here
never loses a deal.
"""

from __future__ import annotations

from collections import Counter
from functools import cache
from typing import NamedTuple

from ...engine.game import Game
from ...tracking.runs import Find, Retrace, Run
from ...wording.errors import BadInputError, WorkError
from ..records import published_record
from ..store.database import Catalog
from ..store.ranks import PROJECT, shipped_families
from ..store.rows import Credit, credit_of, find_row
from ..store.stored import Row
from .effort import SHORTEST_JUDGED


class _Claim(NamedTuple):
    run: Run
    find: Find
    credit: Credit


class Rivals:
    """Decides, during one import or merge, which run keeps each find that two runs claim.

    `retrace` plays part of a run again, to check that its seed gives a find. Without it, no run
    from another database passes that check. `taken` counts the finds that moved, by (new run, old
    run).
    """

    def __init__(self, catalog: Catalog, retrace: Retrace | None) -> None:
        self._catalog, self._retrace = catalog, retrace
        self._run = cache(catalog.find_run)
        self._copiers: set[int] = set()  # runs that failed a check, which is too slow to repeat
        self.taken: Counter[tuple[int, int]] = Counter()

    def decide(self, game: Game, credit: Credit, is_new: bool) -> None:
        """Decides who gets an imported find, whose run and date are in `credit`.

        If the deal was stored already (not `is_new`) and this run has the better claim, the deal
        moves to this run. If a long game of the standard deck is new or has moved, it also calls
        `_mark_repeats` for its family.
        """
        if not is_new:
            sql = "SELECT * FROM find WHERE deal = ? AND deck = ?"
            (held,) = self._catalog.rows(sql, game.deal, game.deck)
            if held["run"] == credit.run or not self._takes(game, credit, held):
                return
            with self._catalog.writing():
                row = find_row(game, credit) | {"is_repeat": False}
                self._catalog.update("find", row, "id = ?", held["id"])
            if held["run"] and credit.run:
                self.taken[credit.run, held["run"]] += 1
        if game.deck == "standard" and (game.cards or 0) >= SHORTEST_JUDGED:
            self._mark_repeats(game)

    def _claim(self, deal: str, length: int | None, credit: Credit) -> _Claim:
        return _Claim(self._run(credit.run or 0), Find(deal, length, credit.lineage), credit)

    def _takes(self, game: Game, credit: Credit, held: Row) -> bool:
        offered = self._claim(game.deal, game.length, credit)
        if held["run"] is None:
            return self._takes_from_an_import(game, offered, held)
        holder = self._claim(game.deal, game.length, credit_of(held))
        if holder.run.played_here or not holder.run.received:
            return False
        needs_proof = holder.run.which_games != offered.run.which_games and self._is_rare(game)
        return self._first_of([holder, offered], needs_proof) is offered

    def _takes_from_an_import(self, game: Game, offered: _Claim, held: Row) -> bool:
        """Tells whether the stored find `held`, which has no run, should go to the run that claims
        it in `offered`.

        Such a find may have been imported from an alert, left by a forgotten run, or shipped with
        bmn. It goes to the run if their finder and date agree (one is enough if it has no source),
        or if it is rare, does not ship with bmn, and comes from the run's seed. A deal that others
        have published never does.
        """
        sql = "SELECT 1 FROM publication WHERE deal = ? AND deck = ? AND finder IS NOT ?"
        if self._catalog.row(sql, game.deal, game.deck, PROJECT):
            return False
        has_its_finder = held["finder"] in (None, offered.credit.finder)
        has_its_date = held["found_at"] == offered.credit.found_at
        if (all if held["source"] else any)([has_its_finder, has_its_date]):
            return True
        is_shipped = game.family in shipped_families(game.deck)
        return not is_shipped and self._is_rare(game) and self._is_given_by_its_seed(offered)

    def _is_rare(self, game: Game) -> bool:
        if game.deck == "standard":
            return (game.cards or SHORTEST_JUDGED) >= SHORTEST_JUDGED
        return 0 < published_record(self._catalog, game.deck) < (game.length or 0)

    def _mark_repeats(self, game: Game) -> None:
        """Sets `is_repeat` on a family's finds, except on those of the seed and settings that found
        the family first. A repeat is no evidence of how many games its run has played."""
        sql = "SELECT * FROM find WHERE family = ? AND +run NOT NULL ORDER BY is_repeat, id"
        rows = list(self._catalog.rows(sql, game.family))
        if len({row["run"] for row in rows}) == 1 and not rows[0]["is_repeat"]:
            return
        claims = [self._claim(row["deal"], row["cards"], credit_of(row)) for row in rows]
        first = self._first_of(claims, needs_proof=len({one.run.which_games for one in claims}) > 1)
        with self._catalog.writing():
            for row, claim in zip(rows, claims, strict=True):
                is_repeat = claim.run.which_games != first.run.which_games
                self._catalog.update("find", {"is_repeat": is_repeat}, "id = ?", row["id"])

    def _first_of(self, claims: list[_Claim], needs_proof: bool) -> _Claim:
        """Returns the claim with the earliest date. With `needs_proof`, a claim counts only if its
        run's seed gives the find, and if no claim counts, `claims[0]` wins."""
        by_date = sorted(claims, key=lambda one: (one.credit.found_at or "9", one.run.seniority))
        proven = (one for one in by_date if not needs_proof or self._is_given_by_its_seed(one))
        return next(proven, claims[0])

    def _is_given_by_its_seed(self, claim: _Claim) -> bool:
        run, find, credit = claim
        if run.settings.start:  # any seed gives the family of the deal that a run starts from
            return False
        if not run.received:
            return True
        if run.run in self._copiers or not (self._retrace and credit.batch_games):
            return False
        try:
            if find in self._retrace(run, credit.batch or 0, credit.batch_games, find):
                return True
        except (BadInputError, WorkError):  # its strategy cannot be played here
            return False
        self._copiers.add(run.run)
        return False
