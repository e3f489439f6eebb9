"""The hunt loop: workers play a run's batches, and this one writer commits each in order.

A batch goes into the database in one transaction with the run's count of games. So that count says
exactly which batches are in, and a run can go on from it after any kind of stop.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from threading import Event
from typing import TypeVar

from ..engine.card_games import replay_stored
from ..engine.errors import (
    CancelledError,
    LostClusterError,
    LostDatabaseError,
    WorkError,
)
from ..engine.kernels.jit import timing_compilation
from ..engine.runs import Find, Ledger, Progress, Run, Stored, now
from .backends.workers import Workers
from .odds import odds_of_passing
from .reporting import Summary, UnsavedFindsError, Watcher, with_way_to_resume
from .resolved import Search
from .strategy import MAX_GAMES, Batch, Harvest

STANDINGS = 100  # without `min_cards`, a find is stored if it is among the run's best so far
_GRACE_SECONDS = 1.0
_REMEMBERED = 1000

Result = TypeVar("Result")


class HuntLoop:
    """Plays a run on from where it stands, until it is finished or stopped."""

    def __init__(
        self,
        ledger: Ledger,
        search: Search,
        run: Run,
        workers: Workers,
        watcher: Watcher,
        stop: Event,
        finder: str | None,
    ) -> None:
        self.ledger, self.run, self.watcher, self.stop = ledger, run, watcher, stop
        self.search, self.workers, self.finder = search, workers, finder
        self.old_record = self.record = ledger.record(run.settings.deck)
        self.added = self.new_cycles = 0
        self.cycles: set[str] = set()
        self.games_before = run.games
        self.cancelled = Event()
        self.origin = 0.0
        self.uncommitted: list[tuple[Batch, Harvest]] = []
        self.remembered: list[Progress] = []  # the best finds, in case the database is overwritten

    def play(self) -> Summary:
        self.watcher.started(self.run)
        self.origin = time.perf_counter() - self.run.seconds
        try:
            self._with_rescue(self.ledger.keep_safe, True)
            with suppress(CancelledError):
                pool = self.workers.pool
                for batch, result in pool.results(self._batches(), self._must_stop, self._is_late):
                    self._take(batch, result)
        except LostClusterError as error:
            raise WorkError(with_way_to_resume(error, self.run)) from error
        finally:
            self.cancelled.set()
        self._with_rescue(self._use_up_the_time)
        self._secure(self.remembered)
        return self._summary()

    def _with_rescue(self, use_ledger: Callable[..., Result], *arguments: object) -> Result:
        """Whatever way the ledger fails, the finds that it has not got are written elsewhere."""
        try:
            return use_ledger(*arguments)
        except WorkError as error:
            in_hand, unsaved, run = self.uncommitted + self.workers.pool.in_hand(), [], self.run
            for batch, result in in_hand:
                unsaved.append(self._progress(run, batch, result))
                run = unsaved[-1].after
            is_lost, file = isinstance(error, LostDatabaseError), None
            if is_lost or any(progress.finds for progress in unsaved):
                file = self.ledger.rescue(self.run, unsaved + self.remembered * is_lost, is_lost)
            finds = [find for _, result in in_hand for find in result.finds]
            raise UnsavedFindsError(error, self.run, finds, file) from error

    def _secure(self, batches: list[Progress]) -> None:
        """Sees to it that these finds are on disk, in a file that is whole by itself."""
        if not self._with_rescue(self.ledger.keep_safe, True):
            file = self.ledger.rescue(self.run, batches, False) if batches else None
            self.watcher.news(
                "Another program is reading the database, so the latest finds are in its -wal file"
                + (f", and the best also in {file}." if file else ".")
            )

    def _batches(self) -> Iterator[Batch]:
        """A last batch that was cut short is played again in full if the run is extended."""
        run = self.run
        size, total = self.search.batch_games, run.max_games or MAX_GAMES
        if not run.is_finished:
            for done in range(run.games // size * size, total, size):
                batch = self.search.batch_at(
                    run.seed, run.settings.first_batch + done // size, total - done
                )
                yield replace(batch, cancelled=self.cancelled, backend=self.workers.backend)

    def _seconds(self) -> float:
        return time.perf_counter() - self.origin

    def _leave_out(self, seconds: float) -> None:
        self.origin += seconds

    def _is_late(self, by: float = 0) -> bool:
        """Never before the first batch is in, so that the shortest hunt has a result."""
        limit = self.run.max_seconds or math.inf
        return self.run.games > self.games_before and self._seconds() >= limit + by

    def _must_stop(self) -> bool:
        """Batches that are under way when time is up get a moment to come in.

        It is asked many times a second, also while no batch comes, so it tends the ledger too.
        """
        self._with_rescue(self.ledger.keep_safe)
        return self.stop.is_set() or self._is_late(by=_GRACE_SECONDS)

    def _use_up_the_time(self) -> None:
        """Marks a timed run as finished, where its last batches came too late to do so."""
        if self._is_late() and self.run.seconds < (self.run.max_seconds or 0):
            after = replace(self.run, seconds=self._seconds())
            self.ledger.commit(Progress(self.run, after, 0, 0, (), self.finder), self.stop)
            self.run = after

    def _progress(self, before: Run, batch: Batch, result: Harvest) -> Progress:
        finds, standings = _admitted(result.finds, before)
        after = replace(
            before,
            games=batch.games_of_run,
            seconds=self._seconds(),
            updated_at=now(),
            standings=standings,
            tally=dict(Counter(before.tally) + Counter(result.tally)),
            pieces=tuple(dict.fromkeys([*before.pieces, *result.pieces])),
        )
        longest = max(finds, key=lambda find: find.cards or 0, default=None)
        if longest and (longest.cards or 0) > (before.best_cards or 0):
            after = replace(after, best=longest.deal, best_cards=longest.cards)
        return Progress(before, after, batch.index, batch.games, finds, self.finder)

    def _take(self, batch: Batch, result: Harvest) -> None:
        self.uncommitted, progress = [(batch, result)], self._progress(self.run, batch, result)
        with timing_compilation(self._leave_out):  # storing a cycle takes a kernel of its own
            stored = self._with_rescue(self.ledger.commit, progress, self.stop)
        self.uncommitted, self.run = [], progress.after
        self._remember(progress)
        is_record = 0 < self.record < (self.run.best_cards or 0)
        if is_record or any(
            one.is_new_cycle and one.game.card_game.has_rare_cycles for one in stored
        ):
            self._secure([progress])
        self.watcher.advanced(self.run)
        for find in stored:
            self._announce(find, is_best=find.game.deal == self.run.best != progress.before.best)

    def _remember(self, progress: Progress) -> None:
        """Each as a batch of one find. Endless games come first, then the longest."""
        self.remembered += [progress._replace(finds=[find]) for find in progress.finds]
        if len(self.remembered) > 2 * _REMEMBERED:
            self.remembered.sort(key=lambda one: -(one.finds[0].cards or math.inf))
            del self.remembered[_REMEMBERED:]

    def _announce(self, find: Stored, is_best: bool) -> None:
        self.added += find.is_new
        self.cycles.update(filter(None, [find.game.cycle]))
        if is_best:
            self.watcher.new_best(find.game)
            if 0 < self.record < (find.game.length or 0):
                self.watcher.new_record(find.game, self.record)
                self.record = find.game.length or 0
        if find.is_new_cycle:
            self.new_cycles += 1
            self.watcher.new_cycle(find.game)

    def _summary(self) -> Summary:
        run = self.run
        best = replay_stored(run.best, run.settings.deck) if run.best else None
        odds = odds_of_passing(self.old_record, self.search.strategy, run)
        return Summary(
            run=run.run,
            games=run.games,
            seconds=run.seconds,
            best=best,
            strategy=run.settings.strategy,
            deck=run.settings.deck,
            seed=run.seed,
            finished=run.is_finished,
            added=self.added,
            new_cycles=self.new_cycles,
            cycles=tuple(sorted(self.cycles)),
            rank=self.ledger.rank(best) if best else None,
            record=self.old_record or None,
            record_chance=odds.chance if odds else None,
            seconds_to_record=odds.seconds_to_expect_one if odds else None,
        )


def _admitted(finds: list[Find], run: Run) -> tuple[list[Find], dict[str, list[int]]]:
    """The finds to store, and the run's standings with them.

    A find must beat the standings, so n batches store about STANDINGS * ln(n / STANDINGS) finds.
    """
    admitted, standings = [], dict(run.standings)
    for find in finds:
        kind = "length" if find.cards else "period"
        if not find.merit or find.merit > _to_beat(
            run.standings.get(kind, []), run.settings.min_cards
        ):
            admitted.append(find)
            if find.merit:
                standings[kind] = sorted([*standings.get(kind, []), find.merit])[::-1][:STANDINGS]
    return admitted, standings


def _to_beat(standings: list[int], min_cards: int | None) -> int:
    if min_cards is not None:
        return min(min_cards - 1, max(standings, default=0))
    return standings[-1] if len(standings) == STANDINGS else 0
