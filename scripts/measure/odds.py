"""Holds the odds against a database's hunts of the standard deck, and estimates the record's cost.

    python scripts/measure/odds.py [results.db]

A run counts from its `--min-cards` on, since it stored every family of that length.
"""

import math
import sys
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.stats import chi2

import bmn
from bmn.tracking.odds import cards_needed, chance_of_a_game

TARGET, LENGTHS = 8345, range(4600, 7001, 300)
KINDS = {"breed": ("breed", 2), "rewind": ("rewind", 1), "breed of 0.4": ("breed", 1)}
SCALES, FACTORS = np.arange(170, 250, 0.2), np.arange(0.7, 1.4, 0.005)  # that the fit tries
HALF_OF_95_PERCENT = chi2.ppf(0.95, 1) / 2  # the fall in log likelihood at an interval's ends


class Hunt(NamedTuple):
    settings: bmn.Settings
    games: int
    least: int
    lengths: list[int]  # of its families of `least` cards or more


def hunts_of(catalog: bmn.Catalog, strategy: str, version: int) -> Iterator[Hunt]:
    families = "SELECT max(cards) AS cards FROM finds WHERE run = ? AND cards >= ? GROUP BY family"
    for run in bmn.runs(catalog):
        kind = (run["deck"], run["strategy"], run["strategy_version"], run["start"])
        if kind == ("standard", strategy, version, None) and (least := run["min_cards"]):
            settings = bmn.Settings(strategy, version=version, survivor_cards=run["survivor_cards"])
            lengths = [row["cards"] for row in catalog.rows(families, run["run"], least)]
            yield Hunt(settings, run["games"], least, lengths)


def row_for(hunts: list[Hunt], cards: int) -> str:
    """Gives the count with its exact Poisson interval, and what the odds predict."""
    counted = [hunt for hunt in hunts if hunt.least <= cards]
    found = sum(length >= cards for hunt in counted for length in hunt.lengths)
    predicted = sum(hunt.games * (chance_of_a_game(hunt.settings, cards) or 0) for hunt in counted)
    low, high = chi2.ppf(0.025, 2 * found) / 2 if found else 0, chi2.ppf(0.975, 2 * found + 2) / 2
    return f"{found} ({low:.3g} to {high:.3g}), predicted {predicted:.3g}"


def shape(hunt: Hunt, cards: int, scale: float) -> float:
    """Returns the odds' chance of a family of `cards` or more, but for a constant factor."""
    return (1 + (cards - cards_needed(hunt.settings)) / scale) * math.exp(-cards / scale)


def exposure(hunts: list[Hunt], scale: float) -> float:
    return sum(hunt.games * shape(hunt, hunt.least, scale) for hunt in hunts)


def log_likelihood(hunts: list[Hunt], scale: float) -> float:
    """Returns that of the lengths found, with the factor that gives their number."""
    densities = [
        math.log((length - cards_needed(hunt.settings)) / scale**2) - length / scale
        for hunt in hunts
        for length in hunt.lengths
    ]
    return sum(densities) - len(densities) * math.log(exposure(hunts, scale))


def print_fit(hunts: dict[str, list[Hunt]]) -> None:
    """Fits one scale to all the finds, and a factor to each strategy. It uses no shorter game."""
    bred = hunts["breed"]
    found, fits = sum(len(hunt.lengths) for hunt in bred), []
    for scale in SCALES:
        of_lengths = sum(log_likelihood(its, scale) for its in hunts.values())
        chance = found / exposure(bred, scale) * shape(bred[0], TARGET, scale)
        for factor in FACTORS:
            of_count = found * (math.log(factor) - factor)
            fits.append((of_lengths + of_count, scale, 1 / (chance * factor)))
    best = max(fits)
    likely = [fit for fit in fits if fit[0] >= best[0] - HALF_OF_95_PERCENT]
    for column, name in ((1, "scale"), (2, f"games of breed for {TARGET} cards")):
        values = [fit[column] for fit in likely]
        print(f"{name}: {best[column]:.4g} ({min(values):.4g} to {max(values):.4g})")


def main(path: str) -> None:
    with bmn.Catalog(path, read_only=True) as catalog:
        hunts = {name: list(hunts_of(catalog, *kind)) for name, kind in KINDS.items()}
    for name, its in hunts.items():
        lengths = [length for hunt in its for length in hunt.lengths]
        games = sum(hunt.games for hunt in its)
        print(f"{name}: {games:.3g} games, {len(lengths)} families, the longest {max(lengths)}")
        for cards in LENGTHS:
            print(f"  {cards}: {row_for(its, cards)}")
    print_fit(hunts)


if __name__ == "__main__":
    main(sys.argv[1] if len(sys.argv) > 1 else "results.db")
