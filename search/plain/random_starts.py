"""The strategies that deal every game afresh: `random` and `rewind`.

Both *screen* their deals, or *starts*: a fast kernel picks the *survivors* that outlast a
threshold, and only those are played exactly. `rewind` then plays each survivor backwards too. So a
start that lies in the middle of a long game is enough for it to find the whole game.
"""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import ClassVar

import numpy as np

from ...engine.arrays import deal_text, to_array
from ...engine.game import MAX_TRICKS
from ...engine.kernels import families
from ...engine.kernels.backward import new_workspace
from ...engine.kernels.forward import TABLES, play_all
from ...engine.kernels.jit import Bytes
from ...engine.kernels.tokens import new_tables
from ...engine.tail import tail_of
from ...tracking.runs import Find, Settings, Step
from ..devices import choice
from ..screened import SLICE, Screened, most_cards_once_decided, notable_rows, survivor_threshold
from ..strategies import register
from ..strategy import MAX_GAMES, Batch, Tally
from . import gpu, screening
from .dealing import Dealer, deals_at, start_dealt_as

_FINDS_IN_A_PART, _SMALLEST_PART = 256, 4096  # finds and games in a part of a `random` batch


def _survivors(batch: Batch, dealer: Dealer, starts: range, threshold: int) -> Iterator[Bytes]:
    """Yields the deals that survive `threshold` cards, up to SLICE at a time."""
    held = np.empty(0, np.int64)
    if batch.backend == choice.CPU or threshold <= 0:  # at 0, every start survives unplayed
        parts = screening.survivors(batch.deck, dealer, starts, threshold)
    else:
        parts = gpu.survivors(choice.gpu(batch.backend), dealer, starts, threshold)
    for found in parts:
        held = np.concatenate([held, found])
        batch.check_cancelled()
        while len(held) >= SLICE:
            yield deals_at(dealer, held[:SLICE])
            held = held[SLICE:]
            batch.check_cancelled()
    if len(held):
        yield deals_at(dealer, held)


def _parts(batch: Batch) -> Iterator[range]:
    """Splits a batch's game numbers into ranges, each at least twice as large as the one before,
    apart from the last.

    The caller screens each range with a threshold that follows the bar. Finds in the early, small
    ranges raise the bar, so fewer games of the large ones survive and have to be played exactly.
    """
    starts, tail, size = batch.game_numbers, tail_of(batch.deck), _SMALLEST_PART // 2
    while starts:
        size = max(2 * size, _FINDS_IN_A_PART * tail.games_for_one_of(batch.bar.cards))
        yield starts[:size]
        starts = starts[size:]


class _Dealing(Screened):
    """The base of both strategies, which pair up shuffled hands into starts and screen them."""

    def prepare(self, settings: Settings, backend: str) -> None:
        if backend != choice.CPU:
            gpu.check_against_the_cpu(choice.gpu(backend), settings.parsed_deck)
        super().prepare(settings, backend)  # its one game skips screening, so compile that below
        batch = Batch(settings, 0, 0, 0, 1)
        list(_survivors(batch, self.dealer(batch), batch.game_numbers, threshold=1))

    def dealer(self, batch: Batch) -> Dealer:
        return Dealer(to_array(batch.deck.cards), batch.seed, promising=False)

    def retrace(self, batch: Batch, find: Find) -> Iterable[Find | Tally]:
        cards = to_array(find.lineage[0].parent if find.lineage else find.deal)
        games = batch.game_numbers
        if len(cards) != batch.deck.size:
            return ()
        start = start_dealt_as(self.dealer(batch), cards, games.start, games.stop)
        return self.search(replace(batch, first_game=start, games=1)) if start >= 0 else ()


@register
class Random(_Dealing):
    """Screens uniformly random deals, and reports those that reach the bar or do not end."""

    name = "random"

    def batch_games(self, settings: Settings) -> int:
        tail = tail_of(settings.parsed_deck)
        games_for_one = tail.games_for_one_of(settings.min_cards or MAX_GAMES)
        return min(super().batch_games(settings), 256 * games_for_one)

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, dealer, cycles = batch.deck, self.dealer(batch), set[int]()
        tables = new_tables(TABLES, deck.court_cards)
        for starts in _parts(batch):
            threshold = max(batch.bar.cards - most_cards_once_decided(deck), 0)
            for deals in _survivors(batch, dealer, starts, threshold):
                outcomes = play_all(tables, deals, deck.size // 2, MAX_TRICKS)
                for row, cards in notable_rows(outcomes, batch.bar, cycles):
                    yield Find(deal_text(deals[row]), cards)


@register
class Rewind(_Dealing):
    """Screens random starts, and rewinds each survivor to the longest deal of its family."""

    name = "rewind"
    one_survivor_in: ClassVar[int] = 1024
    inexhaustible = 2**52  # with fewer deals, promising starts might never meet the best family

    def dealer(self, batch: Batch) -> Dealer:
        return super().dealer(batch)._replace(promising=batch.deck.deals > self.inexhaustible)

    def _starts(self, batch: Batch) -> Iterator[Bytes]:
        """Yields the deals to rewind, up to SLICE at a time. They are the batch's survivors. If
        there are none, they are its first SLICE deals, so that the batch still has a best game."""
        dealer, threshold = self.dealer(batch), survivor_threshold(batch, self.one_survivor_in)
        survivors = _survivors(batch, dealer, batch.game_numbers, threshold)
        first = next(survivors, None)
        yield deals_at(dealer, np.array(batch.game_numbers[:SLICE])) if first is None else first
        yield from survivors

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, bar = batch.deck, batch.bar
        work = new_workspace(deck.size, deck.court_cards, families.STACK_DEPTH)
        cycles = set[int]()
        for starts in self._starts(batch):
            deals, splits = starts.copy(), np.full(len(starts), deck.size // 2)
            outcomes = families.climb_families(work, deals, splits, bar.cards, MAX_TRICKS)
            for row, cards in notable_rows(outcomes, bar, cycles):
                start, deal = deal_text(starts[row]), deal_text(deals[row])
                yield Find(deal, cards, (Step(start, "rewind"),) if deal != start else ())
