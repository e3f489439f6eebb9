"""Replays many positions on the compiled kernel, with the same results as `game.replay`.

It is for long files, where the time saved is worth loading numba.
"""

from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby

import numpy as np

from .arrays import to_array, to_position
from .cards import Deck, Position
from .game import MAX_TRICKS, Game, family_id, replay
from .kernels.floyd import FINISHED
from .kernels.forward import TABLES, Outcome, play_all, play_all_with_endings
from .kernels.tokens import new_tables

_FIGURES = [Outcome._fields.index(name) for name in ("status", "winner", "cards", "tricks")]


@lru_cache(maxsize=64)
def _deck_name(size: int, *courts: int) -> str:
    return Deck(size, courts).name


def outcomes_of(deals: Sequence[Position]) -> list[Outcome]:
    """Plays deals that all have the same deck, each to its end or its cycle."""
    deck = deals[0].deck
    cards = to_array("".join(map(str, deals))).reshape(-1, deck.size)
    outcomes = play_all(new_tables(TABLES, deck.court_cards), cards, deck.size // 2, MAX_TRICKS)
    return list(map(Outcome._make, outcomes.tolist()))


def replay_all(positions: Sequence[Position], max_tricks: int = MAX_TRICKS) -> list[Game]:
    """Plays positions in which hand 1 leads, without checking them, and returns their games.

    A game that does not end is played again in plain Python, which describes its cycle.
    """
    games = []
    for (split, rest), group in groupby(positions, lambda one: (len(one[0]), len(one[1]))):
        deals, size = list(map("/".join, group)), split + rest
        cards, splits = to_array("".join(deals)).reshape(-1, size), np.full(len(deals), split)
        courts = np.stack([(cards == penalty).sum(axis=1) for penalty in (1, 2, 3, 4)], axis=1)
        tables = new_tables(TABLES, int(courts.sum(axis=1).max()))
        outcomes = play_all_with_endings(tables, cards, splits, max_tricks)[:, _FIGURES].tolist()
        families = map(family_id, map(to_position, cards, splits.tolist()))
        rows = zip(deals, courts.tolist(), outcomes, families, strict=True)
        for deal, counts, (status, winner, laid, tricks), family in rows:
            if status == FINISHED:
                deck, even = _deck_name(size, *counts), split == rest
                games.append(
                    Game(deal, deck, "finished", winner, laid, tricks, even=even, family=family)
                )
            else:
                games.append(replay(Position.split(deal), 1, max_tricks))
    return games
