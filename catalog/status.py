"""Reports how runs are doing, from their database: health, luck, and the expected wait for a game
of a target length.

It loads no kernel, so it answers at once even while a hunt is running.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any

from ..tracking import odds
from ..tracking.runs import DeviceRate, Run
from .luck import Luck, long_finds
from .run_state import State, state_of
from .store.database import Catalog
from .team.effort import Efforts
from .team.outlook import Outlook, outlook_of, overall_rate

_HUNTED = (
    "SELECT 1 FROM find WHERE even AND deck = 'standard' AND cards >= ?"
    " AND (run NOT NULL OR id IN (SELECT find FROM rediscovery)) LIMIT 1"
)


@dataclass(frozen=True)
class RunStatus:
    """How one run is doing. `chance` and `seconds_to_target` are None if nobody has measured how
    often its strategy finds long games of its deck. The fields `long_*` and `luck` compare its
    number of long finds with the number expected: see `luck.LongFinds`."""

    run: int
    name: str | None
    finder: str | None
    state: State
    at_work: bool  # it is running here, or was when its file last came from a friend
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
    silent_seconds: float | None  # since its last batch, while a hunt may be playing it
    long_cards: int | None
    long_found: int | None
    long_expected: float | None
    luck: Luck | None
    chance: float | None  # that a run of this many games reaches the target
    seconds_to_target: float | None  # the mean wait, for this run alone
    credible_games: int | None  # games used for its odds; None if its claim cannot be checked
    doubt: str | None  # any reason to doubt the counts of a run from another database
    alerts_waiting: int
    needs_attention: bool  # it is stalled, stopped unfinished here, or has alerts waiting
    devices: tuple[DeviceRate, ...]  # as of its last batch
    paused: str | None  # the reason, while it is paused


@dataclass(frozen=True)
class Status(Outlook):
    """The runs that were asked for, and the odds of all the database's runs together."""

    runs: list[RunStatus]
    is_reached: bool  # whether one of the runs has found the target

    @property
    def needs_attention(self) -> bool:
        return self.record_beaten is not None or any(run.needs_attention for run in self.runs)

    def as_dicts(self) -> list[dict[str, Any]]:
        """Returns a dict for each run, which also holds the figures of all runs together. If there
        is no run but the record is beaten, it returns one dict with only those figures."""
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
    return status_of(efforts, asked_for, outlook_of(efforts, target))


def status_of(efforts: Efforts, numbers: Iterable[int], outlook: Outlook) -> Status:
    catalog = efforts.catalog
    sql = "SELECT run, count(*) FROM alert WHERE delivered_at IS NULL GROUP BY run"
    waiting = dict(catalog.tuples(sql))
    runs = [
        _run_status(efforts, efforts.runs[n], outlook.target, waiting.get(n, 0))
        for n in numbers
        if n in efforts.runs
    ]
    is_reached = catalog.row(_HUNTED, outlook.target) is not None
    return Status(**vars(outlook), runs=runs, is_reached=is_reached)


def _run_status(efforts: Efforts, run: Run, target: int, alerts_waiting: int) -> RunStatus:
    state, is_at_work, silence = state_of(run, run.run in efforts.held)
    games, rate = efforts.assumed_games(run), overall_rate(efforts, run)
    rate_now = run.recent_rate if state == "running" else None
    of_a_game = odds.chance_of_a_game(run.settings, target)
    finds_a_second = (rate_now or rate) * (of_a_game or 0)
    long = long_finds(efforts, run)
    is_cut_short = state == "stopped" and not _has_a_successor(efforts.catalog, run)
    return RunStatus(
        run=run.run,
        name=run.name,
        finder=run.finder,
        state=state,
        at_work=is_at_work,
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
        credible_games=efforts.credible_games(run),
        doubt=efforts.doubt_about(run) if run.received else None,
        alerts_waiting=alerts_waiting,
        needs_attention=state == "stalled" or is_cut_short or alerts_waiting > 0,
        devices=run.devices,
        paused=run.paused if state == "paused" else None,
    )


def _has_a_successor(catalog: Catalog, run: Run) -> bool:
    """Tells whether a new run has taken this one's place, as happens when an upgrade retires its
    version of a strategy, or when another person goes on under the run's name."""
    sql = "SELECT 1 FROM run WHERE uid = ? OR name = ? AND NOT received AND id != ?"
    return bool(catalog.row(sql, run.successors_uid, run.name, run.run))
