"""Starts and resumes runs."""

from __future__ import annotations

import math
import secrets
from dataclasses import replace
from threading import Event
from typing import Any

from ..engine.errors import BadInputError, whole_number
from ..engine.game import chosen_seed
from ..engine.kernels.jit import on_compiling
from ..engine.records import Ledger, Run, Settings, now
from ..engine.version import VERSION
from .machine import cpu_name, thread_count
from .settings import MAX_GAMES, checked
from .strategy import strategy_for
from .stretch import Stretch, Summary, Watcher


def hunt(
    ledger: Ledger,
    settings: Settings | None = None,
    *,
    seed: int | None = None,
    games: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    finder: str | None = None,
    watcher: Watcher | None = None,
    stop: Event | None = None,
) -> Summary:
    """Starts a run. It ends after `games` or `seconds`, or when `stop` is set."""
    seed = chosen_seed(seed)
    settings, watcher = checked(settings or Settings()), watcher or Watcher()
    run = Run(
        run=0,
        uid=secrets.token_hex(12),
        settings=settings,
        seed=seed,
        started_at=now(),
        finder=finder,
        max_games=_checked_games(games, settings),
        max_seconds=_checked_seconds(seconds),
        **_circumstances(settings, threads),
    )
    _warm_up(run, watcher)
    return Stretch(ledger, ledger.start_run(run), watcher, stop or Event()).play()


def resume(
    ledger: Ledger,
    run: int | None = None,
    *,
    games: int | None = None,
    seconds: float | None = None,
    threads: int | None = None,
    watcher: Watcher | None = None,
    stop: Event | None = None,
) -> Summary:
    """Goes on with a run, by default the last one at work, to the end that was set for it.

    `games` is a new total for the run. `seconds` is how much longer to go on.
    """
    stored, watcher = ledger.load_run(run), watcher or Watcher()
    games = _checked_games(stored.max_games if games is None else games, checked(stored.settings))
    seconds = _checked_seconds(seconds)
    if games is not None and games < stored.games:
        raise BadInputError(
            f"run {stored.run} has played {stored.games:,} games: --games is its total"
        )
    if seconds is not None:
        seconds += stored.seconds
    elif games is None:
        seconds = stored.max_seconds
    here = _circumstances(stored.settings, threads)
    going_on = replace(stored, max_games=games, max_seconds=seconds, **here)
    _warm_up(going_on, watcher)
    return Stretch(ledger, going_on, watcher, stop or Event()).play()


def _checked_games(games: int | None, settings: Settings) -> int | None:
    """No more than the strategy has to play."""
    limits = [None if games is None else whole_number("games", games, 1, MAX_GAMES)]
    limits.append(strategy_for(settings).total_games(settings))
    return min((max(limit, 0) for limit in limits if limit is not None), default=None)


def _checked_seconds(seconds: float | None) -> float | None:
    if seconds is not None and not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise BadInputError("the time must be a number of seconds above 0")
    return seconds


def _circumstances(settings: Settings, threads: int | None) -> dict[str, Any]:
    return {
        "updated_at": now(),
        "bmn_version": VERSION,
        "backend": "cpu",
        "kernel": strategy_for(settings).kernel(settings),
        "cpu": cpu_name(),
        "threads": thread_count(threads),
    }


def _warm_up(run: Run, watcher: Watcher) -> None:
    with on_compiling(watcher.compiling):
        strategy_for(run.settings).warm_up(run.settings)
