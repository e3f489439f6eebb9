"""Pictures of a game and of a sample."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

from ..engine.cards import Position
from ..engine.errors import plural
from ..engine.game import MAX_TRICKS, Game, trace
from ..engine.wording import outcome
from .figures import BLUE, GREEN, GREY, ORANGE, FilePath, new_figure, save

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from ..search.measure.samples import Histogram
    from ..search.measure.stats import Stats


def plot_hand_sizes(sizes: list[tuple[int, int]], game: Game, step: str, path: FilePath) -> None:
    """`sizes` are from the start to the end, or through one period. A second is drawn after it."""
    from matplotlib.ticker import MaxNLocator

    figure, (axes,) = new_figure(path)
    lead_in, period = game.lead_in_tricks or 0, game.period_tricks
    title, deal = outcome(game), game.deal
    sizes = sizes + sizes[-period:] if period else sizes
    for seat, colour in enumerate((BLUE, ORANGE)):
        axes.plot(
            [pair[seat] for pair in sizes], color=colour, linewidth=1.1, label=f"player {seat + 1}"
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
    axes.set_title(
        deal if len(deal) < 110 else deal[:107] + "...", family="monospace", size=9, color=GREY
    )
    figure.suptitle(title[0].upper() + title[1:], size=11)
    figure.legend(loc="outside lower center", ncols=4, frameon=False)
    save(figure, path)


def plot_game(game: Game, path: FilePath, max_tricks: int = MAX_TRICKS) -> None:
    """Draws the hand sizes over a game. An infinite one is shown for two periods."""
    start = Position.split(game.deal)
    sizes = [(len(start.hand1), len(start.hand2))]
    sizes += [(len(trick.hand1), len(trick.hand2)) for trick in trace(game, max_tricks)]
    plot_hand_sizes(sizes, game, "trick", path)


def draw_histogram(axes: Axes, histogram: Histogram, unit: str) -> None:
    """Counts with their Poisson errors on a log scale, and the fitted exponential tail."""
    width, games = histogram.binned(90)
    edges = [index * width - 0.5 for index in range(len(games) + 1)]
    middles = [edge + width / 2 for edge in edges[:-1]]
    axes.stairs(games, edges, fill=True, color=BLUE, alpha=0.3)
    errors = [math.sqrt(count) for count in games]
    axes.errorbar(
        middles,
        games,
        errors,
        fmt="none",
        ecolor=BLUE,
        elinewidth=0.8,
        label="games, ± one standard error",
    )
    if tail := histogram.tail:
        beyond = [
            (edge, middle)
            for edge, middle in zip(edges, middles, strict=False)
            if edge > tail.start
        ]
        share = -math.expm1(-width / tail.scale)
        fitted = [
            tail.games * share * math.exp((tail.start + 0.5 - edge) / tail.scale)
            for edge, _ in beyond
        ]
        label = f"fitted tail: scale {tail.scale:.1f} ± {tail.error:.2g} {unit}"
        axes.plot([middle for _, middle in beyond], fitted, color=ORANGE, label=label)
    mean, error = histogram.mean
    title = f"mean {mean:.2f} ± {error:.2g} {unit}" if mean and error else ""
    axes.set(
        xlabel=f"{unit} in a game",
        ylabel=f"games per {width} {unit}",
        xlim=(0, edges[-1]),
        title=title,
    )
    axes.set_ylim(0.5, 8 * max(*games, 1))
    axes.set_yscale("log")
    axes.legend(frameon=False, loc="upper right")


def plot_stats(stats: Stats, path: FilePath) -> None:
    """Draws the histograms of cards and of tricks."""
    figure, (left, right) = new_figure(path, panels=2)
    draw_histogram(left, stats.cards, "cards")
    draw_histogram(right, stats.tricks, "tricks")
    figure.suptitle(f"{stats.games:,} random deals of the {stats.deck} deck")
    save(figure, path)
