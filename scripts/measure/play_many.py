"""Times `bmn.play_many` beside yardstick.c, in turns, and prints the ratios. Needs a C compiler.

    python scripts/measure/play_many.py [ROUNDS]

One thread is timed by CPU time, as the yardstick is, and all cores by the clock. The time covers
the whole call on numpy's default integers, but not the shuffling, which the yardstick's includes.
"""

import os
import sys
import time
from collections.abc import Callable

import numpy as np
from strategies import built_yardstick, output_of, summary

import bmn
from bmn.engine.arrays import to_array

GAMES = 500_000


def main(rounds: int) -> None:
    deck = to_array(bmn.Deck.parse("standard").cards).astype(int)
    deals = np.random.default_rng(1).permuted(np.tile(deck, (GAMES, 1)), axis=1)
    usual = os.environ.get("BMN_KERNEL", "")

    def rate(kernel: str, threads: int | None, clock: Callable[[], float]) -> float:
        os.environ["BMN_KERNEL"], started = kernel, clock()
        bmn.play_many(deals[:, :26], deals[:, 26:], threads=threads)
        return GAMES / (clock() - started)

    cases = {
        "one thread": (usual, 1, time.process_time),
        "one thread, without vectors": ("portable", 1, time.process_time),
        "all cores": (usual, None, time.perf_counter),
    }
    for case in cases.values():  # compiles
        rate(*case)
    baselines, rates = [], {name: list[float]() for name in cases}
    with built_yardstick() as yardstick:
        for _ in range(rounds):
            baselines.append(output_of(yardstick, GAMES)[0]["games_per_second"])
            for name, case in cases.items():
                rates[name].append(rate(*case))

    print(f"Medians and ranges of {rounds} rounds.")
    print(f"yardstick: {summary([one / 1e6 for one in baselines])} million games/s")
    for name, measured in rates.items():
        ratios = [one / base for one, base in zip(measured, baselines, strict=True)]
        millions = summary([one / 1e6 for one in measured])
        print(f"play_many, {name}: {millions} million games/s, {summary(ratios)} x")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 5)
