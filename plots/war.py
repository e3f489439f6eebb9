"""Draws the hand sizes over a game of War, and the histogram of a sample."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..engine.war.game import MAX_MOVES, WarGame, play, trace
from ..engine.war.notation import WrittenDeal
from ..engine.war.rules import Rules
from .figures import FilePath, finished, panel
from .games import draw_hand_sizes
from .samples import cite, draw_histogram

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ..search.war.stats import WarStats


def plot_game(
    game: WrittenDeal,
    rules: Rules,
    path: FilePath | None = None,
    *,
    suits: int | None = None,
    max_moves: int = MAX_MOVES,
    ax: Axes | None = None,
) -> Figure:
    """Draws the hand sizes over a game."""
    if not isinstance(game, WarGame):
        game = play(game, rules, suits=suits, max_moves=max_moves)
    ax = panel(ax, path)
    left, right = game.deal.split("/")
    moves = trace(game, rules, suits=suits, max_moves=max_moves)
    sizes = [(len(left.split()), len(right.split()))]
    sizes += [(len(move.left.split()), len(move.right.split())) for move in moves]
    draw_hand_sizes(ax, sizes, game, "move")
    return finished(ax, path)


def plot_stats(
    stats: WarStats,
    path: FilePath | None = None,
    *,
    ax: Axes | None = None,
    bins: int | None = None,
    bin_width: int | None = None,
    scale: str = "log",
) -> Figure:
    """Draws the histogram of the games' lengths, in moves (piles won)."""
    axes = panel(ax, path, size=(7, 4.6))
    draw_histogram(axes, stats.moves, "moves", bins, bin_width, scale)
    if ax is None:
        unfinished = stats.games - stats.moves.games
        left_out = f"; {unfinished:,} did not finish" if unfinished else ""
        axes.figure.suptitle(f"{stats.games:,} random deals of {stats.deck}{left_out}")
        cite(axes.figure.figure, stats)
    return finished(axes, path)
