"""Plays every deal of a small deck of War, under rules that leave nothing to chance."""

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ...engine.kernels.floyd import FINISHED, INFINITE
from ...engine.war.notation import dealt
from ...engine.war.rules import Pack, Rules, variant_name
from ...wording.errors import BadInputError
from ..backends.threads import Threads
from ..devices.machine import thread_count
from ..samples import Histogram
from .kernels import play_in_order
from .moves import LEFT_WINS
from .players import MOVES, PERIOD, RESULT, STATUS, arrangement, new_player

MAX_CENSUS_DEALS = math.factorial(14)
_BATCH = 1 << 17


@dataclass(frozen=True)
class Census:
    deck: str
    deals: int
    infinite: int
    left_wins: int
    longest_moves: int | None
    longest_deal: str | None  # the first in dictionary order
    periods: dict[int, int]  # how many deals end in a cycle of each period

    def as_dict(self) -> dict[str, Any]:
        return dict(vars(self))


class _Part(NamedTuple):
    periods: Counter[int]
    left_wins: int
    longest: tuple[int, int]  # moves, and minus the deal's number


def census_pack(cards: int, suits: int | None) -> Pack:
    pack = Pack.parse(cards, suits)
    if pack.arrangements > MAX_CENSUS_DEALS:
        raise BadInputError(
            f"a census takes at most {MAX_CENSUS_DEALS:.1e} deals: those of 14 cards in one suit, "
            "or of 16 cards in four"
        )
    return pack


def census(
    cards: int,
    rules: Rules,
    *,
    suits: int | None = None,
    threads: int | None = None,
    advance: Callable[[int], object] | None = None,
) -> Census:
    """Plays every deal of a deck of `cards` cards in `suits` suits, and sums up the results.

    `rules` must leave nothing to chance. If `advance` is given, it is called after each batch with
    the number of deals in that batch.
    """
    pack = census_pack(cards, suits)
    rules.require_fixed_order("a census")

    def play(first: int) -> _Part:
        ranks, player = arrangement(pack, first), new_player(pack, rules, 2**62)
        outcomes = play_in_order(player, ranks, min(_BATCH, pack.arrangements - first))
        moves = np.where(outcomes[:, STATUS] == FINISHED, outcomes[:, MOVES], 0)
        periods = Histogram.tally(outcomes[outcomes[:, STATUS] == INFINITE, PERIOD])
        left_wins = int((outcomes[:, RESULT] == LEFT_WINS).sum())
        return _Part(periods, left_wins, (int(moves.max()), -first - int(moves.argmax())))

    total = _Part(Counter(), 0, (0, 0))
    with Threads(play, thread_count(threads)) as workers:
        for first, part in workers.results(range(0, pack.arrangements, _BATCH)):
            total = _Part(
                total.periods + part.periods,
                total.left_wins + part.left_wins,
                max(total.longest, part.longest),
            )
            if advance:
                advance(min(_BATCH, pack.arrangements - first))
    moves, number = total.longest
    return Census(
        deck=variant_name(pack, rules),
        deals=pack.arrangements,
        infinite=total.periods.total(),
        left_wins=total.left_wins,
        longest_moves=moves or None,
        longest_deal=str(dealt(arrangement(pack, -number).tolist(), pack)) if moves else None,
        periods=dict(sorted(total.periods.items())),
    )
