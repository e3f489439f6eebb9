"""Estimates the statistics of War from random deals."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...engine.game import chosen_seed
from ...engine.kernels.floyd import FINISHED, INFINITE, UNDECIDED
from ...engine.war.game import MAX_MOVES
from ...engine.war.rules import Pack, Rules, variant_name
from ...version import VERSION
from ...wording.errors import whole_number
from ...wording.shell import command_line
from ..samples import Estimate, Histogram, flattened, share_of, tallied
from ..strategy import MAX_GAMES
from .kernels import play_random
from .moves import DRAW, LEFT_WINS
from .players import MOVES, RESULT, STATUS, games_in_a_batch, new_player


@dataclass(frozen=True)
class WarStats:
    """Sums up a sample of games. Means, and shares of wins and draws, cover only finished games."""

    deck: str
    seed: int
    games: int
    infinite: int
    undecided: int
    draws: int
    wins_of_left: int
    moves: Histogram
    rules: Rules
    command: str  # the command line that repeats this sample, on any number of threads
    version: str = VERSION

    @property
    def estimates(self) -> dict[str, Estimate]:
        finished = self.moves.games
        return {
            **self.moves.estimates("moves"),
            "left_wins": share_of(self.wins_of_left, finished),
            "right_wins": share_of(finished - self.wins_of_left - self.draws, finished),
            "draw_share": share_of(self.draws, finished),
            "infinite_share": share_of(self.infinite, self.games),
            **self.moves.tail_estimates,
        }

    def as_dict(self) -> dict[str, Any]:
        names = ("games", "deck", "seed", "version", "command", "infinite", "undecided", "draws")
        row = {name: getattr(self, name) for name in names} | {"rules": str(self.rules)}
        return row | flattened(self.estimates, self.moves, "moves")


def stats(
    games: int = 1_000_000,
    deck: str | int = "standard",
    rules: Rules | None = None,
    *,
    suits: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    max_moves: int = MAX_MOVES,
    advance: Callable[[int], object] | None = None,
) -> WarStats:
    """Plays `games` random deals, and returns their statistics.

    A seed gives the same result on any number of threads. `advance` is called to report progress.
    """
    games = whole_number("games", games, 1, MAX_GAMES)
    pack, rules = Pack.parse(deck, suits), rules or Rules()
    seed, size = chosen_seed(seed), games_in_a_batch(pack, rules)

    def play(first: int) -> list[Counter[int]]:
        _, outcomes = play_random(
            new_player(pack, rules, max_moves), seed, first, min(size, games - first)
        )
        finished = outcomes[outcomes[:, STATUS] == FINISHED]
        return list(
            map(Histogram.tally, (outcomes[:, STATUS], finished[:, RESULT], finished[:, MOVES]))
        )

    statuses, results, moves = tallied(play, range(0, games, size), threads, advance)
    counts = statuses[INFINITE], statuses[UNDECIDED], results[DRAW], results[LEFT_WINS]
    sample = ["--games", games, *pack.options, "--seed", seed, *rules.options]
    sample += ["--max-moves", max_moves] if max_moves != MAX_MOVES else []
    command = command_line("bmn", "war", "stats", *sample)
    return WarStats(
        variant_name(pack, rules), seed, games, *counts, Histogram(moves), rules, command
    )
