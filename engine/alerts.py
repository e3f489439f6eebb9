"""Decides which finds deserve an alert, and defines what an alert holds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from .card_games import card_game
from .game import Game, short_id

Occasion: TypeAlias = Literal["record", "cycle", "long", "best"]


@dataclass(frozen=True)
class Alert:
    id: str
    event: Occasion
    game: Game
    finder: str | None
    found_at: str | None


def alert_id(run_uid: str, game: Game) -> str:
    """Returns an id that is the same if a crash repeats the find, so receivers can spot repeats."""
    return short_id("a", f"{run_uid} {game.deal}")


class Alerting(NamedTuple):
    """Says which finds a hunt raises alerts for."""

    cards: int | None = None  # alert on any new find at least this long
    record_at_start: int = 0
    has_receiver: bool = False  # if so, alerts stay in the database until they are delivered
    best: int | None = None  # the hunter's own, if passing it is worth an alert

    def occasion(
        self, game: Game, record: int, is_new: bool, is_new_cycle: bool
    ) -> Occasion | None:
        """Returns the first reason for an alert, or None. A `record` of 0 means there is none."""
        length = game.length or 0
        if 0 < record < length:
            return "record"
        if is_new_cycle and card_game(game.deck).has_rare_cycles:
            return "cycle"
        if is_new and self.cards and length >= self.cards:
            return "long"
        return "best" if is_new and self.best is not None and length > self.best else None
