"""Reports a running search on stderr, and stops it on a signal.

A terminal gets a progress bar. Anything else gets a log, whose lines carry the time.
"""

import math
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event
from typing import NoReturn

from tqdm import tqdm

from ..engine.card_games import card_game, length_of, outcome
from ..engine.game import Game
from ..search.census.counting import seconds_left
from ..search.devices.choice import CPU
from ..search.devices.machine import lower_every_threads_priority
from ..search.hunt.reporting import Watcher
from ..search.loops.build import is_combined, ring_bits
from ..tracking.alerts import Alert
from ..tracking.runs import Run
from ..unattended.watcher import UnattendedWatcher
from ..wording.amounts import abridged, plural
from ..wording.times import duration, now
from .output import COMPILING, note, progress_bar
from .records import banner
from .signals import on_stopping_signals

_CYCLES_TO_ANNOUNCE = 10
_FIRST_LOG_SECONDS, _MOST_LOG_SECONDS = 30, 3600  # between lines of progress, doubling


class TerminalWatcher(Watcher):
    """Prints a search's events. `quiet` leaves out progress and the run's new longest games, but
    not records or alerts."""

    def __init__(self, quiet: bool = False, stop: Event | None = None) -> None:
        self.stop = stop or Event()
        self.run: Run | None = None
        self._quiet, self._is_log = quiet, not sys.stderr.isatty()
        self._bar: tqdm[NoReturn] | None = None
        self._seconds_before, self._next_log = 0.0, 0.0
        self._cycles, self._has_begun = 0, False
        self._priority: str | None = None

    @contextmanager
    def watching(self, priority: str | None) -> Iterator[None]:
        self._priority = priority
        with on_stopping_signals(self._on_signal):
            try:
                yield
            finally:
                self.close()

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()

    def _on_signal(self, *_: object) -> None:
        if not self._has_begun:  # there is nothing to save, and the compiler cannot be interrupted
            with suppress(OSError):
                os.write(2, b"Stopped before the search began.\n")
            os._exit(1)
        self.stop.set()

    def news(self, text: str) -> None:
        stamp = f"{now()} " if self._is_log else ""
        note("\n".join(stamp + line for line in text.split("\n")))

    def progress(self, text: str) -> None:
        if not self._quiet:
            self.news(text)

    def banner(self, headline: str, game: Game) -> None:
        self.news(banner(headline, game.deal, outcome(game)))

    def compiling(self) -> None:
        self.progress(COMPILING)

    def ready(self) -> None:
        self._has_begun = True

    def started(self, run: Run) -> None:
        feeds_cards = run.backend != CPU and not run.on_cluster
        if self._priority != "normal" and not feeds_cards:
            lower_every_threads_priority()
        self.run, self._seconds_before = run, run.seconds
        self._next_log = run.seconds + _FIRST_LOG_SECONDS
        name = (f" ({run.name})" if run.name else "") + (" goes on" if run.games else "")
        threads = f"{plural(run.threads, 'thread')}, " if run.threads else ""
        self.progress(
            f"Run {run.run}{name}: {run.settings.strategy} on the {run.settings.deck} deck, "
            f"seed {run.seed}, {threads}{run.kernel} kernel on {run.cpu}."
            + ("" if self._is_log else " Ctrl-C stops and saves.")
        )
        if not (self._quiet or self._is_log):
            is_bounded = run.max_games or run.max_seconds
            bar = "{percentage:3.0f}%|{bar}| {elapsed}<{remaining}" if is_bounded else "{elapsed}"
            options = {"bar_format": bar + " {desc}", "smoothing": 0, "leave": True}
            self._bar = progress_bar("games", 1, initial=self._share_done(run), **options)

    def paused(self, reason: str | None) -> None:
        way_out = " With --on-battery it goes on." if reason == "on battery" else ""
        self.news(f"Paused {reason}.{way_out}" if reason else "Going on.")

    def _share_done(self, run: Run) -> float:
        """Returns how much of the run is done, from 0 to 1: the share of its games, or the share of
        the time allowed since it was last started, whichever is greater."""
        stretch = (run.max_seconds or math.inf) - self._seconds_before
        of_time = (run.seconds - self._seconds_before) / stretch if stretch > 0 else 1.0
        return min(max(run.games / (run.max_games or math.inf), of_time), 1.0)

    def status(self, run: Run) -> str:
        games, rate = abridged(run.games), abridged(run.recent_rate or 0)
        return f"{games} games, {rate} games/s, best {run.best_cards or 'none'}"

    def advanced(self, run: Run) -> None:
        self.run = run
        if self._bar is not None:
            self._bar.set_description_str(self.status(run), refresh=False)
            self._bar.update(self._share_done(run) - self._bar.n)
        elif run.seconds >= self._next_log:
            spent = run.seconds - self._seconds_before
            self._next_log = run.seconds + min(spent, _MOST_LOG_SECONDS)
            self.progress(f"{duration(run.seconds)}: {self.status(run)}")

    def new_best(self, game: Game) -> None:
        games = abridged(self.run.games if self.run else 0)
        self.progress(f"best {length_of(game)} in {games} games\n     {game.deal}")

    def new_record(self, game: Game, old_record: int) -> None:
        headline = f"NEW RECORD: {length_of(game)}, past {old_record}, on the {game.deck} deck"
        self.banner(headline, game)

    def new_cycle(self, game: Game) -> None:
        if not card_game(game.deck).has_rare_cycles:
            return
        self._cycles += 1
        if self._cycles <= _CYCLES_TO_ANNOUNCE:
            self.banner(f"NEW CYCLE: {game.cycle}, on the {game.deck} deck", game)
        if self._cycles == _CYCLES_TO_ANNOUNCE:
            self.news("Further new cycles are stored and counted; `bmn cycles` lists them.")


class HuntWatcher(UnattendedWatcher, TerminalWatcher):
    def friends_record(self, alert: Alert) -> None:
        self.banner(f"NEW RECORD in your team, by {alert.finder or 'somebody unnamed'}", alert.game)

    def long_find(self, game: Game) -> None:
        self.news(f"ALERT: {length_of(game)}\n     {game.deal}")


class BuilderWatcher(TerminalWatcher):
    """Reports on `bmn loops`. It announces a new cycle only if a deal runs into it, since there are
    thousands of others."""

    def status(self, run: Run) -> str:
        if is_combined(run) and (bits := ring_bits(run)):
            return f"batch {run.games}; {rings_done(bits)}"
        return f"{len(run.pieces)} pieces, {run.tally.get('reachable', 0)} cycles reached"

    def new_cycle(self, game: Game) -> None:
        if game.even:
            super().new_cycle(game)


class CensusWatcher(TerminalWatcher):
    """Reports on a census, and first says how long it will take. It announces no cycles or records,
    as the deck is small."""

    def started(self, run: Run) -> None:
        if not run.is_finished:
            basis = " on CPUs like this one" if run.on_cluster else ""
            basis = basis if run.backend == CPU else " on the CPU alone, and less with the cards"
            deals = (run.max_games or 0) - run.games
            left = seconds_left(run)
            wait = f"about {duration(left)}{basis}" if left >= 1 else "a moment"
            its = f"{deals:,} {'deal' if deals == 1 else 'deals'} to play: {wait}."
            self.news(f"{run.settings.deck} has {its}" if self._quiet else its)
        super().started(run)

    def new_best(self, game: Game) -> None:
        pass

    def new_record(self, game: Game, old_record: int) -> None:
        pass

    def new_cycle(self, game: Game) -> None:
        pass


def rings_done(bits_by_passes: dict[str, int]) -> str:
    """Puts the progress of ring search into words, as in "one pass done to 20 bits".

    Ring search (see `search.loops.ring`) finds cycles by guessing cards, under a limit on guessing
    that is measured in bits. A key of `bits_by_passes` says how often a cycle passes through the
    hands, and its value is the highest limit under which the search for such cycles is complete.
    """
    names = {"1": "one pass", "2": "two passes"}
    return "; ".join(
        f"{names[passes]} done to {bits} bits" for passes, bits in bits_by_passes.items()
    )
