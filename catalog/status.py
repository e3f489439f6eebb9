"""How runs are doing, read from their database: health, luck, and the wait for a target.

It loads no kernel, so it answers at once beside a hunt that is at work.
"""

from __future__ import annotations

import math
import time
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import asdict, dataclass
from datetime import datetime
from typing import Any, Literal, NamedTuple, TypeAlias

from ..engine import odds
from ..engine.errors import whole_number
from ..engine.runs import STANDINGS, Run
from .store.database import Catalog
from .store.rows import run_of
from .store.run_lock import held_since

State: TypeAlias = Literal["running", "stalled", "stopped", "finished"]
Luck: TypeAlias = Literal["as expected", "lucky", "too few"]

MAX_TARGET = 20_000  # cards

_SECONDS_TO_BEGIN = 300  # to compile, and to play a first batch
_SECONDS_OF_SILENCE, _PAUSES_OF_SILENCE = 30, 4  # together, before a run counts as stalled
_FINDS_TO_JUDGE_BY = 30  # expected: enough to show a rate that is halved, and under STANDINGS
_SHORTEST_JUDGED = 3000  # cards; the odds are not measured below
_PAST_THE_THRESHOLD = 600  # cards; closer to it, the odds are too rough
_SURPRISING = 0.001
_FIT_ERROR = 1.15  # that the odds themselves may be off by


class LongFinds(NamedTuple):
    """A run's finds of `cards` or more, beside what its odds predict."""

    cards: int
    found: int  # at most STANDINGS
    expected: float

    @property
    def luck(self) -> Luck:
        if _chance_of_at_most(self.found, self.expected / _FIT_ERROR) < _SURPRISING:
            return "too few"
        if 1 - _chance_of_at_most(self.found - 1, self.expected * _FIT_ERROR) < _SURPRISING:
            return "lucky"
        return "as expected"


class Wait(NamedTuple):
    """Seconds until a find. A search has no memory, so they do not shrink with the time spent."""

    mean: float

    def until(self, chance: float) -> float:
        return self.mean * odds.expected_for(chance)


@dataclass(frozen=True)
class RunStatus:
    """The odds are None for a deck or strategy whose odds are unmeasured."""

    run: int
    name: str | None
    state: State
    strategy: str
    deck: str
    received: bool
    games: int
    seconds: float
    games_per_second: float  # over the whole run
    games_per_second_now: float | None  # over its last minute, while it is running
    best: str | None
    best_cards: int | None
    updated_at: str
    silent_seconds: float | None  # since its last batch, while a process holds it
    long_cards: int | None
    long_found: int | None
    long_expected: float | None
    luck: Luck | None
    chance: float | None  # that so many games give the target
    seconds_to_target: float | None  # the mean wait, for this run alone


@dataclass(frozen=True)
class Status:
    """The runs that were asked for, and the odds of all the database's runs together."""

    runs: list[RunStatus]
    record: int
    target: int  # cards, of the standard deck
    is_reached: bool  # by one of the runs
    chance: float  # that all their games so far give the target
    wait: Wait | None
    wait_for: list[int]  # the runs whose rates it rests on: those at work, or else the latest

    def as_dicts(self) -> list[dict[str, Any]]:
        """One for each run, each with the figures of all runs together."""
        wait = self.wait
        together = {
            "target": self.target,
            "all_runs_chance": self.chance,
            "all_runs_seconds_to_target": wait and wait.mean,
            "all_runs_seconds_10_percent": wait and wait.until(0.1),
            "all_runs_seconds_50_percent": wait and wait.until(0.5),
            "all_runs_seconds_90_percent": wait and wait.until(0.9),
        }
        return [asdict(run) | together for run in self.runs]


def status(catalog: Catalog, run: int | str | None = None, *, target: int | None = None) -> Status:
    """Of every run, or of the one with that number or name. The target is by default one card
    past the standard deck's record."""
    record = catalog.record("standard")
    target = record + 1 if target is None else whole_number("target", target, 1, MAX_TARGET)
    asked_for = None if run is None else catalog.find_run(run).run
    runs = [run_of(row) for row in catalog.rows("SELECT * FROM run ORDER BY id")]
    statuses = [_status_of(catalog, one, target) for one in runs]
    paced = _setting_the_pace(statuses)
    finds_a_second = sum(1 / one.seconds_to_target for one in paced if one.seconds_to_target)
    return Status(
        runs=[one for one in statuses if asked_for in (None, one.run)],
        record=record,
        target=target,
        is_reached=any(
            one.deck == "standard" and (one.best_cards or 0) >= target for one in statuses
        ),
        chance=odds.chance_of_any(_expected_of_all(runs, target)),
        wait=Wait(1 / finds_a_second) if finds_a_second else None,
        wait_for=[one.run for one in paced],
    )


def _status_of(catalog: Catalog, run: Run, target: int) -> RunStatus:
    state, silence = _state_of(run, held_since(catalog.path, run.run))
    rate = run.games / run.seconds if run.seconds else 0.0
    rate_now = run.recent_rate if state == "running" else None
    of_a_game = odds.chance_of_a_game(run.settings, target)
    finds_a_second = (rate_now or rate) * (of_a_game or 0)
    long = _long_finds(catalog, run)
    return RunStatus(
        run=run.run,
        name=run.name,
        state=state,
        strategy=run.settings.strategy,
        deck=run.settings.deck,
        received=run.received,
        games=run.games,
        seconds=run.seconds,
        games_per_second=rate,
        games_per_second_now=rate_now,
        best=run.best,
        best_cards=run.best_cards,
        updated_at=run.updated_at,
        silent_seconds=silence,
        long_cards=long.cards if long else None,
        long_found=long.found if long else None,
        long_expected=long.expected if long else None,
        luck=long.luck if long else None,
        chance=None if of_a_game is None else odds.chance_of_any(run.games * of_a_game),
        seconds_to_target=1 / finds_a_second if finds_a_second else None,
    )


def _state_of(run: Run, taken_at: float | None) -> tuple[State, float | None]:
    """With the seconds since the process that holds the run was last heard of."""
    if taken_at is None:
        return "finished" if run.is_finished else "stopped", None
    updated_at = 0.0
    with suppress(ValueError):  # a received run may hold any text
        updated_at = datetime.fromisoformat(run.updated_at).timestamp()
    patience = _SECONDS_OF_SILENCE + _PAUSES_OF_SILENCE * (run.recent_pause or 0)
    if not run.games or updated_at < int(taken_at):
        patience = max(patience, _SECONDS_TO_BEGIN)
    silence = max(time.time() - max(updated_at, taken_at), 0)
    return "stalled" if silence > patience else "running", silence


def _long_finds(catalog: Catalog, run: Run) -> LongFinds | None:
    """The length is chosen from the odds alone, before a look at the finds."""
    settings = run.settings
    cards = odds.cards_reached(settings, run.games, _FINDS_TO_JUDGE_BY) if run.games else None
    if cards is None:
        return None
    shortest = max(_SHORTEST_JUDGED, odds.cards_needed(settings) + _PAST_THE_THRESHOLD)
    cards = max(cards // 100 * 100, shortest, settings.min_cards or 0)
    expected = run.games * (odds.chance_of_a_game(settings, cards) or 0)
    if settings.min_cards is None:  # then a batch offers only its best
        row = catalog.row("SELECT max(batch_games) AS games FROM find WHERE run = ?", run.run)
        batches = run.games / ((row and row["games"]) or run.games)
        expected = batches * odds.chance_of_any(expected / batches)
    found = sum(length >= cards for length in run.standings.get("length", [])[:STANDINGS])
    return LongFinds(cards, found, expected)


def _chance_of_at_most(count: int, expected: float) -> float:
    """By Poisson's law."""
    return math.exp(-expected) * sum(expected**n / math.factorial(n) for n in range(count + 1))


def _setting_the_pace(runs: Iterable[RunStatus]) -> list[RunStatus]:
    with_odds = [run for run in runs if run.seconds_to_target]
    running = [run for run in with_odds if run.state == "running"]
    return running or sorted(with_odds, key=lambda run: (not run.received, run.updated_at))[-1:]


def _expected_of_all(runs: Iterable[Run], target: int) -> float:
    """Runs that repeat one another count once."""
    by_ground: dict[object, float] = {}
    for run in runs:
        its = run.settings
        ground = its.strategy, its.version, its.deck, its.start, its.first_batch, run.seed
        expected = run.games * (odds.chance_of_a_game(its, target) or 0)
        by_ground[ground] = max(expected, by_ground.get(ground, 0))
    return sum(by_ground.values())
