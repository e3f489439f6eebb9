"""Shows a running search's progress and news on the terminal, and stops it on a signal."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from threading import Event
from typing import NoReturn

from tqdm import tqdm

from ..engine.errors import plural
from ..engine.game import Game
from ..engine.runs import Run
from ..engine.wording import length_of, outcome
from ..search.census import seconds_left
from ..search.loops.build import enumerated
from ..search.reporting import Watcher
from .output import duration, note, progress_bar, say_compiling
from .signals import on_stopping_signals

_CYCLES_TO_ANNOUNCE = 10


def banner(headline: str, game: Game) -> None:
    rule = "*" * 78
    note(f"{rule}\n***  {headline}\n***  {game.deal}\n***  {outcome(game)}\n{rule}")


class TerminalWatcher(Watcher):
    """A progress bar and announcements on stderr."""

    def __init__(self) -> None:
        self.stop = Event()
        self._bar: tqdm[NoReturn] | None = None
        self._games_and_seconds_before = (0, 0.0)
        self._games = self._cycles = 0
        self._has_begun = False

    @contextmanager
    def watching(self) -> Iterator[None]:
        with on_stopping_signals(self._on_signal):
            try:
                yield
            finally:
                if self._bar is not None:
                    self._bar.close()

    def _on_signal(self, *_: object) -> None:
        if not self._has_begun:  # there is nothing to save, and the compiler cannot be interrupted
            with suppress(OSError):
                os.write(2, b"Stopped before the search began.\n")
            os._exit(1)
        self.stop.set()

    def compiling(self) -> None:
        say_compiling()

    def news(self, text: str) -> None:
        note(text)

    def started(self, run: Run) -> None:
        self._has_begun = True
        self._games_and_seconds_before = run.games, run.seconds
        is_bounded = run.max_games or run.max_seconds
        layout = (
            "{percentage:3.0f}%|{bar}| {elapsed}<{remaining} {desc}"
            if is_bounded
            else "{elapsed} {desc}"
        )
        note(
            f"Run {run.run}: {run.settings.strategy} on the {run.settings.deck} deck, "
            f"seed {run.seed}, {plural(run.threads, 'thread')}, {run.kernel} kernel. "
            "Ctrl-C stops and saves."
        )
        self._bar = progress_bar(
            "games",
            1,
            initial=_share_done(run),
            bar_format=layout,
            smoothing=0,
            leave=True,
        )

    def status(self, run: Run) -> str:
        games, seconds = self._games_and_seconds_before
        rate = tqdm.format_sizeof((run.games - games) / (run.seconds - seconds))
        return f"{_abridged(run.games)} games, {rate} games/s, best {run.best_cards or 'none'}"

    def advanced(self, run: Run) -> None:
        assert self._bar is not None
        self._games = run.games
        self._bar.set_description_str(self.status(run), refresh=False)
        self._bar.update(_share_done(run) - self._bar.n)

    def new_best(self, game: Game) -> None:
        note(f"best {length_of(game)} in {_abridged(self._games)} games: {game.deal}")

    def new_record(self, game: Game, old_record: int) -> None:
        banner(f"NEW RECORD: {length_of(game)}, past {old_record}, on the {game.deck} deck", game)

    def new_cycle(self, game: Game) -> None:
        if not game.card_game.has_rare_cycles:
            return
        self._cycles += 1
        if self._cycles <= _CYCLES_TO_ANNOUNCE:
            banner(f"NEW CYCLE: {game.cycle}, on the {game.deck} deck", game)
        if self._cycles == _CYCLES_TO_ANNOUNCE:
            note("Further new cycles are stored and counted; `bmn cycles` lists them.")


class BuilderWatcher(TerminalWatcher):
    """A builder makes cycles by the thousand, so only those that a deal reaches are announced."""

    def status(self, run: Run) -> str:
        reached, others = (run.tally.get(name, 0) for name in ("reachable", "unreached"))
        complete = enumerated(run).get("J- 1")
        length = f" (all to {complete} cards)" if complete else ""
        return f"{len(run.pieces)} pieces{length}, {reached + others} cycles, {reached} reachable"

    def new_cycle(self, game: Game) -> None:
        if game.even:
            super().new_cycle(game)


class CensusWatcher(TerminalWatcher):
    """Says first how long it will take. On a small deck, cycles and records are no news."""

    def started(self, run: Run) -> None:
        if not run.is_finished:
            basis = " on CPUs like this one" * run.backend.endswith("cluster")
            deals = (run.max_games or 0) - run.games
            left = seconds_left(run)
            wait = f"about {duration(left)}{basis}" if left >= 1 else "a moment"
            note(f"{deals:,} deal{'s' * (deals != 1)} to play: {wait}.")
        super().started(run)

    def new_best(self, game: Game) -> None:
        pass

    def new_record(self, game: Game, old_record: int) -> None:
        pass

    def new_cycle(self, game: Game) -> None:
        pass


def _abridged(count: int) -> str:
    return tqdm.format_sizeof(count) if count >= 1000 else str(count)


def _share_done(run: Run) -> float:
    shares = (
        run.games / (run.max_games or float("inf")),
        run.seconds / (run.max_seconds or float("inf")),
    )
    return min(max(shares), 1.0)
