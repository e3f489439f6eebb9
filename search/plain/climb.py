"""The strategy `climb`: plain hill-climbing, by swapping a card, moving one, or rewinding.

Swapping or moving a card changes the whole game after it, so the result is no better than a random
deal, and only the rewinding gains anything. The strategy is the baseline that breeding is measured
against, and it handles `--from` on decks that cannot be bred.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ...engine.arrays import deal_text, to_array
from ...engine.game import MAX_TRICKS, replay
from ...engine.kernels.backward import new_workspace
from ...engine.kernels.families import STACK_DEPTH
from ...engine.kernels.floyd import FINISHED
from ...engine.notation import read_deal
from ...tracking.runs import Find, Settings, Step
from ...wording.errors import BadInputError
from ..screened import Compiled, is_first_of_its_cycle, scaled
from ..strategies import register
from ..strategy import Batch
from . import climbing


@register
class Climb(Compiled):
    """Hill-climbs from random deals. Each batch's first climb is from the `--from` deal, if any."""

    name = "climb"
    mutations = ("swap", "move", "rewind")
    longest_trail = 256

    def checked(self, settings: Settings) -> Settings:
        if settings.start is None:
            return settings
        written = read_deal(settings.start, deck=settings.deck)
        deal = written.position.led_by(written.first)
        if not deal.is_even:
            raise BadInputError(
                "a climb must start from an even deal, and these hands differ in size"
            )
        if replay(deal).cards is None:
            raise BadInputError("that deal never ends, so it has no length to improve on")
        return replace(settings, start=str(deal))

    def batch_games(self, settings: Settings) -> int:
        return scaled(1 << 16, settings.parsed_deck)

    def search(self, batch: Batch) -> Iterator[Find]:
        deck, start, ordered = batch.deck, batch.settings.start, to_array(batch.deck.cards)
        work = new_workspace(deck.size, deck.court_cards, STACK_DEPTH)
        deals = np.zeros((self.longest_trail, deck.size), np.uint8)
        trail = climbing.Trail(deals, np.zeros(self.longest_trail, np.int64))
        played, key, cycles = 0, batch.key, set[int]()
        while played < batch.games:
            batch.check_cancelled()
            deals[0] = to_array(start) if start else ordered
            limits = (batch.games - played, MAX_TRICKS)
            games, last, status, cards, cycle_hash = climbing.climb(
                work, trail, (key, played), limits, not start
            )
            if status != FINISHED:
                if is_first_of_its_cycle(status, cycle_hash, cycles):
                    yield self._find(trail, last, None)
            elif cards >= batch.bar.cards:
                yield self._find(trail, last, cards)
            played, start = played + games, None

    def _find(self, trail: climbing.Trail, last: int, cards: int | None) -> Find:
        steps = zip(trail.deals[:last], trail.mutations[1:], strict=False)
        lineage = tuple(
            Step(deal_text(parent), self.mutations[mutation]) for parent, mutation in steps
        )
        return Find(deal_text(trail.deals[last]), cards, lineage)
