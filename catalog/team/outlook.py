"""Estimates the chance that a database's runs reach a target length, and the wait for that.

`status`, `team` and the HTML pages all take these figures from here, so that they agree.
"""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import NamedTuple

from ...tracking import odds
from ...tracking.runs import Run
from ...wording.errors import whole_number
from ...wording.times import seconds_at
from ..records import published_record, record_beaten
from ..run_state import state_of
from ..store.stored import StoredGame
from .effort import Efforts

MAX_TARGET = 20_000  # cards

_SHORTEST_TIME = 0.001  # the fewest seconds that a rate is worked out from
_RECENT_SECONDS = 7 * 86_400


class Wait(NamedTuple):
    """The wait, in seconds, for a game of the target length. Past games do not make the next one
    more likely to succeed, so the wait does not shrink as a hunt goes on."""

    mean: float

    def until(self, chance: float) -> float:
        return self.mean * odds.expected_for(chance)


@dataclass(frozen=True)
class Outlook:
    """How near all the runs of a database together are to a target length: the chance that their
    games so far have reached it, and the wait from now on."""

    record: int  # the published one
    target: int  # cards, of the standard deck
    chance: float  # that all their games so far give the target
    wait: Wait | None  # None if no run has odds, or if a new record has reached the target
    wait_for: list[int]  # the runs whose rates `wait` is worked out from
    is_at_work: bool  # whether those are playing now; if none is, the latest runs stand in
    record_beaten: StoredGame | None  # the longest game, if it is longer than every published one

    @property
    def basis_of_the_wait(self) -> str:
        numbers, is_one = ", ".join(map(str, self.wait_for)), len(self.wait_for) == 1
        runs = (
            f"{len(self.wait_for)} runs"
            if self.wait_for[10:]
            else f"run{'s' * (not is_one)} {numbers}"
        )
        if self.is_at_work:
            return f"at the rate of {runs}, now at work"
        return f"at the rate of {runs}, if {'it goes' if is_one else 'they go'} on"


def overall_rate(efforts: Efforts, run: Run) -> float:
    """Returns a run's mean games per second, counting only its `Efforts.assumed_games`."""
    return efforts.assumed_games(run) / run.seconds if run.seconds >= _SHORTEST_TIME else 0.0


def outlook_of(efforts: Efforts, target: int | None = None) -> Outlook:
    """Returns the chance and the wait for the runs in `efforts` to find a game of `target` cards,
    by default one more than the standard deck's record."""
    catalog, held = efforts.catalog, efforts.held
    record = published_record(catalog, "standard") or catalog.record("standard")
    cards = record + 1 if target is None else whole_number("target", target, 1, MAX_TARGET)

    def expected_in(games: float, run: Run) -> float:
        return games * (odds.chance_of_a_game(run.settings, cards) or 0)

    hunts = [run for run in efforts.runs.values() if expected_in(overall_rate(efforts, run), run)]
    at_work = [run for run in hunts if state_of(run, run.run in held).is_at_work]
    paced = at_work or _latest(hunts)
    finds_a_second: dict[object, float] = {}  # runs that play the same games count once
    for run in paced:
        rate = (run.run in held and run.recent_rate) or overall_rate(efforts, run)
        finds_a_second[run.which_games] = max(
            finds_a_second.get(run.which_games, 0), expected_in(rate, run)
        )
    beaten = record_beaten(catalog)
    is_waiting = paced and not (beaten and (beaten.cards or 0) >= cards)
    return Outlook(
        record=record,
        target=cards,
        chance=odds.chance_of_any(sum(expected_in(n, run) for run, n in efforts.counted_once())),
        wait=Wait(1 / sum(finds_a_second.values())) if is_waiting else None,
        wait_for=sorted(run.run for run in paced),
        is_at_work=bool(at_work),
        record_beaten=beaten,
    )


def _latest(runs: list[Run]) -> list[Run]:
    """Chooses the runs whose rates give the wait when none is being played.

    They are the latest run of each person who has hunted in the last week. If nobody has, it
    returns just the latest run, preferring one that was started in this database.
    """
    by_date = sorted(runs, key=lambda run: (run.updated_at, run.uid))
    since = time.time() - _RECENT_SECONDS
    recent = {run.finder: run for run in by_date if seconds_at(run.updated_at) > since}
    return list(recent.values()) or sorted(by_date, key=lambda run: not run.received)[-1:]
