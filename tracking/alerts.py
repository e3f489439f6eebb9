"""Decides which finds deserve an alert, and defines what an alert holds."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

from ..engine.card_games import card_game
from ..engine.game import Game, short_id

Occasion: TypeAlias = Literal["record", "cycle", "long", "best", "team"]


@dataclass(frozen=True)
class Alert:
    id: str
    event: Occasion
    game: Game
    finder: str | None
    found_at: str | None


def alert_id(run_uid: str, game: Game) -> str:
    """Returns an alert's id. A find that is made again after a crash gets the same id, so that
    whoever receives the alerts can drop the duplicate."""
    return short_id("a", f"{run_uid} {game.deal}")


class Alerting(NamedTuple):
    """Says which finds a hunt raises alerts for."""

    cards: int | None = None  # alert on any new find at least this long
    record_at_start: int = 0  # the deck's record when the hunt began, or 0
    has_receiver: bool = False  # alerts are sent somewhere, so they are stored until delivered
    best: int | None = None  # the user's personal best, if passing it is worth an alert

    def occasion(
        self, game: Game, record: int, is_new: bool, is_new_cycle: bool
    ) -> Occasion | None:
        """Returns the most important reason to raise an alert for a game, or None. `record` is the
        length of the deck's record, or 0 if it has none. `is_new` and `is_new_cycle` say that the
        database did not yet have the deal, or its cycle."""
        length = game.length or 0
        if 0 < record < length:
            return "record"
        if is_new_cycle and card_game(game.deck).has_rare_cycles:
            return "cycle"
        if is_new and self.cards and length >= self.cards:
            return "long"
        return "best" if is_new and self.best is not None and length > self.best else None
