"""The CPU as a `Device`: the vector kernels where they fit, and the portable ones elsewhere."""

from collections.abc import Iterator

import numpy as np

from ...engine import screening
from ...engine.arrays import to_array
from ...engine.cards import Deck
from ...engine.kernels.jit import Integers
from ...engine.kernels.pools import ROUND
from ...engine.kernels.tokens import new_tables
from ..kernels import ranking
from ..kernels.dealing import Dealer, deal_round
from .device import parts_of
from .machine import cpu_name


class Cpu:
    name = cpu_name()
    remarks: tuple[str, ...] = ()

    def prepare(self, deck: Deck) -> None:
        screening.choose_kernel(deck)

    def survivors(
        self, deck: Deck, dealer: Dealer, starts: range, threshold: int
    ) -> Iterator[Integers]:
        at_once = ROUND if screening.fits_vectors(deck) else ROUND // 64
        for of_round in parts_of(starts, ROUND):
            number, skipped = divmod(of_round.start, ROUND)
            hands = deal_round(dealer, number)
            for part in parts_of(range(skipped, skipped + len(of_round)), at_once):
                yield screening.survivors(deck, hands, part, threshold) + number * ROUND

    def lengths(self, deck: Deck, ranks: range) -> Iterator[ranking.Lengths]:
        table, cards = new_tables(1, deck.court_cards)[0], to_array(deck.cards)
        for part in parts_of(ranks, 2**28 // deck.size**2):
            lengths = np.empty(len(part), np.uint16)
            ranking.measure(table, cards, deck.deals, part.start, lengths)
            yield lengths
