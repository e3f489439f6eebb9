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

from ...engine.game import chosen_seed
from ...engine.kernels.jit import on_compiling
from ...tracking.runs import UID_BYTES, Run, checked_name
from ...tracking.storing import RunStore, RunWriter
from ...wording.errors import BadInputError, whole_number
from ...wording.quoting import quoted
from ...wording.times import now
from ..backends.workers import Hardware, check
from ..devices.choice import BACKENDS, backend_or_default
from ..devices.machine import thread_count
from ..resolved import Asked, Search, resolve, resolve_again
from ..strategies import command_of
from ..strategy import MAX_GAMES, Strategy
from .loop import HuntLoop
from .reporting import Summary, Watcher
from .workers import Workers

_ALIKE = 0.75  # how alike two names are if one may be a slip for the other, from 0 to 1


class How(TypedDict, total=False):
    """The options of one stretch of a run, which lasts from a start or resume to the next stop.

    None of them changes which games the run finds.
    """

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
    store: RunStore,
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
    with store.listening(name, stretch.stop):
        store.catch_up(lambda run: name is not None and run.name == name, stretch.watcher.news)
        if name and (stored := store.own_run_named(name)):
            search = resolve_again(stored, settings or {}, seed)
            endless = replace(stored, max_games=None, max_seconds=None)
            return _go_on(store, endless, search, games, how)
        seed, search = chosen_seed(seed), resolve(settings or {}, stretch.watcher.news)
        return _begin(store, search, seed, _checked_games(games, search), name, stretch)


def check_request(
    stored: Run | None, settings: Asked, seed: int | None, games: int | None, **how: Unpack[How]
) -> None:
    """Checks the arguments of `hunt`, and raises as it would, but starts nothing. `stored` is the
    existing run that would be continued, if any."""
    search = resolve_again(stored, settings, seed) if stored else resolve(settings)
    hardware = _Stretch.of(how).hardware
    chosen_seed(seed)
    _checked_games(games, search)
    if stored and games:
        _with_its_end(stored, search, games, None)
    thread_count(hardware.threads)
    check(hardware, search)


def _begin(
    store: RunStore,
    search: Search,
    seed: int,
    games: int | None,
    name: str | None,
    stretch: _Stretch,
    instead_of: Run | None = None,
) -> Summary:
    """Starts a new run, and plays it. If `instead_of` is given, it is another person's run, which
    gives up its name to the new one."""
    namesakes = store.runs_named(name) if name and not instead_of else []
    for received in [run for run in namesakes if not run.is_of_another_than(stretch.finder)][:1]:
        stretch.watcher.news(
            f"Starting a new run, since run {received.run} of that name was started elsewhere. "
            f"If that one is yours, `bmn hunt --resume {received.run}` goes on with it."
        )
    names = {
        run.name.casefold(): run.name for run in store.own_runs() if run.name and run.name != name
    }
    for alike in get_close_matches((name or "").casefold(), names, 1, _ALIKE):
        stretch.watcher.news(
            f"Starting a new run named {quoted(name)}. If you meant to go on with "
            f"{quoted(names[alike])}, stop this one, and give that name."
        )
    with _workers_for(search, stretch) as workers:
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
            **workers.circumstances(),
        )
        if instead_of:
            store.hand_over(instead_of)
        run = store.start_run(run)
        with store.holding(run, stretch.watcher.news) as writer:
            return _play(store, writer, search, run, workers, stretch)


def resume(
    store: RunStore,
    run: int | None = None,
    *,
    games: int | None = None,
    settings: Asked | None = None,
    seed: int | None = None,
    command: str | None = None,
    **how: Unpack[How],
) -> Summary:
    """Continues a run to the end that was set for it, or to a new total of `games`.

    Without the number `run`, it takes the most recently played of the runs that began in this
    database. A `command` such as "bmn census" limits that choice to its own runs, and refuses the
    number of another command's run, except that "bmn hunt" accepts any number. Any settings or seed
    that are given must match the run's.
    """
    stretch = _Stretch.of(how)
    with store.listening(None if run is None else str(run), stretch.stop):
        store.catch_up(lambda _: True, stretch.watcher.news)
        stored = run_to_resume(store, run, command)
        search = resolve_again(stored, settings or {}, seed)
        return _go_on(store, stored, search, games, how | {"stop": stretch.stop})


def run_to_resume(store: RunStore, run: int | None, command: str | None) -> Run:
    stored = store.load_run(run, lambda its: command in (None, command_of(its)))
    if command not in (None, Strategy.command, its_command := command_of(stored.settings)):
        raise BadInputError(
            f"run {stored.run} is not one of `{command}`: `{its_command}` goes on with it"
        )
    return stored


def _go_on(store: RunStore, stored: Run, search: Search, games: int | None, how: How) -> Summary:
    keeps_its_backend = how.get("cluster") and stored.backend in BACKENDS
    stretch = _Stretch.of(how, stored.backend if keeps_its_backend else None)
    tell = stretch.watcher.news
    if _changes_hands(stored, search, stretch.finder):
        tell(
            f"Run {stored.run} is by {quoted(stored.finder)}, so {quoted(stretch.finder)} gets a "
            "new run, with a random seed of its own. If both are you, "
            f"`bmn credit --run {stored.run} --finder NAME` corrects the earlier name."
        )
        games = _checked_games(games or stored.max_games, search)
        return _begin(store, search, chosen_seed(None), games, stored.name, stretch, stored)
    run = _with_its_end(stored, search, games, stretch.seconds)
    if run.settings.version != search.settings.version and not run.is_finished:
        successor = _successor(store, stored, search, stretch.watcher)
        run = _with_its_end(successor, search, games, stretch.seconds)
    if run.is_finished and search.strategy.total_games(search.settings) is None:
        tell(f"Run {run.run} was finished already: add --time or --games to extend it.")
    if run.received:
        tell(_whose(run, stretch.finder))
    elif run.finder:
        is_its_finder = not run.is_of_another_than(stretch.finder)
        stretch = stretch._replace(finder=run.finder if is_its_finder else stretch.finder)
    elif stretch.finder:
        run = run.renamed(stretch.finder)
    if not run.is_finished:  # its pace is not known until its first batch
        run = replace(run, updated_at=now(), recent_pause=None, paused=None)
    with (
        store.holding(run, tell) as writer,
        _workers_for(search, stretch) as workers,
    ):
        return _play(
            store, writer, search, replace(run, **workers.circumstances()), workers, stretch
        )


def _changes_hands(run: Run, search: Search, finder: str | None) -> bool:
    """Tells whether `finder` is about to continue a named run of another person, as in a copy of a
    friend's database. They then need a new run, so that the two do not play the same games."""
    has_a_seed = search.strategy.total_games(search.settings) is None
    is_ours_by_name = bool(run.name) and not run.received
    return has_a_seed and is_ours_by_name and run.is_of_another_than(finder)


def _play(
    store: RunStore,
    writer: RunWriter,
    search: Search,
    run: Run,
    workers: Workers,
    stretch: _Stretch,
) -> Summary:
    how = stretch.watcher, stretch.stop, stretch.finder
    return HuntLoop(store, writer, search, run, workers, *how).play()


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


def _successor(store: RunStore, retired: Run, search: Search, watcher: Watcher) -> Run:
    """Returns the run that continues `retired`, whose version of the strategy no longer exists.

    The new run's uid is derived from the old one's, so every call gives the same run.
    """
    kept = ("seed", "finder", "former_finders", "max_games", "max_seconds", "received")
    kept_until_it_is_played = ("bmn_version", "backend", "kernel", "cpu", "threads")
    new = Run(
        run=0,
        uid=retired.successors_uid,
        settings=search.settings,
        started_at=now(),
        updated_at=now(),
        **{name: getattr(retired, name) for name in (*kept, *kept_until_it_is_played)},
    )
    new = store.replace_run(retired, new)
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
        f"Run {run.run} was started elsewhere, {owner}. Whoever else goes on with it plays the "
        f"same games. New finds here are credited to {credit}."
    )


def _checked_games(games: int | None, search: Search) -> int | None:
    """Checks a limit on the run's games, and returns it. None means no limit.

    For a finite search, such as a census, None becomes the search's total. Any other limit is
    capped at that total, and rounded up to whole batches, since a resumed run plays a partial batch
    again from its start, and no game may count twice.
    """
    strategy, size = search.strategy, search.batch_games
    games = None if games is None else whole_number("games", games, 1, MAX_GAMES)
    if (total := strategy.total_games(search.settings)) is None:
        return games
    if total <= 0:
        raise BadInputError(f"strategy {strategy.name} has nothing to play from that batch on")
    return min(total, -(-(games or total) // size) * size)


@contextmanager
def _workers_for(search: Search, stretch: _Stretch) -> Iterator[Workers]:
    with on_compiling(stretch.watcher.compiling):
        workers = Workers(stretch.hardware, search, stretch.watcher.news, stretch.stop)
    with closing(workers):
        stretch.watcher.ready()
        yield workers
