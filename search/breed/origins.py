"""Chooses the positions that breeding starts from. They are shuffled deals or, if the user gives a
deal with `--from`, positions along that deal's game."""

from functools import lru_cache

import numpy as np

from ...engine import reference
from ...engine.arrays import to_array
from ...engine.cards import Position
from ...tracking.runs import Settings
from .rows import Origins

_TRICKS_BETWEEN_STOPS = 16


@lru_cache(maxsize=4)
def origins_for(settings: Settings, seed: int) -> Origins:
    if settings.start is None:
        deck = settings.parsed_deck
        positions, splits = [to_array(deck.cards)], [deck.size // 2]
    else:
        stops = _stops_along(Position.split(settings.start))
        positions, splits = [to_array(str(one)) for one in stops], [len(one.hand1) for one in stops]
    return Origins(seed, np.array(positions), np.array(splits, np.uint8), settings.start is None)


def _stops_along(start: Position) -> list[Position]:
    state = reference.State(*start, 1)
    states = [state, *(later for later, _ in reference.tricks(state) if not later.is_over)]
    return [one.without_seats for one in states[::_TRICKS_BETWEEN_STOPS]]
