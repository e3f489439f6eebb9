"""Rewinds a game: finds the deals that run into the same last trick, or the same cycle."""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from ..wording.errors import WorkError
from .arrays import to_array, to_position
from .cards import Position
from .game import MAX_TRICKS, Game, family_id, replay
from .kernels import backward
from .kernels.forward import TABLES, play_all_with_endings
from .kernels.tokens import new_tables

MAX_POSITIONS = 20_000_000
_MAX_BYTES = 100_000_000  # for the deals, and again for the positions that wait for a visit


class TooLargeError(WorkError):
    """A family or cycle has more positions than can be explored."""


@lru_cache(maxsize=1 << 14)
def family_of(deal: str) -> str:
    """Returns the family id of a deal that ends, about 100 times as fast as `replay` does."""
    cards, split = to_array(deal), np.array([deal.index("/")])
    tables = new_tables(TABLES, int(np.count_nonzero(cards)))
    play_all_with_endings(tables, cards[np.newaxis], split, MAX_TRICKS)
    return family_id(to_position(cards, int(split[0])))


def longest_game(game: Game) -> Game:
    """Returns the longest game of `game`'s family or, if `game` is infinite, the game with the
    longest lead-in to its cycle. Raises `WorkError` if no even deal leads there."""
    games = games_reaching(game) if game.cycle else map(replay, deals_reaching(game, True))
    if (longest := next(games, None)) is not None:
        return longest
    goal = "cycle" if game.cycle else "ending"
    raise WorkError(f"no even deal leads to the {goal} of {game.deal}")


def games_reaching(game: Game) -> Iterator[Game]:
    """Gives the game of each deal of `game`'s family, longest first. If `game` is infinite, it
    gives those that run into its cycle, longest lead-in first."""
    games = map(replay, deals_reaching(game))
    return iter(sorted(games, key=lambda one: -(one.lead_in_cards or 0))) if game.cycle else games


def deals_reaching(game: Game, longest_only: bool = False) -> list[Position]:
    """Returns the deals of a game's family, longest first, or those that run into its cycle.

    For a cycle, they are ordered by the cards that they take to reach one position on it, most
    first, which need not be the order of their lead-ins. Hand 1 leads in each deal. With
    `longest_only`, the list has at most the first. Raises `TooLargeError` if there are too many to
    explore.
    """
    if game.status == "undecided":
        raise WorkError("the game is undecided, so it has no family or cycle to rewind")
    start = Position.split(game.cycle_position or game.deal)
    start = start if game.cycle else start.led_by(game.first)
    cards, courts = to_array(str(start)), start.deck.court_cards
    depth, room = 4096, 4096
    while room * len(cards) <= _MAX_BYTES:
        work = backward.new_workspace(len(cards), courts, depth)
        deals = np.zeros((1 if longest_only else room, len(cards)), np.uint8)
        limits = (MAX_TRICKS, MAX_POSITIONS)
        count, distances = backward.rewind(work, cards, len(start.hand1), limits, deals)
        if count == backward.STACK_FULL and work.waiting.nbytes * 4 <= _MAX_BYTES:
            depth *= 4
        elif count < 0:
            break
        elif count > len(deals) > 1:
            room = count
        else:
            deals, distances = deals[:count], distances[:count]
            order = np.lexsort((*deals.T[::-1], -distances))
            return [to_position(deals[row]) for row in order]
    raise TooLargeError(
        f"too much leads to this {'cycle' if game.cycle else 'ending'} to rewind it: the limits "
        f"are {MAX_POSITIONS:,} positions and {_MAX_BYTES // 10**6} MB of deals"
    )
