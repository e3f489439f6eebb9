"""The strategies that deal every game afresh: `random` and `rewind`.

Both screen dealt starts, and play only the survivors exactly. `rewind` then plays each survivor
backwards too, so it finds a long family from a start anywhere along it, not only from its first.
"""

from collections.abc import Iterator

import numpy as np

from ...engine import screening
from ...engine.arrays import deal_text, to_array
from ...engine.game import MAX_TRICKS
from ...engine.kernels.backward import new_workspace
from ...engine.kernels.forward import TABLES, settle_all
from ...engine.kernels.jit import Bytes
from ...engine.kernels.tokens import new_tables
from ...engine.runs import Find, Settings, Step
from ..devices.choice import device_for
from ..kernels import climbing
from ..kernels.dealing import Dealer, deals_at, start_dealt_as
from ..strategy import Batch, register
from .screened import (
    ONLY_THE_BEST,
    SLICE,
    Screened,
    notable_rows,
    survivor_threshold,
)
from .tail import tail_of


def _survivors(batch: Batch, dealer: Dealer, threshold: int) -> Iterator[Bytes]:
    """The batch's deals that survive `threshold` cards. If none does, its first deals stand in."""
    starts = range(batch.first_game, batch.first_game + batch.games)
    held, seen = np.empty(0, np.int64), 0
    for found in device_for(batch.backend).survivors(batch.deck, dealer, starts, threshold):
        held, seen = np.concatenate([held, found]), seen + len(found)
        batch.check_cancelled()
        while len(held) >= SLICE:
            yield deals_at(dealer, held[:SLICE])
            held = held[SLICE:]
            batch.check_cancelled()
    if len(held) or not seen:
        yield deals_at(dealer, held if seen else np.array(starts[:SLICE]))


class _Dealing(Screened):
    """Screens starts that are dealt from pools."""

    def warm_up(self, settings: Settings) -> None:
        super().warm_up(settings)  # a single game needs no screening
        batch = Batch(settings, 0, 0, 0, 1)
        next(_survivors(batch, self.dealer(batch), threshold=1))

    def dealer(self, batch: Batch) -> Dealer:
        return Dealer(to_array(batch.deck.cards), batch.seed, promising=False)

    def game_that_starts_as(self, batch: Batch, deal: str) -> int | None:
        cards, first = to_array(deal), batch.first_game
        if len(cards) != batch.deck.size:
            return None
        start = start_dealt_as(self.dealer(batch), cards, first, first + batch.games)
        return start if start >= 0 else None


@register
class Random(_Dealing):
    """Random restarts: uniform deals, screened on the vector kernel."""

    name = "random"

    def batch_games(self, settings: Settings) -> int:
        tail = tail_of(settings.parsed_deck)
        games_for_one = tail.games_for_one_of(settings.min_cards or ONLY_THE_BEST)
        return min(super().batch_games(settings), 256 * games_for_one)

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, min_cards = batch.deck, batch.settings.min_cards or ONLY_THE_BEST
        threshold = min(
            min_cards - screening.most_cards_once_decided(deck),
            survivor_threshold(batch, batch.games),
        )
        tables, cycles = new_tables(TABLES, deck.court_cards), set[int]()
        for deals in _survivors(batch, self.dealer(batch), threshold):
            outcomes = settle_all(tables, deals, deck.size // 2, MAX_TRICKS)
            for row, cards in notable_rows(outcomes, min_cards, cycles):
                yield Find(deal_text(deals[row]), cards)


@register
class Rewind(_Dealing):
    """Random restarts, then the exact climb through each survivor's family."""

    name = "rewind"
    one_survivor_in = 1024
    inexhaustible = 2**52  # deals; a smaller deck's promising starts could all miss its best family

    def dealer(self, batch: Batch) -> Dealer:
        return super().dealer(batch)._replace(promising=batch.deck.deals > self.inexhaustible)

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, min_cards = batch.deck, batch.settings.min_cards or ONLY_THE_BEST
        work = new_workspace(deck.size, deck.court_cards, climbing.STACK_DEPTH)
        threshold, cycles = survivor_threshold(batch, self.one_survivor_in), set[int]()
        for starts in _survivors(batch, self.dealer(batch), threshold):
            deals, splits = starts.copy(), np.full(len(starts), deck.size // 2)
            outcomes = climbing.climb_families(work, deals, splits, min_cards, MAX_TRICKS)
            for row, cards in notable_rows(outcomes, min_cards, cycles):
                start, deal = deal_text(starts[row]), deal_text(deals[row])
                yield Find(deal, cards, (Step(start, "rewind"),) if deal != start else ())
