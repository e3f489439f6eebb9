"""`team`: sums up a database's hunts of the standard deck for each finder, and for all together."""

from __future__ import annotations

import time
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ..engine import odds
from ..engine.runs import Run, moment_at, seconds_at
from .effort import Efforts
from .records import record_beaten
from .status import Wait, target_of
from .store.database import Catalog
from .store.stored import StoredGame

RECENT_SECONDS = 7 * 86_400


@dataclass(frozen=True)
class Member:
    finder: str | None  # None gathers the runs without a name
    runs: int
    games: int  # that finds bear out, and that no earlier run has played
    claimed_games: int
    share: float  # of the team's chance, so a game counts as much as its strategy's odds
    best_cards: int | None
    best: str | None
    updated_at: str
    notes: list[str]  # on its runs that count for less than they claim


@dataclass(frozen=True)
class Team:
    members: list[Member]  # the largest share first
    record: int
    target: int
    chance: float  # that all their games so far give the target
    wait: Wait | None  # at the pace of the `pace_seconds` that end at `pace_until`
    pace_seconds: float
    pace_until: str | None
    record_beaten: StoredGame | None  # the longest game, if it is longer than every published one

    def as_dicts(self) -> list[dict[str, Any]]:
        """Returns a dict for each finder, which also holds the figures of the whole team."""
        together = {
            "record_beaten": self.record_beaten and self.record_beaten.as_dict(),
            "target": self.target,
            "team_chance": self.chance,
            "team_seconds_to_target": self.wait and self.wait.mean,
        }
        return [asdict(member) | together for member in self.members] or [together] * bool(
            self.record_beaten
        )


class _Part(NamedTuple):
    run: Run
    games: int
    expected: float  # finds of the target


def team(catalog: Catalog, *, target: int | None = None) -> Team:
    """Returns the leaderboard. The default target is one card more than the record."""
    return team_of(Efforts.of_all(catalog), *target_of(catalog, target), record_beaten(catalog))


def team_of(efforts: Efforts, record: int, target: int, beaten: StoredGame | None) -> Team:
    by_finder: dict[str | None, list[_Part]] = defaultdict(list)
    for run, games in efforts.counted_once(efforts.games_borne_out):
        of_a_game = odds.chance_of_a_game(run.settings, target) or 0
        by_finder[run.finder].append(_Part(run, games, games * of_a_game))
    parts = [part for its_parts in by_finder.values() for part in its_parts]
    expected = sum(part.expected for part in parts)
    members = [_member(efforts, finder, its, expected) for finder, its in by_finder.items()]
    members.sort(key=lambda one: (-one.share, -(one.best_cards or 0), one.finder or ""))
    wait, seconds, until = _pace(parts)
    wait = None if beaten and (beaten.cards or 0) >= target else wait
    return Team(members, record, target, odds.chance_of_any(expected), wait, seconds, until, beaten)


def _member(efforts: Efforts, finder: str | None, parts: list[_Part], expected: float) -> Member:
    runs = [part.run for part in parts]
    hunts = [run for run in runs if efforts.games_borne_out(run) is not None]
    evidence = (efforts.evidence(run) for run in runs if run.settings.deck == "standard")
    best = max(evidence, key=lambda its: its.best_cards or 0, default=None)
    return Member(
        finder=finder,
        runs=len(runs),
        games=sum(part.games for part in parts),
        claimed_games=sum(run.games for run in hunts),
        share=sum(part.expected for part in parts) / expected if expected else 0.0,
        best_cards=best.best_cards if best else None,
        best=best.best if best else None,
        updated_at=max(run.updated_at for run in runs),
        notes=[f"run {run.run} {remark}" for run in hunts for remark in efforts.remarks_on(run)],
    )


def _pace(parts: Iterable[_Part]) -> tuple[Wait | None, float, str | None]:
    """Measures the week up to the latest batch, by the clock, since a team's runs overlap.

    A run is taken to have played evenly from its start to its latest batch.
    """
    spans, present = [], time.time()
    for run, _, expected in parts:
        if expected:
            end = min(seconds_at(run.updated_at), present)
            start = min(seconds_at(run.started_at), end - max(run.seconds, 1))
            spans.append((start, end, expected))
    if not spans:
        return None, 0.0, None
    until = max(end for _, end, _ in spans)
    recent = [span for span in spans if span[1] > until - RECENT_SECONDS]
    since = max(min(start for start, _, _ in recent), until - RECENT_SECONDS)
    finds = sum(
        expected * (end - max(start, since)) / (end - start) for start, end, expected in recent
    )
    return Wait((until - since) / finds) if finds else None, until - since, moment_at(until)
