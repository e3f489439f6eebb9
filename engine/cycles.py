"""Describes a cycle: its shape, the deals that reach it, and its period with a real deck.

In a real deck all the cards differ, so it can take longer until each is back in its place.
"""

from collections import deque
from typing import NamedTuple

from .cards import PLAIN, Position
from .floyd import order_of
from .game import Game, replay, short_id, trace

_HIGH_CARDS_ALIKE = str.maketrans("QKA", "***")


class Reach(NamedTuple):
    deals: int | None  # None if they are too many to count
    example: str | None


class Period(NamedTuple):
    cards: int
    tricks: int


def shape_of(game: Game) -> str:
    """Returns an id shared by cycles that differ only in where queens, kings and aces stand.

    It is a hash of the cycle's position that sorts first when those three ranks are written alike.
    """
    on_cycle = replay(Position.split(game.cycle_position or game.deal))
    positions = (
        Position(trick.hand1, trick.hand2).led_by(trick.winner) for trick in trace(on_cycle)
    )
    return short_id("s", min(str(position).translate(_HIGH_CARDS_ALIKE) for position in positions))


def reach_of(game: Game) -> Reach:
    """Counts the deals that run into a game's cycle, and gives the one that sorts first, if any, as
    an example. Both are None if too many positions lead to the cycle to explore them all."""
    from .family import TooLargeError, deals_reaching  # loads numba

    try:
        deals = deals_reaching(game)
    except TooLargeError:
        return Reach(None, None)
    return Reach(len(deals), str(min(deals)) if deals else None)


def physical_period(game: Game) -> Period | None:
    """Returns how long a cycle takes to repeat with real cards, of which no two are alike.

    Returns None if the game has no cycle.
    """
    if not (game.cycle_position and game.period_cards and game.period_tricks):
        return None
    on_cycle = Position.split(game.cycle_position)
    places = range(len("".join(on_cycle)))
    hands = [deque(places[: len(on_cycle.hand1)]), deque(places[len(on_cycle.hand1) :])]
    for trick in trace(replay(on_cycle)):
        player, due, pile = trick.leader - 1, False, []
        for card in trick.pile:
            pile.append(hands[player].popleft())
            due = due or card != PLAIN
            player = player if due and card == PLAIN else 1 - player
        hands[trick.winner - 1].extend(pile)
    rounds = order_of([*hands[0], *hands[1]])
    return Period(rounds * game.period_cards, rounds * game.period_tricks)
