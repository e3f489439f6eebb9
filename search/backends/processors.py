"""The two heavy jobs of a batch, screening and counting, and the CPU's way to do them."""

from collections.abc import Iterator
from functools import cache
from typing import Protocol

import numpy as np

from ...engine import screening
from ...engine.arrays import to_array
from ...engine.cards import Deck
from ...engine.errors import BadInputError, quoted
from ...engine.kernels.jit import Integers
from ...engine.kernels.pools import ROUND
from ...engine.kernels.tokens import new_tables
from ..kernels import ranking
from ..kernels.dealing import Dealer, deal_round
from ..machine import cpu_name

CPU, CUDA = "cpu", "cuda"


class Processor(Protocol):
    """All give the same results. Those come in parts, so that a batch can be dropped."""

    name: str

    def prepare(self, deck: Deck) -> None:
        """Refuses a deck that it cannot serve."""

    def survivors(
        self, deck: Deck, dealer: Dealer, starts: range, budget: int
    ) -> Iterator[Integers]:
        """As `engine.screening.survivors`, for starts that are numbered through the whole run."""

    def lengths(self, deck: Deck, ranks: range) -> Iterator[ranking.Lengths]:
        """As `ranking.measure_from`."""


def parts_of(numbers: range, size: int) -> Iterator[range]:
    """Cut at the multiples of `size`."""
    for edge in range(numbers.start // size * size, numbers.stop, size):
        yield range(max(edge, numbers.start), min(edge + size, numbers.stop))


class Cpu:
    name = cpu_name()

    def prepare(self, deck: Deck) -> None:
        screening.choose_kernel(deck)

    def survivors(
        self, deck: Deck, dealer: Dealer, starts: range, budget: int
    ) -> Iterator[Integers]:
        at_once = ROUND if screening.fits_vectors(deck) else ROUND // 64
        for of_round in parts_of(starts, ROUND):
            number, skipped = divmod(of_round.start, ROUND)
            hands = deal_round(dealer, number)
            for part in parts_of(range(skipped, skipped + len(of_round)), at_once):
                yield screening.survivors(deck, hands, part, budget) + number * ROUND

    def lengths(self, deck: Deck, ranks: range) -> Iterator[ranking.Lengths]:
        table, cards = new_tables(1, deck.court_cards)[0], to_array(deck.cards)
        for part in parts_of(ranks, 2**28 // deck.size**2):
            lengths = np.empty(len(part), np.uint16)
            ranking.measure(table, cards, deck.deals, part.start, lengths)
            yield lengths


def checked_backend(backend: str) -> str:
    if backend not in (CPU, CUDA):
        raise BadInputError(f"unknown back end {quoted(backend)}: use {CPU} or {CUDA}")
    return backend


@cache
def processor(backend: str) -> Processor:
    if checked_backend(backend) == CPU:
        return Cpu()
    from .cuda import Gpus

    return Gpus()
