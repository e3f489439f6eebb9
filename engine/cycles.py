"""What is known of a cycle beyond its period: its shape, and the deals that reach it."""

from typing import NamedTuple

from .cards import Position
from .game import Game, replay, short_id, trace

_HIGH_COURTS_ALIKE = str.maketrans("QKA", "***")


class Reach(NamedTuple):
    deals: int | None  # None if they are too many to count
    example: str | None


def shape_of(game: Game) -> str:
    """An id shared by cycles that differ only in where queens, kings and aces stand.

    It names the least position of the cycle once those three ranks are not told apart.
    """
    on_cycle = replay(Position.split(game.cycle_position or game.deal))
    positions = (
        Position(trick.hand1, trick.hand2).led_by(trick.winner) for trick in trace(on_cycle)
    )
    return short_id("s", min(str(position).translate(_HIGH_COURTS_ALIKE) for position in positions))


def reach_of(game: Game) -> Reach:
    """Counts the even deals that run into a game's cycle. The example is the least of them."""
    from .family import TooLargeError, deals_reaching  # loads numba

    try:
        deals = deals_reaching(game)
    except TooLargeError:
        return Reach(None, None)
    return Reach(len(deals), str(min(deals)) if deals else None)
