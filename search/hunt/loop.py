"""Runs the hunt loop: workers play a run's batches, and one thread commits them in order.

A batch is committed as a whole, with the run's count of games. So that count says exactly which
batches are stored, and a run can continue from it after any kind of stop. Workers play batches in
bundles, and a batch with nothing to store is committed together with a later one of its bundle.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from threading import Event
from typing import NamedTuple

from ...engine.card_games import replay_stored
from ...engine.kernels.jit import timing_compilation
from ...tracking.alerts import Alerting
from ...tracking.odds import odds_of_passing
from ...tracking.runs import Run
from ...tracking.standings import Standings
from ...tracking.storing import Progress, RunStore, RunWriter, Stored
from ...wording.errors import (
    BadInputError,
    CancelledError,
    LostWorkersError,
    StoppedError,
    WorkError,
)
from ...wording.times import now
from ..backends.meter import RECENT_SECONDS
from ..resolved import Search
from ..selection import Wanted, admitted
from ..strategy import MAX_GAMES, Batch, BatchResult, BatchResults, Bundle
from .outbox import Outbox
from .reporting import Summary, Watcher
from .workers import Workers

_GRACE_SECONDS = 1.0
_SECONDS_BETWEEN_LOOKS = 0.1  # while it is paused
_SECONDS_BEFORE_A_BEST_IS_NEWS = 3600
_NOTHING = BatchResult([], {}, {}, [], [])
_STOP_AT_ONCE = Event()
_STOP_AT_ONCE.set()


class _Pace(NamedTuple):
    """Measures a run's recent speed. Each of its figures decays exponentially over time.

    `games` and `seconds` are sums, and `longest_pause` is the longest wait for a result.
    """

    games: float = 0
    seconds: float = 0
    longest_pause: float = 0

    def after(self, games: int, seconds: float) -> _Pace:
        kept = math.exp(-seconds / RECENT_SECONDS)
        return _Pace(
            self.games * kept + games,
            self.seconds * kept + seconds,
            max(self.longest_pause * kept, seconds),
        )


def _steps(bundle: Bundle, results: BatchResults) -> list[tuple[Batch, BatchResult]]:
    """Lists the (batch, result) pairs to commit for a bundle: each batch that has a result, and the
    last batch in any case."""
    places = {index - bundle.first.index for index in results} | {len(bundle) - 1}
    batches = (bundle[place] for place in sorted(places))
    return [(batch, results.get(batch.index, _NOTHING)) for batch in batches]


class HuntLoop:
    """Plays a run on from where it stands, until it is finished or stopped."""

    def __init__(
        self,
        store: RunStore,
        writer: RunWriter,
        search: Search,
        run: Run,
        workers: Workers,
        watcher: Watcher,
        stop: Event,
        finder: str | None,
    ) -> None:
        self.store, self.run, self.watcher, self.stop = store, run, watcher, stop
        self.search, self.workers, self.finder = search, workers, finder
        self.standings = Standings(store.standings(run))  # as of the last commit
        self.writer, record = writer, store.record(run.settings.deck)
        sender = watcher.sender(run)
        self.alerting = Alerting(watcher.alert_cards, record, has_receiver=bool(sender))
        self.run = replace(run, has_receiver=bool(sender))
        self.outbox = Outbox(writer, sender, watcher.news)
        self.added = self.new_cycles = 0
        self.cycles: set[str] = set()
        self.hashes: set[int] = set()  # of the cycles that `bmn loops` met, stored or not
        self.games_before = run.games
        self.handed_out = 0  # games
        self.reason_to_pause: str | None = None
        self.personal_best = store.personal_best(run.settings.deck)
        self.origin = 0.0  # the clock's reading at which the run had used no time
        self.pace = _Pace()

    def play(self) -> Summary:
        self.watcher.started(self.run)
        try:
            self.outbox.send_stored(self.store.waiting_alerts(self.run))
            self._play_on()
        except BaseException:
            with suppress(WorkError):  # the first cause matters more
                self._finish(_STOP_AT_ONCE)
            raise
        self._finish(self.stop)
        return self._summary()

    def _play_on(self) -> None:
        self.origin = time.perf_counter() - self.run.seconds
        try:
            with suppress(CancelledError, StoppedError):
                self._take_all()
                while self.reason_to_pause and not self.stop.is_set():
                    self._rest()
                    self._take_all()
        except LostWorkersError as error:
            number = self.writer.number
            raise WorkError(f"{error}. Run {number} can go on with --resume {number}") from error
        if not self.reason_to_pause:
            self._use_up_the_time()

    def _take_all(self) -> None:
        """Plays and commits batches until the run ends or must pause. If the run had stopped
        partway through a batch, that batch is played again in full."""
        size, pool = self.search.batch_games, self.workers.pool
        self.handed_out = self.run.games // size * size
        for played in pool.play(self._next_bundle, self._must_stop, self._is_late):
            self._take(*played)

    def _rest(self) -> None:
        """Closes the workers, waits out a pause, and restarts them. None of this counts towards the
        run's time. Raises CancelledError if the hunt is stopped meanwhile."""
        began = time.perf_counter()
        self.workers.close()
        self._note_pause(self.reason_to_pause)
        while self.reason_to_pause and not self.stop.wait(_SECONDS_BETWEEN_LOOKS):
            self._tend()
        self._note_pause(None)
        if self.stop.is_set():
            raise CancelledError
        self.workers.assemble()
        self._leave_out(time.perf_counter() - began)

    def _note_pause(self, reason: str | None) -> None:
        self.run = replace(self.run, paused=reason, updated_at=now(), recent_pause=None)
        self.writer.commit(Progress(self.run, 0, 0, (), self.finder), self.stop)
        if not self.stop.is_set():
            self.watcher.paused(reason)

    def _finish(self, stop: Event) -> None:
        self.outbox.finish(self.stop)
        self.writer.finish(stop)

    def _wanted(self) -> Wanted:
        lengths = filter(None, (self.run.settings.min_cards, self.alerting.cards))
        return Wanted(self.standings.last + 1, min(lengths, default=None))

    def _next_bundle(self, batches: int) -> Bundle | None:
        """Returns a bundle of up to `batches` batches that have not been handed out yet, or None if
        the run has no more."""
        run, size, wanted = self.run, self.search.batch_games, self._wanted()
        left = (run.max_games or MAX_GAMES) - self.handed_out
        if left <= 0 or run.is_finished:
            return None
        most = self.search.strategy.most_games_at_once(run.settings, wanted.least)
        games = min(size * min(batches, most // size or 1), left)
        index = run.settings.first_batch + self.handed_out // size
        self.handed_out += games
        return self.search.bundle_at(run.seed, index, games, wanted)

    def _seconds(self) -> float:
        return time.perf_counter() - self.origin

    def _leave_out(self, seconds: float) -> None:
        self.origin += seconds

    def _is_late(self, by: float = 0) -> bool:
        """Tells whether the run's time limit passed at least `by` seconds ago. It is False until a
        batch has been committed since this start or resume, so that every hunt has a result."""
        limit = self.run.max_seconds or math.inf
        return self.run.games > self.games_before and self._seconds() >= limit + by

    def _must_stop(self) -> bool:
        """Tells whether to stop now. When time is up, batches under way get a moment to come in."""
        self._tend()
        return self.stop.is_set() or bool(self.reason_to_pause) or self._is_late(by=_GRACE_SECONDS)

    def _tend(self) -> None:
        """Marks delivered alerts, retries any postponed writes, and checks for a request to stop or
        pause. It is called many times a second, even while no batch arrives."""
        self.outbox.tend()
        with timing_compilation(self._leave_out):
            self.writer.tend()
        if self.writer.is_asked_to_stop():
            self.stop.set()
        asked = "on request" if self.writer.is_asked_to_pause() else None
        is_done = self.run.is_finished
        self.reason_to_pause = None if is_done else asked or self.watcher.reason_to_pause()

    def _use_up_the_time(self) -> None:
        """Marks a run whose time limit has passed as finished, by storing the time it has used,
        unless the last batch's commit did so already."""
        if self._is_late() and self.run.seconds < (self.run.max_seconds or 0):
            after = replace(self.run, seconds=self._seconds())
            self.writer.commit(Progress(after, 0, 0, (), self.finder), self.stop)
            self.run = after

    def _progress(
        self, before: Run, batch: Batch, result: BatchResult, standings: Standings
    ) -> Progress:
        """Returns what to commit for a batch: its finds to store, and the run's state after it. It
        enters those finds in `standings`."""
        periods = list(before.standings.get("period", []))
        finds = admitted(
            result.finds, standings, periods, self._wanted(), before.settings.min_cards
        )
        by_kind = {"length": standings.lengths, "period": periods}
        after = replace(
            before,
            games=batch.games_of_run,
            updated_at=now(),
            standings={kind: best for kind, best in by_kind.items() if best},
            tally=dict(self._tally_before(before) + Counter(result.tally)),
            maxima=dict(Counter(before.maxima) | Counter(result.maxima)),
            pieces=tuple(dict.fromkeys([*before.pieces, *result.pieces])),
        )
        longest = max(finds, key=lambda find: find.cards or 0, default=None)
        if longest and (longest.cards or 0) > (before.best_cards or 0):
            after = replace(after, best=longest.deal, best_cards=longest.cards)
        is_news = self.watcher.hears_of_bests and after.seconds >= _SECONDS_BEFORE_A_BEST_IS_NEWS
        alerting = self.alerting._replace(best=self.personal_best if is_news else None)
        return Progress(after, batch.index, batch.games, finds, self.finder, alerting)

    def _tally_before(self, run: Run) -> Counter[str]:
        """Returns the run's tally, to which the next batch's is added. If the run had stopped
        partway through that batch, the part's counts are taken out, so as not to count twice."""
        played = run.games % self.search.batch_games
        if not (played and run.tally):
            return Counter(run.tally)
        index = run.settings.first_batch + run.games // self.search.batch_games
        short = self.search.play(self.search.bundle_at(run.seed, index, played, Wanted()))
        return Counter(run.tally) - Counter(short.get(index, _NOTHING).tally)

    def _take(self, bundle: Bundle, results: BatchResults) -> None:
        steps, seconds = _steps(bundle, results), self._seconds()
        self.pace = pace = self.pace.after(bundle.games, seconds - self.run.seconds)
        rate = pace.games / pace.seconds if pace.seconds > 0 else None
        run = replace(self.run, seconds=seconds, recent_rate=rate, recent_pause=pace.longest_pause)
        run = replace(run, devices=self.workers.pool.rates())
        standings = self.standings.copy()
        for batch, result in steps:
            progress = self._progress(run, batch, result, standings)
            if progress.finds or batch is steps[-1][0]:
                self._commit(progress, standings)
            self.hashes.update(result.cycles)
            run = progress.after

    def _commit(self, progress: Progress, standings: Standings) -> None:
        # Storing a cycle may compile a kernel, which must not count as the run's time.
        with timing_compilation(self._leave_out):
            stored = self.writer.commit(progress, self.stop)
        best_before = self.run.best
        self.run, self.standings = progress.after, standings.copy()
        try:
            self.watcher.advanced(self.run)
        finally:
            for find in sorted(stored, key=lambda find: find.game.length or 0):
                self._announce(find, self.run.best == find.game.deal != best_before)

    def _announce(self, find: Stored, is_best: bool) -> None:
        self.added += find.is_new
        self.personal_best = max(self.personal_best, find.is_new * (find.game.length or 0))
        self.new_cycles += find.is_new_cycle
        self.cycles.update(filter(None, [find.game.cycle]))
        if is_best:
            self.watcher.new_best(find.game)
        if find.is_new_cycle:
            self.watcher.new_cycle(find.game)
        if find.alert:
            if find.alert.event == "record":
                self.watcher.new_record(find.game, find.record)
            if find.alert.event == "long":
                self.watcher.long_find(find.game)
            self.outbox.send(find.alert)

    def _summary(self) -> Summary:
        run = replace(self.run, run=self.writer.number)
        best = replay_stored(run.best, run.settings.deck) if run.best else None
        record, rank = self.alerting.record_at_start, None
        with suppress(WorkError, BadInputError):  # the writer has already reported the fault
            record = max(record, self.store.record(run.settings.deck, run))
            rank = self.store.rank(best) if best else None
        odds = odds_of_passing(record, run, self.search.strategy.gain)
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
            rank=rank,
            record=record or None,
            record_chance=odds.chance if odds else None,
            seconds_to_record=odds.seconds_to_expect_one if odds else None,
            name=run.name,
            cycles_met=len(self.hashes),
            alerts_waiting=self.outbox.waiting,
            devices=run.devices,
        )
