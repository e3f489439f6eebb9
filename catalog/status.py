"""Reports how runs are doing, from their database: health, luck, and the wait for a target.

It loads no kernel, so it answers at once even while a hunt is running.
"""

from __future__ import annotations

import time
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from functools import cache
from itertools import islice
from typing import Any, Literal, NamedTuple, TypeAlias

from ..engine import odds
from ..engine.errors import whole_number
from ..engine.runs import DeviceRate, Run, seconds_at
from .effort import Efforts, Luck
from .records import published_record, record_beaten
from .store.database import Catalog
from .store.run_lock import held_runs
from .store.stored import StoredGame

State: TypeAlias = Literal["running", "paused", "stalled", "stopped", "finished"]

MAX_TARGET = 20_000  # cards

_SECONDS_TO_BEGIN = 300  # to compile, and to play a first batch
_SECONDS_OF_SILENCE, _PAUSES_OF_SILENCE = 30, 4  # a run is stalled after their sum
_SHORTEST_TIME = 0.001  # the fewest seconds that a rate is worked out from

_HUNTED = (
    "SELECT 1 FROM find WHERE even AND deck = 'standard' AND cards >= ?"
    " AND (run NOT NULL OR id IN (SELECT find FROM meeting)) LIMIT 1"
)


class Wait(NamedTuple):
    """The seconds until a find. A search has no memory, so the wait does not shrink with time."""

    mean: float

    def until(self, chance: float) -> float:
        return self.mean * odds.expected_for(chance)


@dataclass(frozen=True)
class RunStatus:
    """How one run is doing. Its odds are None if those of its deck or strategy are unmeasured."""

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
    credible_games: int | None  # on which its odds rest; None if nothing can bear a claim out
    doubt: str | None  # about a received run
    alerts_waiting: int
    needs_attention: bool  # it is stalled, has stopped short here, or has alerts waiting
    devices: tuple[DeviceRate, ...]  # as of its last batch
    paused: str | None  # why, while it is


@dataclass(frozen=True)
class Status:
    """The runs that were asked for, and the odds of all the database's runs together."""

    runs: list[RunStatus]
    record: int
    target: int  # cards, of the standard deck
    is_reached: bool  # whether one of the runs has found the target
    chance: float  # that all their games so far give the target
    wait: Wait | None
    wait_for: list[int]  # the runs whose rates it rests on: those at work, or else the latest
    record_beaten: StoredGame | None  # the longest game, if it is longer than every published one

    @property
    def needs_attention(self) -> bool:
        return self.record_beaten is not None or any(run.needs_attention for run in self.runs)

    def as_dicts(self) -> list[dict[str, Any]]:
        """Returns a dict for each run, which also holds the figures of all runs together."""
        wait = self.wait
        together = {
            "record_beaten": self.record_beaten and self.record_beaten.as_dict(),
            "target": self.target,
            "all_runs_chance": self.chance,
            "all_runs_seconds_to_target": wait and wait.mean,
            "all_runs_seconds_10_percent": wait and wait.until(0.1),
            "all_runs_seconds_50_percent": wait and wait.until(0.5),
            "all_runs_seconds_90_percent": wait and wait.until(0.9),
        }
        return [
            asdict(run) | {"devices": [one._asdict() for one in run.devices]} | together
            for run in self.runs
        ] or [together] * bool(self.record_beaten)


def status(catalog: Catalog, run: int | str | None = None, *, target: int | None = None) -> Status:
    """Returns the status of every run, or of the one with that number or name. The default target
    is one card more than the standard deck's record."""
    efforts = Efforts.of_all(catalog)
    asked_for = efforts.runs if run is None else [catalog.find_run(run).run]
    return status_of(catalog, efforts, asked_for, *target_of(catalog, target))


def target_of(catalog: Catalog, target: int | None) -> tuple[int, int]:
    """Returns the standard deck's published record, and the cards to wait for."""
    record = published_record(catalog, "standard") or catalog.record("standard")
    return record, record + 1 if target is None else whole_number("target", target, 1, MAX_TARGET)


def status_of(
    catalog: Catalog, efforts: Efforts, numbers: Iterable[int], record: int, target: int
) -> Status:
    held = held_runs(catalog.path)
    sql = "SELECT run, count(*) AS n FROM alert WHERE delivered_at IS NULL GROUP BY run"
    waiting = {row["run"]: row["n"] for row in catalog.rows(sql)}

    @cache
    def of(number: int) -> RunStatus:
        run = efforts.runs[number]
        return _run_status(catalog, efforts, run, target, number in held, waiting.get(number, 0))

    latest_first = sorted(
        efforts.runs.values(), key=lambda run: (not run.received, run.updated_at)
    )[::-1]
    paced = _setting_the_pace(
        map(of, sorted(held & efforts.runs.keys())), (of(run.run) for run in latest_first)
    )
    finds_a_second = sum(1 / one.seconds_to_target for one in paced if one.seconds_to_target)
    beaten = record_beaten(catalog)
    is_waiting = not beaten or (beaten.cards or 0) < target
    return Status(
        runs=[of(number) for number in numbers if number in efforts.runs],
        record=record,
        target=target,
        is_reached=catalog.row(_HUNTED, target) is not None,
        chance=odds.chance_of_any(_expected_of_all(efforts, target)),
        wait=Wait(1 / finds_a_second) if finds_a_second and is_waiting else None,
        wait_for=[one.run for one in paced],
        record_beaten=beaten,
    )


def _run_status(
    catalog: Catalog, efforts: Efforts, run: Run, target: int, is_held: bool, alerts_waiting: int
) -> RunStatus:
    state, silence = _state_of(run, is_held)
    credible = efforts.credible_games(run)
    games = run.games if credible is None else credible
    rate = games / run.seconds if run.seconds >= _SHORTEST_TIME else 0.0
    rate_now = run.recent_rate if state == "running" else None
    of_a_game = odds.chance_of_a_game(run.settings, target)
    finds_a_second = (rate_now or rate) * (of_a_game or 0)
    long = efforts.long_finds(run)
    is_cut_short = state == "stopped" and _is_to_go_on_here(catalog, run)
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
        chance=None if of_a_game is None else odds.chance_of_any(games * of_a_game),
        seconds_to_target=1 / finds_a_second if finds_a_second else None,
        credible_games=credible,
        doubt=efforts.doubt_about(run) if run.received else None,
        alerts_waiting=alerts_waiting,
        needs_attention=state == "stalled" or is_cut_short or alerts_waiting > 0,
        devices=run.devices,
        paused=run.paused if state == "paused" else None,
    )


def _is_to_go_on_here(catalog: Catalog, run: Run) -> bool:
    is_ours = run.played_here or not run.received
    return is_ours and not catalog.row("SELECT 1 FROM run WHERE uid = ?", run.successors_uid)


def _state_of(run: Run, has_a_process: bool) -> tuple[State, float | None]:
    """Returns a run's state and, if a process holds it, the seconds since its last update."""
    if not has_a_process:
        return "finished" if run.is_finished else "stopped", None
    if run.paused:
        return "paused", None
    patience: float = _SECONDS_TO_BEGIN
    if run.recent_pause is not None:
        patience = _SECONDS_OF_SILENCE + _PAUSES_OF_SILENCE * run.recent_pause
    silence = max(time.time() - seconds_at(run.updated_at), 0)
    return "stalled" if silence > patience else "running", silence


def _setting_the_pace(
    held: Iterable[RunStatus], latest_first: Iterable[RunStatus]
) -> list[RunStatus]:
    running = [run for run in held if run.seconds_to_target and run.state == "running"]
    return running or list(islice((run for run in latest_first if run.seconds_to_target), 1))


def _expected_of_all(efforts: Efforts, target: int) -> float:
    """Returns how many finds of the target all runs should have. Repeated games count once."""
    counted = efforts.counted_once(efforts.credible_games)
    return sum(games * (odds.chance_of_a_game(run.settings, target) or 0) for run, games in counted)
