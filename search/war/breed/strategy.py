"""The strategy `war-breed`: each batch grows one island, and rewinds its longest games."""

from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

import numpy as np

from ....engine.kernels.floyd import FINISHED
from ....engine.runs import Find, Settings
from ....engine.war.rules import Pack, Rules, variant
from ...strategies import register
from ...strategy import Batch, Tally
from .. import kernels
from ..players import MOVES, PERIOD, STATUS, new_player
from ..strategies import WarStrategy
from .island import ENDLESS, UNDECIDED, Island, Kept, grow, new_island
from .rewinding import MOST_NODES, Rewinder, Start
from .tables import breeding_tables

_LARGEST_BATCH, _SMALLEST_BATCH = 1 << 18, 1 << 8
_MOVES_IN_A_BATCH = 1 << 28
_FLOYDS_COST = 16  # moves of breeding, for each move of an endless game's lead-in and period
_SAMPLED_DEALS = 64
_SLICES = 8  # of a batch, between which it can rest or stop
_KEPT_GAMES = 256
_USUAL_WAITING = 64  # games on an island's stack
_GAMES_FOR_MOST_NODES = 1 << 24  # one game in so many is rewound with the largest budget
_FEWEST_NODES = 1 << 10


@cache
def _games_in_a_batch(deck: str) -> int:
    """Sizes a batch by a fixed sample, since an endless game costs as much as many that end."""
    pack, rules = variant(deck)
    _, outcomes = kernels.play_random(new_player(pack, rules, 1 << 16), 0, 0, _SAMPLED_DEALS)
    length = outcomes[:, MOVES] + outcomes[:, PERIOD]
    floyds = _FLOYDS_COST * np.where(length, length, 1 << 16) + pack.size**2
    cost = int(np.where(outcomes[:, STATUS] == FINISHED, length, floyds).sum())
    games = 1 << (_MOVES_IN_A_BATCH * _SAMPLED_DEALS // cost).bit_length() - 1
    return min(max(games, _SMALLEST_BATCH), _LARGEST_BATCH)


def window_step(pack: Pack) -> int:
    """Returns a step with which the window settles when about _USUAL_WAITING games wait."""
    return pack.size**2 // ((2 * pack.suits - 1) * _USUAL_WAITING) + 1


def grown_island(pack: Pack, rules: Rules, batch: Batch) -> Island:
    tables, player = breeding_tables(pack, rules), new_player(pack, rules)
    island = new_island(pack.size, _KEPT_GAMES, batch.key)
    slice_games = -(-batch.games // _SLICES)
    for played in range(0, batch.games, slice_games):
        batch.check_cancelled()
        grow(tables, island, player, min(slice_games, batch.games - played), window_step(pack))
    return island


def _budgets(games: int, lengths: list[int]) -> list[int]:
    """Gives the longest eighth of a batch's kept games their nodes for rewinding.

    A game gets half as many as one that is 1.6 times as rare. That favours the games that may
    become records, and keeps the time of rewinding near that of breeding.
    """
    best = lengths[: -(-len(lengths) // 8)]
    twice_as_rare = max((best[-1] - lengths[-1]) // 3, 1)  # in moves
    rarer_by = _GAMES_FOR_MOST_NODES * len(best) // games
    rare = best[-1] + twice_as_rare * (rarer_by.bit_length() - 1)
    halvings = (3 * max(rare - length, 0) // (2 * twice_as_rare) for length in best)
    most = MOST_NODES * games // _LARGEST_BATCH
    return [max(min(MOST_NODES >> count, most), _FEWEST_NODES) for count in halvings]


def _starts(kept: Kept, rewinder: Rewinder) -> Iterator[tuple[Start, int]]:
    """Plays kept games exactly. Yields each with its length or lead-in, and its period."""
    for ranks, left_size, length in zip(*kept, strict=True):
        if length:
            outcome = kernels.play_position(rewinder.player, ranks, int(left_size))
            yield Start(np.array([left_size, *ranks], np.uint8), outcome.moves), outcome.period


@register
class WarBreed(WarStrategy):
    name = "war-breed"

    def batch_games(self, settings: Settings) -> int:
        return _games_in_a_batch(settings.deck)

    def prepare(self, settings: Settings, backend: str) -> None:
        super().prepare(settings, backend)
        Rewinder(*variant(settings.deck)).compile()

    def search(self, batch: Batch) -> Iterator[Find | Tally]:
        pack, rules = variant(batch.settings.deck)
        island = grown_island(pack, rules, batch)
        rewinder = Rewinder(pack, rules, batch.check_cancelled)
        infinite, undecided = island.counts[[ENDLESS, UNDECIDED]].tolist()
        yield Tally({"infinite": infinite, "undecided": undecided})

        ending = []
        for kept in (island.longest, island.endless):
            for start, period in _starts(kept, rewinder):
                if period:
                    once_round = start._replace(moves=start.moves + period)
                    deal = rewinder.first_deal(once_round) or start
                    yield Find(rewinder.text_of(deal), None, period=period)
                elif start.moves:
                    ending.append(start)
        if ending:
            yield from self._long_games(batch, rewinder, sorted(ending, key=lambda s: -s.moves))

    def _long_games(self, batch: Batch, rewinder: Rewinder, starts: list[Start]) -> Iterator[Find]:
        """Rewinds the first few games. Any other that clears the bar gives its first even deal."""
        lengths = [start.moves for start in starts]
        for start, nodes in zip_longest(starts, _budgets(batch.games, lengths)):
            if nodes:
                deal = rewinder.longest_deal(start, nodes)
            elif start.moves >= batch.bar.cards:
                deal = rewinder.first_deal(start)
            else:
                return
            if deal:
                yield Find(rewinder.text_of(deal), deal.moves)
