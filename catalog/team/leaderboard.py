"""`team`: sums up a database's hunts of the standard deck for each finder (person who hunts)."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import asdict, dataclass
from typing import Any, NamedTuple

from ...tracking import odds
from ...tracking.runs import Run
from ..run_state import state_of
from ..store.database import Catalog
from .effort import Efforts
from .outlook import Outlook, outlook_of


@dataclass(frozen=True)
class Member:
    finder: str | None  # None stands for all the runs that have no finder
    runs: int
    games: int  # that finds bear out, and that no older run has played
    claimed_games: int
    share: float  # of the team's chance at the target; games are weighted by their odds
    best_cards: int | None
    best: str | None
    updated_at: str  # when they were last heard from
    at_work: bool
    notes: list[str]  # on their runs that count for less than they claim


@dataclass(frozen=True)
class Team(Outlook):
    members: list[Member]  # the largest share first

    def as_dicts(self) -> list[dict[str, Any]]:
        """Returns a dict for each finder, which also holds the figures of the whole team."""
        together = {
            "record_beaten": self.record_beaten and self.record_beaten.as_dict(),
            "target": self.target,
            "team_chance": self.chance,
            "team_seconds_to_target": self.wait and self.wait.mean,
        }
        if self.record_beaten and not self.members:
            return [together]
        return [asdict(member) | together for member in self.members]


class _Part(NamedTuple):
    """One run's contribution to the leaderboard.

    `games` is how many of its games are believed, and were not also played by an older run.
    `expected` is how many of those should reach the length that the team hunts for, on average.
    """

    run: Run
    games: int
    expected: float  # finds of the target
    has_odds: bool


def team(catalog: Catalog, *, target: int | None = None) -> Team:
    """Returns the leaderboard: each finder's games, best find, and share of the chance of finding a
    game of `target` cards. The default target is one card more than the record."""
    efforts = Efforts.of_all(catalog)
    return team_of(efforts, outlook_of(efforts, target))


def team_of(efforts: Efforts, outlook: Outlook) -> Team:
    by_finder: dict[str | None, list[_Part]] = defaultdict(list)
    for run, games in efforts.counted_once():
        chance = odds.chance_of_a_game(run.settings, outlook.target)
        part = (
            _Part(run, 0, 0, False) if chance is None else _Part(run, games, games * chance, True)
        )
        by_finder[run.finder].append(part)
    expected = sum(part.expected for parts in by_finder.values() for part in parts)
    members = [_member(efforts, parts, expected) for parts in by_finder.values()]
    members.sort(key=lambda one: (-one.share, -(one.best_cards or 0), one.finder or ""))
    return Team(**vars(outlook), members=members)


def _member(efforts: Efforts, parts: list[_Part], expected: float) -> Member:
    runs, hunts = [part.run for part in parts], [part.run for part in parts if part.has_odds]
    bests = (efforts.evidence(run.run).best for run in runs if run.settings.deck == "standard")
    best_cards, find = max(filter(None, bests), default=(None, None))
    best = efforts.catalog.row("SELECT deal FROM find WHERE id = ?", find)
    return Member(
        finder=runs[0].finder,
        runs=len(runs),
        games=sum(part.games for part in parts),
        claimed_games=sum(run.games for run in hunts),
        share=sum(part.expected for part in parts) / expected if expected else 0.0,
        best_cards=best_cards,
        best=best["deal"] if best else None,
        updated_at=max(run.updated_at for run in runs),
        at_work=any(state_of(run, run.run in efforts.held).is_at_work for run in runs),
        notes=[f"run {run.run} {remark}" for run in hunts for remark in efforts.remarks_on(run)],
    )
