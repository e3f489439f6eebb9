"""Commands that measure: `stats` and `bench`."""

from __future__ import annotations

import math
import sys
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias

import click

from ..engine.card_games import length_of
from ..search.devices.choice import BACKENDS
from ..wording.amounts import abridged
from ..wording.times import duration
from .hints import as_typed_here
from .options import COUNT, DURATION, deck_option, output_options, seed_option, threads_option
from .output import Output, labelled, note, progress_bar, telling_of_compilation, then_plotting
from .rule_options import rule_options

if TYPE_CHECKING:
    from ..search.bench import Benchmark
    from ..search.measure.stats import Stats
    from ..search.samples import Estimate, Histogram
    from ..search.war.stats import WarStats

Bins: TypeAlias = tuple[int | None, int | None]  # the values of --bins and --bin-width

_BAR_WIDTH, _TEXT_BINS = 50, 24


def with_error(estimate: Estimate) -> str:
    """Formats an estimate as "value +/- standard error". Both are rounded to the error's second
    significant digit, or to whole numbers if the error is 10 or more."""
    value, error = estimate
    if value is None:
        return "too few games to tell"
    if not error:
        return f"{value:g} +/- 0" if error == 0 else f"{value:g}, from too few games for an error"
    digits = max(1 - math.floor(math.log10(error)), 0)
    return f"{value:.{digits}f} +/- {error:.{digits}f}"


def _bin_rows(width: int, games: list[int]) -> list[dict[str, int]]:
    return [
        {"from": index * width, "to": (index + 1) * width - 1, "games": count}
        for index, count in enumerate(games)
    ]


def histogram_text(
    histogram: Histogram, unit: str, bins: Bins = (None, None), scale: str = "log"
) -> str:
    """Draws a histogram of game lengths as text, with a bar for each bin. `unit` heads the column
    of lengths, and `scale` is "log" or "linear"."""
    width, games = histogram.binned(*bins, usual=_TEXT_BINS)
    block = "█" if "utf" in (sys.stdout.encoding or "").lower() else "#"
    size = math.log1p if scale == "log" else float
    lines, most = [f"{unit:>13} {'games':>13}  (bars on a {scale} scale)"], size(max(*games, 1))
    for row in _bin_rows(width, games):
        bar = math.ceil(_BAR_WIDTH * size(row["games"]) / most)
        span = f"{row['from']}-{row['to']}" if width > 1 else row["from"]
        lines.append(f"{span:>13} {row['games']:>13,}  {block * bar}".rstrip())
    return "\n".join(lines)


def _figures(sample: Stats | WarStats, command: str) -> dict[str, Any]:
    estimates = {name.replace("_", " "): with_error(one) for name, one in sample.estimates.items()}
    return {
        "games": f"{sample.games:,} of the deck {sample.deck}, seed {sample.seed}",
        "rules": str(sample.rules),
        "infinite": sample.infinite or None,
        "undecided": sample.undecided or None,
        **estimates,
        "version": f"bmn {sample.version}",
        "to repeat": command,
    }


def print_sample(sample: WarStats, out: Output) -> None:
    figures = labelled(_figures(sample, as_typed_here(sample.command)))
    out.one(sample.as_dict(), f"{histogram_text(sample.moves, 'moves')}\n\n{figures}")


def _print_stats(sample: Stats, out: Output, **view: Any) -> None:
    """Prints a sample's histogram or its win rates, as `view` asks, and then its statistics."""
    by, bins, command = view["by"] or "cards", (view["bins"], view["bin_width"]), sample.command
    for name, value in view.items():
        if value and (name, value) != ("scale", "log"):
            command += f" --{name.replace('_', '-')}" + ("" if value is True else f" {value}")
    if out.format == "json":
        return out.one(sample.as_dict(*bins) | {"command": command}, "")
    if view["wins"]:
        _print_win_rates(sample, out)
    elif out.is_text:
        print(histogram_text(sample.histogram(by), by, bins, view["scale"]))
    else:
        rows = _bin_rows(*sample.histogram(by).binned(*bins))
        out.rows(({"unit": by} | row for row in rows), ["unit", *rows[0]])
    if not out.is_text:
        return note(f"To repeat, with bmn {sample.version}: {command} --csv")
    lines = _figures(sample, command)
    if sample.longest:
        lines |= {"longest": length_of(sample.longest), "its deal": sample.longest.deal}
    return print("\n" + labelled(lines))


def _print_win_rates(sample: Stats, out: Output) -> None:
    from ..search.measure.win_rates import WinRate
    from ..search.samples import Estimate

    rows = [
        rate._asdict() | {"share won": with_error(Estimate(rate.share, rate.share_error))}
        for rate in sample.win_rates
    ]
    out.rows(rows, WinRate._fields, (*WinRate._fields[:4], "share won"))


@click.command()
@click.option(
    "--games", type=COUNT, default=1_000_000, help="Play this many deals. The default is 1e6."
)
@deck_option
@rule_options
@seed_option
@threads_option
@click.option(
    "--by",
    type=click.Choice(["cards", "tricks"]),
    help="Measure the games' lengths in cards or in tricks. The default is cards, and a plot "
    "shows both.",
)
@click.option("--bins", type=COUNT, help="Give the histogram at most N bins, of a round width.")
@click.option("--bin-width", type=COUNT, help="Make each bin exactly N wide, in place of --bins.")
@click.option(
    "--scale",
    type=click.Choice(["log", "linear"]),
    default="log",
    help="The scale of the histogram's counts. The default is log.",
)
@click.option(
    "--wins",
    is_flag=True,
    help="Show how often a hand wins, by its number of court cards, in place of the histogram.",
)
@click.option(
    "--plot",
    metavar="F",
    help="Draw the histograms, or with --wins the win rates, to a .png, .svg or .pdf file.",
)
@output_options(rows=True)
def stats(
    games: int,
    by: str | None,
    bins: int | None,
    bin_width: int | None,
    scale: str,
    wins: bool,
    plot: str | None,
    out: Output,
    **options: Any,
) -> None:
    """Play random deals, and show how long they last.

    The deals are independent and uniformly shuffled. Each figure comes with one standard error.
    With --csv it lists the histogram, with one row for each bin.

    \b
    bmn stats --players 4 --seed 1
    bmn stats --empty-loses --penalties 1,2,3,5 --wins --plot wins.png
    """
    from ..plots.figures import check_picture
    from ..plots.samples import plot_stats, plot_win_rates
    from ..search.measure.stats import stats as sample
    from ..search.samples import checked_bins

    checked_bins(bins, bin_width)
    if plot is not None:
        check_picture(plot)
    with telling_of_compilation(), progress_bar("games", games) as bar:
        result = sample(games, advance=bar.update, **options)
    view: dict[str, Any] = {"by": by, "bins": bins, "bin_width": bin_width, "scale": scale}
    with then_plotting(plot_win_rates if wins else partial(plot_stats, **view), result, plot):
        _print_stats(result, out, wins=wins, **view)


@click.command()
@click.option(
    "--time",
    "seconds",
    type=DURATION,
    default="1s",
    help="Time a hunt for six times this long, and each measurement of --all for this long. "
    "The default is 1s.",
)
@click.option(
    "--backend",
    type=click.Choice(BACKENDS),
    help="Choose the devices to test and time. The default is auto, which takes every device.",
)
@click.option(
    "--all",
    "everything",
    is_flag=True,
    help="Also time each strategy on one thread, and print signatures: hashes of fixed "
    "results, which a pure speed-up leaves unchanged.",
)
@output_options()
def bench(seconds: float, backend: str | None, everything: bool, out: Output) -> int:
    """Test and time the CPU and GPUs, and estimate the time to beat the record.

    Paste the output into any bug report. The exit status is 1 if a device fails its test.
    """
    from ..search.bench import bench as measure

    with telling_of_compilation():
        result = measure(seconds, backend, note, everything=everything)
    devices = (
        labelled(
            {
                f"device {number}": f"{device.name} ({device.driver})",
                "self-test": device.self_test,
                "speed": f"{abridged(device.games_per_second)} games/s, {device.busy:.0%} busy",
                "the record": _wait(device.seconds_to_record, "on this device alone"),
            }
        )
        for number, device in enumerate(result.devices, 1)
    )
    whole = {
        "a hunt": f"{result.hunt_games_per_second:,.0f} games/s on {result.backend}",
        "the record": _wait(result.seconds_to_record, "at that rate (extrapolated)"),
        "system": result.system,
    }
    parts = [*devices, labelled(whole), *([labelled(_other_figures(result))] if everything else [])]
    out.one(result.as_dict(), "\n\n".join(parts))
    return int(any(device.self_test != "passed" for device in result.devices))


def _wait(seconds: float | None, basis: str) -> str | None:
    return f"about {duration(seconds)} {basis}" if seconds else None


def _other_figures(result: Benchmark) -> dict[str, str]:
    speeds = {
        name: f"{rate:>14,.0f} games/s {result.times_reference[name]:>10,.0f} x the reference"
        for name, rate in result.games_per_second.items()
    }
    gains = {
        f"gain on {name}": f"breed should pass the record {gain:.1f} times as soon as rewind"
        for name, gain in result.breeding_gain.items()
    }
    return (
        speeds | gains | {"signature": result.signature, "breed signature": result.breed_signature}
    )


COMMANDS = (stats, bench)
