"""The strategy `census` plays every deal of a deck in order of rank, and counts their lengths.

A deal's rank is its index in the sorted list of all the deck's deals.
"""

from collections.abc import Iterator

import numpy as np

from ...engine.arrays import parts_of, to_array, to_position
from ...engine.cards import Deck, Position
from ...engine.game import replay
from ...engine.kernels.arrangements import deals_ranked
from ...engine.kernels.jit import Integers
from ...tracking.censuses import CENSUS_STRATEGY
from ...tracking.runs import Find, Settings
from ...wording.errors import BadInputError
from ..devices import choice
from ..screened import SLICE, Compiled
from ..strategies import register
from ..strategy import MAX_GAMES, Batch, Tally
from .lengths import check_against_the_cpu, lengths_of
from .ranking import OUTLASTS_CAP, Lengths

_BATCHES, _SMALLEST_BATCH, _LARGEST_BATCH = 4096, 1 << 18, 1 << 26


@register
class Exhaustive(Compiled):
    """Plays the deal of rank i as game i. Its tally counts the deals of each length and cycle."""

    name = CENSUS_STRATEGY
    command = "bmn census"
    plays_on_gpus = True

    def checked(self, settings: Settings) -> Settings:
        if (deck := settings.parsed_deck).deals > MAX_GAMES:
            raise BadInputError(
                f"deck {deck} has {deck.deals:.2g} deals, and a census takes {MAX_GAMES:.2g} at "
                "most: name a smaller deck, as in --deck 20:J2Q2K2"
            )
        return super().checked(settings)

    def batch_games(self, settings: Settings) -> int:
        share = 1 << (settings.parsed_deck.deals // _BATCHES).bit_length()
        return min(max(share, _SMALLEST_BATCH), _LARGEST_BATCH)

    def total_games(self, settings: Settings) -> int:
        return settings.parsed_deck.deals - settings.first_batch * self.batch_games(settings)

    def prepare(self, settings: Settings, backend: str) -> None:
        if backend != choice.CPU:
            check_against_the_cpu(choice.gpu(backend), settings.parsed_deck)
        super().prepare(settings, backend)

    def search(self, batch: Batch) -> Iterator[Find | Tally]:
        deck, first = batch.deck, batch.first_game
        ranks = range(first, min(first + batch.games, deck.deals))
        for lengths in lengths_of(deck, ranks, batch.backend):
            counts = np.bincount(lengths)
            seen = [length for length in np.flatnonzero(counts).tolist() if length != OUTLASTS_CAP]
            yield Tally({str(length): int(counts[length]) for length in seen})
            for deal in _deals(deck, first + np.flatnonzero(lengths == OUTLASTS_CAP)):
                game = replay(deal)
                yield Tally({str(game.cards or game.cycle or game.status): 1})
                yield Find(game.deal, game.cards)
            yield from _longest_first(batch, first, lengths)
            batch.check_cancelled()
            first += len(lengths)


def _deals(deck: Deck, ranks: Integers) -> Iterator[Position]:
    return map(to_position, deals_ranked(to_array(deck.cards), deck.deals, ranks))


def _longest_first(batch: Batch, first: int, lengths: Lengths) -> Iterator[Find]:
    """Yields as finds the games that reach the batch's bar, longest first.

    `lengths[i]` is the length of the deal of rank `first + i`. Each find may raise the bar, so it
    stops at the first deal that has become too short.
    """
    rows = np.flatnonzero(lengths >= batch.bar.cards)
    rows = rows[np.argsort(~lengths[rows], kind="stable")]  # `~` reverses an unsigned order
    for part in parts_of(range(len(rows)), SLICE):
        some = rows[part.start : part.stop]
        for deal, length in zip(_deals(batch.deck, first + some), lengths[some], strict=True):
            if length < batch.bar.cards:
                return
            yield Find(str(deal), int(length))
        batch.check_cancelled()
