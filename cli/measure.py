"""Commands that measure: `stats` and `bench`."""

from __future__ import annotations

import math
import sys
from typing import TYPE_CHECKING

import click

from .options import COUNT, DURATION, deck_option, output_options, seed_option, threads_option
from .output import Output, labelled, progress_bar, telling_of_compilation

if TYPE_CHECKING:
    from ..search.measure.samples import Estimate, Histogram
    from ..search.measure.stats import Stats
    from ..search.war.stats import WarStats

_BAR_WIDTH = 50


def with_error(estimate: Estimate) -> str:
    """A figure to the second digit of its standard error."""
    value, error = estimate
    if value is None:
        return "too few games to tell"
    if not error:
        return f"{value:g}"
    digits = max(1 - math.floor(math.log10(error)), 0)
    return f"{value:.{digits}f} +/- {error:.{digits}f}"


def histogram_text(histogram: Histogram, unit: str) -> str:
    """Bars on a log scale, on which an exponential tail is a straight line."""
    width, games = histogram.binned(24)
    block = "█" if "utf" in (sys.stdout.encoding or "").lower() else "#"
    lines = [f"{unit:>13} {'games':>13}  (bars on a log scale)"]
    for index, count in enumerate(games):
        bar = math.ceil(_BAR_WIDTH * math.log1p(count) / math.log1p(max(*games, 1)))
        span = f"{index * width}-{(index + 1) * width - 1}" if width > 1 else index
        lines.append(f"{span:>13} {count:>13,}  {block * bar}".rstrip())
    return "\n".join(lines)


def print_sample(sample: Stats | WarStats, histogram: Histogram, unit: str, out: Output) -> None:
    lines = {
        "games": f"{sample.games:,} of the deck {sample.deck}, seed {sample.seed}",
        "infinite": sample.infinite or None,
        "undecided": sample.undecided or None,
        **{name.replace("_", " "): with_error(value) for name, value in sample.estimates.items()},
    }
    out.one(sample.as_dict(), f"{histogram_text(histogram, unit)}\n\n{labelled(lines)}")


@click.command()
@click.option("--games", type=COUNT, default=1_000_000, help="Deals to play (1e6).")
@deck_option
@seed_option
@threads_option
@click.option("--plot", metavar="F", help="Draw the histograms to a .png, .svg or .pdf file.")
@output_options()
def stats(
    games: int, deck: str, seed: int | None, threads: int | None, plot: str | None, out: Output
) -> None:
    """Play independent, uniformly shuffled deals, and show how long they last.

    Each figure comes with one standard error.
    """
    from ..plots.figures import check_picture
    from ..plots.games import plot_stats
    from ..search.measure.stats import stats as sample

    if plot is not None:
        check_picture(plot)
    with telling_of_compilation(), progress_bar("games", games) as bar:
        result = sample(games, deck, seed=seed, threads=threads, advance=bar.update)
    print_sample(result, result.cards, "cards", out)
    if plot is not None:
        plot_stats(result, plot)


@click.command()
@click.option("--time", "seconds", type=DURATION, default="1s", help="For each measurement (1s).")
@click.option(
    "--backend",
    type=click.Choice(["cpu", "cuda"]),
    default="cpu",
    help="cuda tests and times a GPU.",
)
@output_options()
def bench(seconds: float, backend: str, out: Output) -> None:
    """Measure speeds on one thread, beside the plain Python rules.

    It also prints a signature, which a pure speed-up leaves unchanged.
    """
    from ..search.measure.bench import bench as measure

    with telling_of_compilation():
        result = measure(seconds, backend)
    speeds = {
        name: f"{rate:>12,.0f} games/s {result.times_reference[name]:>8,.0f} x the reference"
        for name, rate in result.games_per_second.items()
    }
    gains = {
        f"gain on {name}": f"breed should pass the record {gain:.1f} times as soon as rewind"
        for name, gain in result.breeding_gain.items()
    }
    signatures = {"signature": result.signature, "breed signature": result.breed_signature}
    lines = {"cpu": result.cpu, "kernel": result.kernel, **speeds, **gains, **signatures}
    out.one(result.as_dict(), labelled(lines))


COMMANDS = (stats, bench)
