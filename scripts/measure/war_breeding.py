"""Measures how many long games of French War breeding finds a second, beside random deals.

    python scripts/measure/war_breeding.py [SECONDS]

Both play 52 cards on one thread, in turns, and breeding's games are counted before rewinding. Each
family counts once. Random deals give too few of the longest games to count, so that number is also
estimated from their own tail, which is exponential.
"""

import math
import sys
import time
from itertools import count

import numpy as np

from bmn.engine.war.rules import variant
from bmn.search.resolved import resolve
from bmn.search.war import kernels
from bmn.search.war.breed.strategy import grown_island
from bmn.search.war.players import MOVES, new_player

DECK = "war:52x4:french"
PACK, RULES = variant(DECK)
TAIL_FROM, LENGTHS = 1500, (3000, 3500)
RANDOM_GAMES = 100_000
PLAYER, SEARCH = new_player(PACK, RULES), resolve({"deck": DECK})


def random_lengths(turn: int) -> list[int]:
    lengths = kernels.play_random(PLAYER, 1, turn * RANDOM_GAMES, RANDOM_GAMES)[1][:, MOVES]
    return list(lengths[lengths >= TAIL_FROM])


def bred_lengths(turn: int) -> list[int]:
    kept = grown_island(PACK, RULES, SEARCH.batch_at(1, turn)).longest
    families: dict[tuple[int, ...], int] = {}
    for ranks, size in zip(kept.ranks, kept.left_sizes, strict=True):
        if (moves := kernels.play_position(PLAYER, ranks, size).moves) >= min(LENGTHS):
            ending = kernels.play_to_the_last_move(PLAYER, ranks, size), *ranks
            families[ending] = max(moves, families.get(ending, 0))
    return list(families.values())


def main() -> None:
    limit = float(sys.argv[1]) if sys.argv[1:] else 30
    found = {play: list[int]() for play in (random_lengths, bred_lengths)}
    seconds = dict.fromkeys(found, 0.0)
    for turn in count():
        for play, lengths in found.items():
            began = time.perf_counter()
            new = play(turn)
            if turn:  # the first may compile
                lengths += new
                seconds[play] += time.perf_counter() - began
        if sum(seconds.values()) > limit:
            break
    tail, bred = map(np.array, found.values())
    random_seconds, bred_seconds = seconds.values()
    scale = tail.mean() - TAIL_FROM + 0.5
    print(f"random: {turn * RANDOM_GAMES / random_seconds:,.0f} games/s, scale {scale:.0f} moves")
    print(f"breed: {turn * SEARCH.batch_games / bred_seconds:,.0f} games/s")
    for length in LENGTHS:
        expected = len(tail) * math.exp((TAIL_FROM - length) / scale)
        long_games = int((bred >= length).sum())
        ratio = long_games / bred_seconds / (expected / random_seconds)
        print(
            f"{length}+ moves: bred {long_games} in {bred_seconds:.1f} s, random "
            f"{(tail >= length).sum()} ({expected:.1f} by its tail) in {random_seconds:.1f} s: "
            f"{ratio:.1f} +/- {ratio / math.sqrt(long_games or 1):.1f} times"
        )


if __name__ == "__main__":
    main()
