"""Times whole hunts in turns, on one thread, and prints what `breed` gains on a baseline.

    python scripts/measure/breeding.py ROUNDS SECONDS [OTHER_PYTHON]

The baseline is `rewind`, or else `breed` of the bmn that is installed in OTHER_PYTHON. Run it with
the Python that this bmn is installed in, on a machine that is otherwise idle. It times this CPU's
own vector width, and then each narrower one of x86, by having numba compile for an older CPU.
"""

import math
import os
import statistics
import sys
from collections import Counter

from strategies import hunt, summary

from bmn.engine.kernels.lanes import cpu_features

LENGTHS = (3500, 4000, 4500)
NARROWER = {  # for a feature of this CPU, an older CPU that lacks it, and its own features
    "avx512bw": ("haswell", "+avx,+avx2,+bmi,+bmi2,+popcnt,+sse4.1,+sse4.2"),
    "avx2": ("nehalem", "+popcnt,+sse4.1,+sse4.2"),
}


def compare(rounds: int, seconds: int, other_python: str | None) -> None:
    baseline = ("breed", other_python) if other_python else ("rewind", sys.executable)
    contenders = {"breed": ("breed", sys.executable), "baseline": baseline}
    rates: dict[str, list[float]] = {name: [] for name in contenders}
    found = {name: Counter[int]() for name in contenders}
    spent = dict.fromkeys(contenders, 0.0)
    for number in range(rounds):
        for name, (strategy, python) in list(contenders.items())[:: -1 if number % 2 else 1]:
            rate, took, families = hunt(strategy, 1, seconds, LENGTHS, python)
            rates[name].append(rate)
            found[name] += families
            spent[name] += took

    ratios = [mine / theirs for mine, theirs in zip(*rates.values(), strict=True)]
    timing_error = statistics.stdev(ratios) / statistics.mean(ratios) / math.sqrt(rounds)
    for name in contenders:
        millions = summary([rate / 1e6 for rate in rates[name]])
        games = spent[name] * statistics.mean(rates[name])
        print(f"{name}: {millions} million games/s, about {games:.3g} games")
    print(f"games/s against the baseline: {summary(ratios)}")
    for length in LENGTHS:
        mine, theirs = (found[name][length] for name in contenders)
        line = f"families of {length}+ cards: {mine} against {theirs}"
        if mine and theirs:
            gain = mine / spent["breed"] / (theirs / spent["baseline"])
            error = gain * math.sqrt(1 / mine + 1 / theirs + timing_error**2)
            line += f", {gain:.2f} +/- {error:.2f} times as many a second"
        print(line)


def main(rounds: int, seconds: int, other_python: str | None = None) -> None:
    older = [cpu for feature, cpu in NARROWER.items() if feature in cpu_features()]
    print("This CPU's own width:")
    compare(rounds, seconds, other_python)
    for name, features in older:
        print(f"Compiled for {name}:")
        os.environ |= {"NUMBA_CPU_NAME": name, "NUMBA_CPU_FEATURES": features}
        compare(rounds, seconds, other_python)


if __name__ == "__main__":
    if len(sys.argv) not in (3, 4):
        sys.exit(__doc__)
    main(int(sys.argv[1]), int(sys.argv[2]), *sys.argv[3:])
