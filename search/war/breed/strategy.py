"""The strategy `war-breed`: each batch breeds games of War, and rewinds the longest of them.

A *child* is a copy of a game with two cards swapped, such that its recent past stays the same.
Children wait on a stack to be played on. That stack and the best games so far are an *island*.
"""

from collections.abc import Iterator
from functools import cache
from itertools import zip_longest

import numpy as np

from ....engine.kernels.floyd import FINISHED
from ....engine.war.rules import Pack, Rules, variant
from ....tracking.runs import Find, Settings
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
_FLOYDS_COST = 16  # each move of an endless game's lead-in and period costs this many bred moves
_SAMPLED_DEALS = 64
_SLICES = 8  # of a batch, between which it can rest or stop
_KEPT_GAMES = 256
_USUAL_WAITING = 64  # games on an island's stack
_GAMES_FOR_MOST_NODES = 1 << 24  # one game in so many is rewound with the largest budget
_FEWEST_NODES = 1 << 10


@cache
def _games_in_a_batch(deck: str) -> int:
    """Returns how many games a batch should have, so that it plays about _MOVES_IN_A_BATCH moves.

    It estimates the moves of a game from a fixed sample of deals, and rounds down to a power of
    two. An endless game counts for more moves, since Floyd's detection has to play it again.
    """
    pack, rules = variant(deck)
    _, outcomes = kernels.play_random(new_player(pack, rules, 1 << 16), 0, 0, _SAMPLED_DEALS)
    length = outcomes[:, MOVES] + outcomes[:, PERIOD]
    floyds = _FLOYDS_COST * np.where(length, length, 1 << 16) + pack.size**2
    cost = int(np.where(outcomes[:, STATUS] == FINISHED, length, floyds).sum())
    games = 1 << (_MOVES_IN_A_BATCH * _SAMPLED_DEALS // cost).bit_length() - 1
    return min(max(games, _SMALLEST_BATCH), _LARGEST_BATCH)


def window_step(pack: Pack) -> int:
    """Returns how many cards of a game's past a swap must leave unchanged, for each waiting child.

    A fuller stack thus admits fewer children. The number is chosen so that about _USUAL_WAITING
    children wait.
    """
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
    """Returns how many positions to search in rewinding each of the longest eighth of `lengths`.

    `lengths` are those of the best games in a batch of `games`, longest first. From their spread it
    estimates how rare a game of each length is. Within fixed limits, a game's budget doubles each
    time that it is 1.6 times as rare. That favours the games that may become records, and makes
    rewinding take about as long as breeding.
    """
    best = lengths[: -(-len(lengths) // 8)]
    twice_as_rare = max((best[-1] - lengths[-1]) // 3, 1)  # in moves
    rarer_by = _GAMES_FOR_MOST_NODES * len(best) // games
    rare = best[-1] + twice_as_rare * (rarer_by.bit_length() - 1)
    halvings = (3 * max(rare - length, 0) // (2 * twice_as_rare) for length in best)
    most = MOST_NODES * games // _LARGEST_BATCH
    return [max(min(MOST_NODES >> count, most), _FEWEST_NODES) for count in halvings]


def _starts(kept: Kept, rewinder: Rewinder) -> Iterator[tuple[Start, int]]:
    """Plays the games in `kept` again by the full rules, since breeding cuts some games short.

    Yields each one's start, and its cycle's length in moves (0 if it has no cycle). For an endless
    game, `Start.moves` counts the moves before the cycle.
    """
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
        """Yields the finds from `starts`, which are positions with the longest game first.

        The first few are rewound. Each other one that reaches the bar is played forwards, to its
        first position whose hands have the sizes of a deal.
        """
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
