"""Times whole hunts of `breed` and `rewind` in turns, on one thread, and prints breeding's gain.

    python scripts/compare_breeding.py [ROUNDS [SECONDS]]

Run it with the Python that bmn is installed in, on a machine that is otherwise idle. BMN_KERNEL
chooses the kernel for both.
"""

import math
import statistics
import sys
from collections import Counter

from compare_yardstick import hunt, summary

LENGTHS = (3500, 4000, 4500)
STRATEGIES = ("breed", "rewind")


def main(rounds: int = 10, seconds: int = 15) -> None:
    rates: dict[str, list[float]] = {name: [] for name in STRATEGIES}
    found = {name: Counter[int]() for name in STRATEGIES}
    spent = dict.fromkeys(STRATEGIES, 0.0)
    for number in range(rounds):
        for name in STRATEGIES[:: -1 if number % 2 else 1]:
            rate, took, families = hunt(name, 1, seconds, LENGTHS)
            rates[name].append(rate)
            found[name] += families
            spent[name] += took

    ratios = [breed / rewind for breed, rewind in zip(*rates.values(), strict=True)]
    timing_error = statistics.stdev(ratios) / statistics.mean(ratios) / math.sqrt(rounds)
    for name in STRATEGIES:
        millions = summary([rate / 1e6 for rate in rates[name]])
        games = seconds * sum(rates[name])
        print(f"{name}: {millions} million games/s, about {games:.3g} games")
    print(f"games/s of breed against rewind: {summary(ratios)}")
    for length in LENGTHS:
        bred, rewound = (found[name][length] for name in STRATEGIES)
        line = f"families of {length}+ cards: {bred} against {rewound}"
        if bred and rewound:
            gain = bred / spent["breed"] / (rewound / spent["rewind"])
            error = gain * math.sqrt(1 / bred + 1 / rewound + timing_error**2)
            line += f", {gain:.2f} +/- {error:.2f} times as many a second"
        print(line)


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
