"""The heavy jobs of a batch (screening, breeding, counting), and the CPU's way to do them."""

from collections.abc import Iterator
from functools import cache
from typing import NamedTuple, Protocol

import numpy as np

from ...engine import screening
from ...engine.arrays import to_array
from ...engine.cards import Deck
from ...engine.errors import BadInputError, quoted
from ...engine.kernels.jit import Bytes, Integers
from ...engine.kernels.pools import ROUND
from ...engine.kernels.tokens import new_tables
from ...engine.kernels.vector_hands import SHORT_PILE
from ..kernels import breed_portable, breed_vector, ranking
from ..kernels.breed_games import MAX_ROOTS, TOO_LARGE, Plan
from ..kernels.dealing import Dealer, deal_round
from ..machine import cpu_name

CPU, CUDA = "cpu", "cuda"
MAX_BRED_SURVIVORS = 2 * MAX_ROOTS  # of one wave

_MAX_WAITING_CHILDREN = 1 << 15


class Grown(NamedTuple):
    games: int  # roots and descendants
    survivors: Bytes  # as in `breed_games`, in no order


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

    def prepare_to_breed(self, deck: Deck, roots: Bytes, plan: Plan) -> None:
        """Compiles `grow`. A GPU is tested on these roots."""

    def games_in_a_wave(self, deck: Deck) -> int:
        """How many games `grow` should be given at once: a fraction of a second's work."""

    def grow(self, deck: Deck, roots: Bytes, plan: Plan, most_games: int) -> Grown | None:
        """The whole trees of these roots. None if they have more games, or too little room."""


def breeding_kernel(deck: Deck) -> str:
    name = screening.choose_kernel(deck)
    return name if deck.court_cards > SHORT_PILE else screening.PORTABLE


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

    def prepare_to_breed(self, deck: Deck, roots: Bytes, plan: Plan) -> None:
        self.grow(deck, roots[:0], plan, 0)

    def games_in_a_wave(self, deck: Deck) -> int:
        return (1 << (25 if breeding_kernel(deck) == screening.PORTABLE else 31)) // deck.size**2

    def grow(self, deck: Deck, roots: Bytes, plan: Plan, most_games: int) -> Grown | None:
        count, height = roots.shape
        stack = np.empty((count + _MAX_WAITING_CHILDREN, height), np.uint8)
        survivors = np.empty((MAX_BRED_SURVIVORS, height), np.uint8)
        stack[:count] = roots
        if width := screening.VECTOR_WIDTHS.get(breeding_kernel(deck)):
            blocks, room = (
                breed_vector.new_blocks(height, width),
                breed_vector.Room(stack, survivors),
            )
            games, found = breed_vector.grow(blocks, room, count, plan, most_games)
            is_whole = games != TOO_LARGE
        else:
            left, games, found = breed_portable.grow_in_order(
                stack, count, plan, most_games, survivors
            )
            is_whole = not left
        return Grown(games, survivors[:found]) if is_whole else None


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
