"""Times whole hunts beside yardstick.c, in turns, and prints the ratios. Needs a C compiler.

    python scripts/measure/strategies.py [ROUNDS]

Run it with the Python that bmn is installed in, on a machine that is otherwise idle.
"""

import json
import math
import os
import statistics
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

# How often a uniform random deal lasts this many cards: 1.28 exp(-cards / 205.2).
SHARES = {3000: 5.7e-7, 3500: 5.0e-8, 4000: 4.4e-9}
SECONDS = 8


def output_of(*command: object) -> list[dict[str, Any]]:
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=True)
    return [json.loads(line) for line in done.stdout.splitlines()]


@contextmanager
def built_yardstick() -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        yardstick, source = Path(folder, "yardstick"), Path(__file__).with_name("yardstick.c")
        output_of(os.environ.get("CC", "cc"), "-O3", "-march=native", source, "-o", yardstick)
        yield yardstick


def bmn(python: str, *arguments: object) -> list[dict[str, Any]]:
    return output_of(python, "-P", "-m", "bmn", *arguments, "--json")


def hunt(
    strategy: str,
    threads: int,
    seconds: int,
    lengths: Collection[int],
    python: str = sys.executable,
) -> tuple[float, float, Counter[int]]:
    """Games a second, seconds, and the distinct families found of each length."""
    with tempfile.TemporaryDirectory() as folder:
        os.environ["BMN_HOME"] = folder  # away from the user's settings and journals
        db = ("--db", Path(folder, "hunt.db"))
        options = ("--threads", threads, "--time", seconds, "--min-cards", min(lengths))
        (run,) = bmn(python, "hunt", "--strategy", strategy, *options, *db)
        best = [row["cards"] for row in bmn(python, "top", "--ours", "--limit", 0, *db)]
    families = Counter({length: sum(cards >= length for cards in best) for length in lengths})
    return run["games"] / run["seconds"], run["seconds"], families


def summary(values: list[float]) -> str:
    return f"{statistics.median(values):.3g} ({min(values):.3g} to {max(values):.3g})"


def main(rounds: int) -> None:
    cases = [("breed", 1), ("rewind", 1), ("random", 1), ("climb", 1), ("breed", 2)]
    rates: dict[object, list[float]] = {case: [] for case in ("yardstick", *cases)}
    found = {case: Counter[int]() for case in cases}
    yardstick_games = dict.fromkeys(cases, 0.0)  # what it would have played in the same time
    with built_yardstick() as yardstick:
        for _ in range(rounds):
            baseline = output_of(yardstick, 3_000_000)[0]["games_per_second"]
            rates["yardstick"].append(baseline)
            for case in cases:
                rate, seconds, families = hunt(*case, SECONDS, SHARES)
                rates[case].append(rate)
                found[case] += families
                yardstick_games[case] += baseline * seconds

    print(f"Medians and ranges of {rounds} rounds; family counts have Poisson errors.")
    print(f"yardstick: {summary([rate / 1e6 for rate in rates['yardstick']])} million games/s")
    for case in cases:
        ratios = [rate / base for rate, base in zip(rates[case], rates["yardstick"], strict=True)]
        millions = summary([rate / 1e6 for rate in rates[case]])
        print(f"{case[0]}, threads {case[1]}: {millions} million games/s, {summary(ratios)} x")
        for length, share in SHARES.items():
            count, expected = found[case][length], yardstick_games[case] * share
            gain, error = count / expected, math.sqrt(count or 1) / expected
            print(f"  {count} families of {length}+ cards: {gain:.0f} +/- {error:.0f} x")
    scaling = [two / one for one, two in zip(rates["breed", 1], rates["breed", 2], strict=True)]
    print(f"two threads against one: {summary(scaling)}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
