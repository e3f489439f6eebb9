"""Draws the hand sizes over a game."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from ..catalog.ids import Book
from ..catalog.single_games import AnyDeal, game_of
from ..engine.card_games import outcome
from ..engine.game import MAX_TRICKS, Game
from ..engine.variants import VariantGame, trace
from ..wording.amounts import plural
from .figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    FilePath,
    finished,
    legend_below,
    panel,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


_SEAT_COLOURS = (
    BLUE,
    ORANGE,
    GREEN,
    PURPLE,
    "#c92a2a",
    "#0b7285",
    "#8c564b",
    "#e64980",
    "#94a500",
    GREY,
)


def draw_hand_sizes(axes: Axes, sizes: Sequence[tuple[int, ...]], game: Game, step: str) -> None:
    """Plots `sizes`, each player's hand size at the start and after each `step` ("trick" or
    "move"). For an infinite game, `sizes` must end after one period, which is then drawn twice."""
    from matplotlib.ticker import MaxNLocator

    lead_in, period = game.lead_in_tricks or 0, game.period_tricks
    title, deal = outcome(game), game.deal
    sizes = [*sizes, *sizes[-period:]] if period else sizes
    for seat, colour in enumerate(_SEAT_COLOURS[: len(sizes[0])]):
        axes.plot(
            [hands[seat] for hands in sizes],
            color=colour,
            linewidth=1.1,
            label=f"player {seat + 1}",
        )
    if period:
        if lead_in:
            axes.axvspan(
                0,
                lead_in,
                color=GREY,
                alpha=0.2,
                linewidth=0,
                label=f"lead-in: {plural(lead_in, step)}",
            )
        axes.axvspan(
            lead_in,
            lead_in + period,
            color=GREEN,
            alpha=0.13,
            linewidth=0,
            label=f"period: {plural(period, step)}",
        )
    axes.set(
        xlabel=f"{step}s played",
        ylabel="cards in hand",
        xlim=(0, len(sizes) - 1),
        ylim=(0, sum(sizes[0])),
    )
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(integer=True))
    axes.set_title(title[0].upper() + title[1:], size=11, pad=20, wrap=True)
    deal = deal if len(deal) < 110 else deal[:107] + "..."
    deal += f"  ({game.rules})" if isinstance(game, VariantGame) else ""
    style: dict[str, Any] = {"family": "monospace", "size": 9, "color": GREY, "ha": "center"}
    axes.annotate(deal, (0.5, 1), (0, 6), "axes fraction", "offset points", **style)
    legend_below(axes, 6 if axes.bbox.width > 7 * axes.figure.dpi else 2)


def plot_game(
    game: AnyDeal,
    path: FilePath | None = None,
    max_tricks: int = MAX_TRICKS,
    *,
    ax: Axes | None = None,
    db: Book = None,
) -> Figure:
    """Draws the hand sizes over a game, with a cycle shown twice. Returns the figure, and saves it
    if `path` is given."""
    game, ax = game_of(game, db, max_tricks), panel(ax, path)
    tables = [game.deal.split("/"), *(trick.hands for trick in trace(game, max_tricks))]
    sizes = [tuple(map(len, hands)) for hands in tables]
    draw_hand_sizes(ax, sizes, game, "trick")
    return finished(ax, path)
