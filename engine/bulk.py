"""Replays many positions on the compiled kernel, with the same results as `game.replay`.

It is for long files, where the time saved is worth loading numba.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np

from .arrays import to_array, to_position
from .cards import Position
from .game import MAX_TRICKS, Game, replay, short_id
from .kernels.floyd import FINISHED
from .kernels.forward import TABLES, Outcome, settle_with_roots
from .kernels.tokens import new_tables


def replay_all(positions: Sequence[Position], max_tricks: int = MAX_TRICKS) -> list[Game]:
    """Plays unchecked positions, leader first. Those without an end go to the reference."""
    games = []
    for (deck, split), group in groupby(positions, lambda one: (one.deck, len(one.hand1))):
        alike, name = list(group), deck.name
        cards = to_array("".join(map(str, alike))).reshape(len(alike), deck.size)
        splits = np.full(len(alike), split)
        outcomes = settle_with_roots(
            new_tables(TABLES, deck.court_cards), cards, splits, max_tricks
        )
        for row, (position, fields) in enumerate(zip(alike, outcomes.tolist(), strict=True)):
            outcome = Outcome(*fields)
            if outcome.status != FINISHED:
                games.append(replay(position, 1, max_tricks))
                continue
            family = short_id("f", to_position(cards[row], splits[row]))
            figures = outcome.winner, outcome.cards, outcome.tricks
            games.append(
                Game(
                    str(position), name, "finished", *figures, even=position.is_even, family=family
                )
            )
    return games
