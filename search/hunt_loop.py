"""The hunt loop: workers play a run's batches, and this one writer commits each in order.

A batch goes into the database in one transaction with the run's count of games. So that count says
exactly which batches are in, and a run can go on from it after any kind of stop. Workers play
batches in bundles, and a batch with nothing to store goes in with a later one of its bundle.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from threading import Event
from typing import NamedTuple

from ..engine.card_games import replay_stored
from ..engine.errors import CancelledError, LostClusterError, WorkError
from ..engine.kernels.jit import timing_compilation
from ..engine.odds import odds_of_passing
from ..engine.runs import STANDINGS, Find, Ledger, Progress, Run, Stored, now
from .backends.workers import Workers
from .reporting import Occasion, Summary, Watcher, with_way_to_resume
from .resolved import Search
from .safekeeping import Safekeeper
from .strategy import MAX_GAMES, Batch, Bundle, Harvest

_GRACE_SECONDS = 1.0
_RECENT_SECONDS = 60


class _Pace(NamedTuple):
    """Sums over a run's batches, in which each counts for less as it grows older."""

    games: float = 0
    seconds: float = 0
    longest_pause: float = 0

    def after(self, games: int, seconds: float) -> _Pace:
        kept = math.exp(-seconds / _RECENT_SECONDS)
        return _Pace(
            self.games * kept + games,
            self.seconds * kept + seconds,
            max(self.longest_pause * kept, seconds),
        )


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
        self.marks: set[int] = set()  # of the cycles that a builder met, stored or not
        self.games_before = run.games
        self.cancelled = Event()
        self.origin = 0.0
        self.taken: list[tuple[Batch, Harvest]] = []  # the bundle that is being committed
        self.keeper = Safekeeper(ledger, self._in_hand, watcher.news)
        self.pace = _Pace()

    def play(self) -> Summary:
        self.watcher.started(self.run)
        self.origin = time.perf_counter() - self.run.seconds
        try:
            with self.keeper.rescuing():
                self.ledger.keep_safe(at_once=True)
            with suppress(CancelledError):
                pool = self.workers.pool
                for played in pool.results(self._bundles(), self._must_stop, self._is_late):
                    self._take(*played)
        except LostClusterError as error:
            raise WorkError(with_way_to_resume(error, self.run)) from error
        finally:
            self.cancelled.set()
        with self.keeper.rescuing():
            self._use_up_the_time()
        self.keeper.secure(self.run, self.keeper.remembered)
        return self._summary()

    def _in_hand(self) -> tuple[Run, list[Progress], list[Find]]:
        """The run as it is stored, its batches that are not, and all their finds."""
        waiting = (zip(*played, strict=True) for played in self.workers.pool.in_hand())
        uncommitted = (pair for pair in self.taken if pair[0].games_of_run > self.run.games)
        in_hand, unsaved, run = list(chain(uncommitted, *waiting)), [], self.run
        for batch, result in in_hand:
            unsaved.append(self._progress(run, batch, result, self._seconds()))
            run = unsaved[-1].after
        return self.run, unsaved, [find for _, result in in_hand for find in result.finds]

    def _bundles(self) -> Iterator[Bundle]:
        """A last batch that was cut short is played again in full if the run is extended."""
        run, size = self.run, self.search.batch_games
        total, bundled = run.max_games or MAX_GAMES, size * self.workers.batches_in_a_bundle
        if not run.is_finished:
            for done in range(run.games // size * size, total, bundled):
                yield self.search.bundle_at(
                    run.seed,
                    run.settings.first_batch + done // size,
                    min(bundled, total - done),
                    cancelled=self.cancelled,
                    backend=self.workers.backend,
                )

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
        with self.keeper.rescuing():
            self.ledger.keep_safe()
        return self.stop.is_set() or self._is_late(by=_GRACE_SECONDS)

    def _use_up_the_time(self) -> None:
        """Marks a timed run as finished, where its last batches came too late to do so."""
        if self._is_late() and self.run.seconds < (self.run.max_seconds or 0):
            after = replace(self.run, seconds=self._seconds())
            self.ledger.commit(Progress(self.run, after, 0, 0, (), self.finder), self.stop)
            self.run = after

    def _progress(self, before: Run, batch: Batch, result: Harvest, seconds: float) -> Progress:
        finds, standings = _admitted(result.finds, before, self.watcher.alert_cards)
        after = replace(
            before,
            games=batch.games_of_run,
            seconds=seconds,
            updated_at=now(),
            standings=standings,
            tally=dict(Counter(before.tally) + Counter(result.tally)),
            pieces=tuple(dict.fromkeys([*before.pieces, *result.pieces])),
        )
        longest = max(finds, key=lambda find: find.cards or 0, default=None)
        if longest and (longest.cards or 0) > (before.best_cards or 0):
            after = replace(after, best=longest.deal, best_cards=longest.cards)
        return Progress(before, after, batch.index, batch.games, finds, self.finder)

    def _take(self, bundle: Bundle, results: list[Harvest]) -> None:
        self.taken = list(zip(bundle, results, strict=True))
        games, seconds = sum(batch.games for batch in bundle), self._seconds()
        self.pace = pace = self.pace.after(games, seconds - self.run.seconds)
        rate = pace.games / pace.seconds if pace.seconds > 0 else None
        run = replace(self.run, recent_rate=rate, recent_pause=pace.longest_pause)
        for batch, result in self.taken:
            progress = self._progress(run, batch, result, seconds)._replace(before=self.run)
            if progress.finds or batch is bundle[-1]:
                self._commit(progress)
            self.marks.update(result.cycles)
            run = progress.after

    def _commit(self, progress: Progress) -> None:
        # Storing a cycle takes a kernel of its own.
        with timing_compilation(self._leave_out), self.keeper.rescuing():
            stored = self.ledger.commit(progress, self.stop)
        self.run = progress.after
        self.keeper.remember(progress)
        new_best = self.run.best if self.run.best != progress.before.best else None
        occasions = [self._occasion(find, find.game.deal == new_best) for find in stored]
        if "record" in occasions or "cycle" in occasions:
            self.keeper.secure(self.run, [progress])
        self.watcher.advanced(self.run)
        for find, occasion in zip(stored, occasions, strict=True):
            self._announce(find, find.game.deal == new_best, occasion)

    def _occasion(self, find: Stored, is_best: bool) -> Occasion | None:
        if is_best and 0 < self.record < (find.game.length or 0):
            return "record"
        if find.is_new_cycle and find.game.card_game.has_rare_cycles:
            return "cycle"
        is_long = _is_long(find.game.length, self.watcher.alert_cards)
        return "long" if is_long and find.is_new else None

    def _announce(self, find: Stored, is_best: bool, occasion: Occasion | None) -> None:
        self.added += find.is_new
        self.cycles.update(filter(None, [find.game.cycle]))
        if is_best:
            self.watcher.new_best(find.game)
        if occasion == "record":
            self.watcher.new_record(find.game, self.record)
            self.record = find.game.length or 0
        if find.is_new_cycle:
            self.new_cycles += 1
            self.watcher.new_cycle(find.game)
        if occasion:
            self.watcher.notable(find.game, occasion)

    def _summary(self) -> Summary:
        run = self.run
        best = replay_stored(run.best, run.settings.deck) if run.best else None
        odds = odds_of_passing(self.old_record, run, self.search.strategy.gain)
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
            name=run.name,
            cycles_met=len(self.marks),
        )


def _admitted(
    finds: list[Find], run: Run, alert_cards: int | None
) -> tuple[list[Find], dict[str, list[int]]]:
    """The finds to store, and the run's standings with them.

    A find must beat the standings, so n batches store about STANDINGS * ln(n / STANDINGS) finds.
    """
    admitted, standings = [], dict(run.standings)
    for find in finds:
        kind = "length" if find.cards else "period"
        to_beat = _to_beat(run.standings.get(kind, []), run.settings.min_cards)
        if not find.merit or find.merit > to_beat or _is_long(find.cards, alert_cards):
            admitted.append(find)
            if find.merit:
                standings[kind] = sorted([*standings.get(kind, []), find.merit])[::-1][:STANDINGS]
    return admitted, standings


def _is_long(length: int | None, alert_cards: int | None) -> bool:
    return length is not None and alert_cards is not None and length >= alert_cards


def _to_beat(standings: list[int], min_cards: int | None) -> int:
    if min_cards is not None:
        return min(min_cards - 1, max(standings, default=0))
    return standings[-1] if len(standings) == STANDINGS else 0
