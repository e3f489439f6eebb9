"""Starts and resumes runs: resolves their settings, gets workers ready, and enters the loop."""

from __future__ import annotations

import math
import secrets
from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from difflib import get_close_matches
from threading import Event
from typing import Literal, NamedTuple, TypedDict, Unpack

from ...engine.errors import BadInputError, quoted, whole_number
from ...engine.game import chosen_seed
from ...engine.kernels.jit import on_compiling
from ...engine.runs import UID_BYTES, Keeper, Ledger, Run, checked_name, now
from ..backends.workers import Hardware, check
from ..devices.choice import BACKENDS, backend_or_default
from ..devices.machine import thread_count
from ..resolved import Asked, Search, resolve, resolve_again
from ..strategies import command_of
from ..strategy import MAX_GAMES, Strategy
from .crew import Crew
from .loop import HuntLoop
from .reporting import Summary, Watcher

_ALIKE = 0.75  # how alike two names are if one may be a slip for the other, from 0 to 1


class How(TypedDict, total=False):
    """The options of one stretch of a run, from start or resume to stop. They change no find."""

    seconds: float | None  # how much longer to go on
    threads: int | None
    backend: str | None  # by default BMN_BACKEND, or else "auto"
    duty: int | None  # the percentage of the time in which to work
    priority: Literal["low", "normal"] | None  # of its workers; low by default
    cluster: str | None  # the address of a Dask scheduler, whose workers then play
    finder: str | None  # by default the run's, unless it began elsewhere
    watcher: Watcher | None
    stop: Event | None


class _Stretch(NamedTuple):
    seconds: float | None
    hardware: Hardware
    finder: str | None
    watcher: Watcher
    stop: Event

    @staticmethod
    def of(how: How, usual_backend: str | None = None) -> _Stretch:
        if unknown := how.keys() - How.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        seconds, priority = how.get("seconds"), how.get("priority") or "low"
        backend = backend_or_default(how.get("backend") or usual_backend)
        if priority not in ("low", "normal"):
            raise BadInputError("the priority must be low or normal")
        if seconds is not None and not (
            isinstance(seconds, int | float) and 0 < seconds < math.inf
        ):
            raise BadInputError("the time must be a number of seconds above 0")
        duty = 100 if (given := how.get("duty")) is None else given
        hardware = Hardware(
            backend, how.get("cluster"), how.get("threads"), duty, priority == "low"
        )
        watcher, stop = how.get("watcher") or Watcher(), how.get("stop") or Event()
        return _Stretch(seconds, hardware, how.get("finder"), watcher, stop)


def hunt(
    ledger: Ledger,
    settings: Asked | None = None,
    *,
    seed: int | None = None,
    games: int | None = None,
    name: str | None = None,
    **how: Unpack[How],
) -> Summary:
    """Starts a run. It ends after `games` or `seconds`, or when `stop` is set.

    With a `name` that a run of this database has, it goes on with that run instead, to `games` in
    all or for `seconds` more. Settings and a seed that are given must then be the run's.
    """
    name = None if name is None else checked_name(name)
    stretch = _Stretch.of(how)
    how = how | {"stop": stretch.stop}
    with ledger.listening(name, stretch.stop):
        ledger.catch_up(lambda run: name is not None and run.name == name, stretch.watcher.news)
        if name and (stored := ledger.own_run_named(name)):
            search = resolve_again(stored, settings or {}, seed)
            endless = replace(stored, max_games=None, max_seconds=None)
            return _go_on(ledger, endless, search, games, how)
        seed, search = chosen_seed(seed), resolve(settings or {}, stretch.watcher.news)
        return _begin(ledger, search, seed, _checked_games(games, search), name, stretch)


def check_request(
    stored: Run | None, settings: Asked, seed: int | None, games: int | None, **how: Unpack[How]
) -> None:
    """Raises what `hunt` would for bad input, and starts nothing. `stored` is its name's run."""
    search = resolve_again(stored, settings, seed) if stored else resolve(settings)
    hardware = _Stretch.of(how).hardware
    chosen_seed(seed)
    _checked_games(games, search)
    if stored and games:
        _with_its_end(stored, search, games, None)
    thread_count(hardware.threads)
    check(hardware, search)


def _begin(
    ledger: Ledger,
    search: Search,
    seed: int,
    games: int | None,
    name: str | None,
    stretch: _Stretch,
) -> Summary:
    for received in ledger.runs_named(name)[:1] if name else ():
        stretch.watcher.news(
            f"Starting a new run, since run {received.run} of that name was started elsewhere. "
            f"If that one is yours, `bmn hunt --resume {received.run}` goes on with it."
        )
    names = {run.name.casefold(): run.name for run in ledger.own_runs() if run.name}
    for alike in get_close_matches((name or "").casefold(), names, 1, _ALIKE):
        stretch.watcher.news(
            f"Starting a new run named {quoted(name)}. If you meant to go on with "
            f"{quoted(names[alike])}, stop this one, and give that name."
        )
    with _crew_for(search, stretch) as crew:
        run = Run(
            run=0,
            uid=secrets.token_hex(UID_BYTES),
            settings=search.settings,
            seed=seed,
            started_at=now(),
            finder=stretch.finder,
            max_games=games,
            max_seconds=stretch.seconds,
            name=name,
            **crew.circumstances(),
        )
        run = ledger.start_run(run)
        with ledger.holding(run, stretch.watcher.news) as keeper:
            return _play(ledger, keeper, search, run, crew, stretch)


def resume(
    ledger: Ledger,
    run: int | None = None,
    *,
    games: int | None = None,
    settings: Asked | None = None,
    seed: int | None = None,
    command: str | None = None,
    **how: Unpack[How],
) -> Summary:
    """Goes on with a run to the end that was set for it, or to a new total of `games`.

    By default it takes the last run that began here, or the last of a `command` such as
    "bmn census". Only "bmn hunt" also takes the others' runs by number. Settings and a seed that
    are given must be the run's.
    """
    stretch = _Stretch.of(how)
    with ledger.listening(None if run is None else str(run), stretch.stop):
        ledger.catch_up(lambda _: True, stretch.watcher.news)
        stored = run_to_resume(ledger, run, command)
        search = resolve_again(stored, settings or {}, seed)
        return _go_on(ledger, stored, search, games, how | {"stop": stretch.stop})


def run_to_resume(ledger: Ledger, run: int | None, command: str | None) -> Run:
    stored = ledger.load_run(run, lambda its: command in (None, command_of(its)))
    if command not in (None, Strategy.command, its_command := command_of(stored.settings)):
        raise BadInputError(
            f"run {stored.run} is not one of `{command}`: `{its_command}` goes on with it"
        )
    return stored


def _go_on(ledger: Ledger, stored: Run, search: Search, games: int | None, how: How) -> Summary:
    last_backend = stored.backend.removesuffix(" cluster")
    stretch = _Stretch.of(
        how, last_backend if how.get("cluster") and last_backend in BACKENDS else None
    )
    run, tell = _with_its_end(stored, search, games, stretch.seconds), stretch.watcher.news
    if run.settings.version != search.settings.version and not run.is_finished:
        successor = _successor(ledger, stored, search, stretch.watcher)
        run = _with_its_end(successor, search, games, stretch.seconds)
    if run.is_finished and search.strategy.total_games(search.settings) is None:
        tell(f"Run {run.run} was finished already: add --time or --games to extend it.")
    if run.received:
        tell(_whose(run, stretch.finder))
    elif stretch.finder is None:
        stretch = stretch._replace(finder=run.finder)
    if not run.is_finished:  # its pace is not known until its first batch
        run = replace(run, updated_at=now(), recent_pause=None, paused=None)
    with (
        ledger.holding(run, tell) as keeper,
        _crew_for(search, stretch) as crew,
    ):
        return _play(ledger, keeper, search, replace(run, **crew.circumstances()), crew, stretch)


def _play(
    ledger: Ledger, keeper: Keeper, search: Search, run: Run, crew: Crew, stretch: _Stretch
) -> Summary:
    how = stretch.watcher, stretch.stop, stretch.finder
    return HuntLoop(ledger, keeper, search, run, crew, *how).play()


def _with_its_end(run: Run, search: Search, games: int | None, seconds: float | None) -> Run:
    """Returns the run with its new limits: `games` in all, or `seconds` more."""
    if games is None and (seconds is None or not run.is_finished):  # else time is the new limit
        games = run.max_games
    if run.settings.version == search.settings.version:  # batch sizes vary by version
        games = _checked_games(games, search)
    if games is not None and games < run.games:
        raise BadInputError(f"run {run.run} has played {run.games:,} games: --games is its total")
    if seconds is not None:
        seconds += run.seconds
    elif games is None:
        seconds = run.max_seconds
    return replace(run, max_games=games, max_seconds=seconds)


def _successor(ledger: Ledger, retired: Run, search: Search, watcher: Watcher) -> Run:
    """Returns the run that replaces one of a retired version. It is the same run every time."""
    kept = ("seed", "finder", "max_games", "max_seconds", "received")
    kept_until_it_is_played = ("bmn_version", "backend", "kernel", "cpu", "threads")
    new = Run(
        run=0,
        uid=retired.successors_uid,
        settings=search.settings,
        started_at=now(),
        updated_at=now(),
        **{name: getattr(retired, name) for name in (*kept, *kept_until_it_is_played)},
    )
    new = ledger.replace_run(retired, new)
    watcher.news(
        f"Run {retired.run} is of version {retired.settings.version} of "
        f"{retired.settings.strategy}, which cannot be played any more. Its finds stay, and it "
        f"goes on as run {new.run}, with the same name and options."
    )
    return new


def _whose(run: Run, finder: str | None) -> str:
    owner = f"by {run.finder}" if run.finder else "by somebody unnamed"
    credit = finder or "nobody, unless --finder names you"
    return (
        f"Run {run.run} was started elsewhere, {owner}. Whoever else goes on with it searches the "
        f"same ground. New finds here are credited to {credit}."
    )


def _checked_games(games: int | None, search: Search) -> int | None:
    """Checks `games`. A finite search rounds it up to whole batches, so as to count none twice."""
    strategy, size = search.strategy, search.batch_games
    games = None if games is None else whole_number("games", games, 1, MAX_GAMES)
    if (total := strategy.total_games(search.settings)) is None:
        return games
    if total <= 0:
        raise BadInputError(f"strategy {strategy.name} has nothing to play from that batch on")
    return min(total, -(-(games or total) // size) * size)


@contextmanager
def _crew_for(search: Search, stretch: _Stretch) -> Iterator[Crew]:
    with on_compiling(stretch.watcher.compiling):
        crew = Crew(stretch.hardware, search, stretch.watcher.news, stretch.stop)
    with closing(crew):
        stretch.watcher.ready()
        yield crew
