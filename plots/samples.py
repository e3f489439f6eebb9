"""Draws what many games show: the histograms of a sample or a census, and win rates."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ..engine.rules import USUAL
from ..wording.amounts import plural
from ..wording.errors import BadInputError
from ..wording.quoting import quoted
from .figures import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PURPLE,
    FilePath,
    check_picture,
    finished,
    new_figure,
    panel,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ..search.census.counting import Census
    from ..search.measure.stats import Stats
    from ..search.samples import Histogram
    from ..search.war.stats import WarStats

_USUAL_BINS = 90
_FEWEST_HANDS_DRAWN = 30
_RANKS = {
    "J": ("jacks", BLUE),
    "Q": ("queens", ORANGE),
    "K": ("kings", GREEN),
    "A": ("aces", PURPLE),
}


def draw_histogram(
    axes: Axes,
    histogram: Histogram,
    unit: str,
    bins: int | None = None,
    bin_width: int | None = None,
    scale: str = "log",
) -> None:
    """Draws a histogram of game lengths in `unit`, with error bars (Poisson) and the exponential
    curve that was fitted to the long games."""
    if scale not in ("log", "linear"):
        raise BadInputError(f"the scale is log or linear, not {quoted(scale)}")
    width, games = histogram.binned(bins, bin_width, usual=_USUAL_BINS)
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
        beyond = [edge for edge in edges[:-1] if edge > tail.start]
        share = -math.expm1(-width / tail.scale)
        fitted = [
            tail.games * share * math.exp((tail.start + 0.5 - edge) / tail.scale) for edge in beyond
        ]
        label = f"fitted tail: scale {tail.scale:.1f} ± {tail.error:.2g} {unit}"
        axes.plot([edge + width / 2 for edge in beyond], fitted, color=ORANGE, label=label)
    mean, error = histogram.mean
    title = f"mean {mean:.2f} ± {error:.2g} {unit}" if mean and error else ""
    axes.set(
        xlabel=f"{unit} in a game",
        ylabel=f"games per {width} {unit}",
        xlim=(0, edges[-1]),
        title=title,
    )
    most = max(*games, 1)
    axes.set_ylim((0.5, 8 * most) if scale == "log" else (0, 1.25 * most))
    axes.set_yscale(scale)
    axes.legend(frameon=False, loc="upper right")


def cite(figure: Figure, sample: Stats | WarStats) -> None:
    """Writes under a figure the command that reproduces it."""
    figure.supxlabel(f"{sample.command}   (bmn {sample.version})", size=8, color=GREY, wrap=True)


def _panels(
    stats: Stats, ax: Axes | Sequence[Axes] | None, path: FilePath | None, most: int
) -> list[Axes]:
    """Returns the axes in `ax` as a list, or if it is None, `most` axes in a new figure."""
    import numpy as np

    if path is not None:
        check_picture(path)
    if ax is None:
        figure = new_figure((4 + 3 * most, 4.8))
        variant = "" if stats.rules == USUAL else f": {stats.rules}"
        figure.suptitle(
            f"{stats.games:,} random deals of the {stats.deck} deck{variant}", wrap=True
        )
        cite(figure, stats)
        panels = list(figure.subplots(1, most, squeeze=False)[0])
        for axes in panels:
            axes.spines[["top", "right"]].set_visible(False)
    else:
        panels = list(np.array(ax, object).flat)
    if not 1 <= len(panels) <= most:
        raise BadInputError(f"there are {len(panels)} axes for {plural(most, 'panel')}")
    return panels


def plot_stats(
    stats: Stats,
    path: FilePath | None = None,
    *,
    ax: Axes | Sequence[Axes] | None = None,
    by: str | None = None,
    bins: int | None = None,
    bin_width: int | None = None,
    scale: str = "log",
) -> Figure:
    """Draws histograms of the games' lengths, in cards and in tricks, or only in the unit `by`.

    `ax` is a pair of axes for both, or one, which shows cards unless `by` says otherwise.
    """
    units = [by] if by else ["cards", "tricks"]
    panels = _panels(stats, ax, path, len(units))
    for axes, unit in zip(panels, units, strict=False):
        draw_histogram(axes, stats.histogram(unit), unit, bins, bin_width, scale)
    return finished(panels[0], path)


def plot_win_rates(
    stats: Stats, path: FilePath | None = None, *, ax: Axes | Sequence[Axes] | None = None
) -> Figure:
    """Draws how often a hand wins, against the number of court cards that it was dealt. A second
    panel does so for jacks, queens, kings and aces separately."""
    from matplotlib.ticker import MaxNLocator, PercentFormatter

    panels = _panels(stats, ax, path, 2)
    series = [{"court": ("court cards", BLUE)}, _RANKS]
    for axes, kinds, what in zip(panels, series, ("court cards", "cards of a rank"), strict=False):
        axes.axhline(
            1 / stats.rules.players, color=GREY, linestyle="--", linewidth=1, label="a fair share"
        )
        for kind, (label, colour) in kinds.items():
            rates = [
                r for r in stats.win_rates if r.kind == kind and r.hands >= _FEWEST_HANDS_DRAWN
            ]
            counts, shares = [r.count for r in rates], [r.share or 0 for r in rates]
            errors = [rate.share_error or 0 for rate in rates]
            if rates:
                axes.errorbar(
                    counts, shares, errors, fmt="o-", markersize=4, color=colour, label=label
                )
        axes.set(
            xlabel=f"{what} in the hand as dealt",
            ylabel="games won, ± one standard error",
            ylim=(0, 1),
        )
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.legend(frameon=False, loc="upper left")
    return finished(panels[0], path)


def plot_census(census: Census, path: FilePath | None = None, *, ax: Axes | None = None) -> Figure:
    """Draws how many deals have each length. The counts are exact, so there are no error bars."""
    axes, counts = panel(ax, path, size=(9, 4.6)), census.cards.counts
    axes.bar(list(counts), list(counts.values()), width=1, color=BLUE, linewidth=0, log=True)
    which = f"All {census.deals:,}" if census.finished else f"The first {census.deals:,}"
    claim = ", as their sender claims" if census.received else ""
    title = f"{which} deals of the deck {census.deck}{claim}"
    if counts:
        title += f"\nmean {census.cards.mean.value:.3f} cards, longest {max(counts)}"
        title += f", and {census.infinite:,} never end" if census.infinite else ""
    axes.set(
        xlabel="cards in a game", ylabel="deals", title=title, xlim=(0, None), ylim=(0.5, None)
    )
    return finished(axes, path)
