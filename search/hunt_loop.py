"""The hunt loop: workers play a run's batches, and this one writer commits each in order.

A batch goes into the database in one transaction with the run's count of games. So that count says
exactly which batches are in, and a run can go on from it after any kind of stop.
"""

from __future__ import annotations

import math
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from threading import Event
from typing import Any

from ..engine.card_games import replay_stored
from ..engine.errors import BadInputError, CancelledError, LostClusterError, WorkError
from ..engine.game import Game
from ..engine.kernels.jit import timing_compilation
from ..engine.runs import Find, Ledger, Progress, Run, Stored, now
from .backends.workers import Workers
from .odds import odds_of_passing
from .resolved import Search
from .strategy import MAX_GAMES, Batch, Harvest

STANDINGS = 100  # without `min_cards`, a find is stored if it is among the run's best so far
_GRACE_SECONDS = 1.0


class Watcher:
    """Told what happens during a hunt, on the calling thread. Override what you need."""

    def compiling(self) -> None:
        """The kernels are not in the cache yet."""

    def news(self, text: str) -> None:
        """Another strategy stands in, or a cluster's worker has joined, left or been refused."""

    def started(self, run: Run) -> None:
        """The clock starts."""

    def advanced(self, run: Run) -> None:
        """A batch is committed."""

    def new_best(self, game: Game) -> None:
        """The longest game of this run so far."""

    def new_record(self, game: Game, old_record: int) -> None:
        """Longer than any game of its deck that the database held."""

    def new_cycle(self, game: Game) -> None:
        """A game runs into a cycle that the database did not hold."""


@dataclass(frozen=True)
class Summary:
    """A run so far. `games` and `seconds` are its totals, and leave out compiling."""

    run: int
    games: int
    seconds: float
    best: Game | None
    strategy: str
    deck: str
    seed: int
    finished: bool
    added: int  # finds stored since it was started or last resumed
    new_cycles: int
    cycles: tuple[str, ...]  # that the finds since then run into, new or not
    rank: int | None  # of `best`, among the families in the database
    record: int | None  # when it was started or last resumed
    record_chance: float | None
    seconds_to_record: float | None

    def as_dict(self) -> dict[str, Any]:
        row = {name: value for name, value in vars(self).items() if name != "cycles"}
        return row | {"best": self.best and self.best.as_dict()}


def _resumable(cause: WorkError, run: Run) -> str:
    return f"{cause}. Run {run.run} can go on with --resume {run.run}"


class UnsavedFindsError(WorkError):
    """A batch could not be committed. `games` are the finds that were in hand, replayed."""

    def __init__(self, cause: WorkError, run: Run, finds: list[Find]) -> None:
        super().__init__(_resumable(cause, run))
        self.games: list[Game] = []
        for find in finds:
            with suppress(BadInputError):  # the cause may be that a strategy gave no deal
                self.games.append(replay_stored(find.deal, run.settings.deck))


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
    ) -> None:
        self.ledger, self.run, self.watcher, self.stop = ledger, run, watcher, stop
        self.search, self.workers = search, workers
        self.old_record = self.record = ledger.record(run.settings.deck)
        self.added = self.new_cycles = 0
        self.cycles: set[str] = set()
        self.games_before = run.games
        self.cancelled = Event()
        self.origin = 0.0

    def play(self) -> Summary:
        self.watcher.started(self.run)
        self.origin, pool = time.perf_counter() - self.run.seconds, self.workers.pool
        try:
            for batch, result in pool.results(self._batches(), self._must_stop, self._is_late):
                try:
                    self._commit(batch, result)
                except WorkError as error:
                    finds = [find for held in (result, *pool.in_hand()) for find in held.finds]
                    raise UnsavedFindsError(error, self.run, finds) from error
        except CancelledError:
            pass
        except LostClusterError as error:
            raise WorkError(_resumable(error, self.run)) from error
        finally:
            self.cancelled.set()
        self._use_up_the_time()
        return self._summary()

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
        """Batches that are under way when time is up get a moment to come in."""
        return self.stop.is_set() or self._is_late(by=_GRACE_SECONDS)

    def _use_up_the_time(self) -> None:
        """Marks a timed run as finished, where its last batches came too late to do so."""
        if self._is_late() and self.run.seconds < (self.run.max_seconds or 0):
            after = replace(self.run, seconds=self._seconds())
            self.ledger.commit(Progress(self.run, after, 0, 0, ()), self.stop)
            self.run = after

    def _commit(self, batch: Batch, result: Harvest) -> None:
        before = self.run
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
        progress = Progress(before, after, batch.index, batch.games, finds)
        with timing_compilation(self._leave_out):  # storing a cycle takes a kernel of its own
            stored = self.ledger.commit(progress, self.stop)
        self.run = after
        self.watcher.advanced(after)
        for find in stored:
            self._announce(find, is_best=find.game.deal == after.best != before.best)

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
