"""The CPU as a `Device`: the vector kernels where they fit, and the portable ones elsewhere."""

from collections.abc import Iterator

import numpy as np

from ...engine import screening
from ...engine.arrays import to_array
from ...engine.cards import Deck
from ...engine.kernels.jit import Bytes, Integers
from ...engine.kernels.pools import ROUND
from ...engine.kernels.tokens import new_tables
from ...engine.kernels.vector_hands import SHORT_PILE
from ..kernels import breed_portable, breed_vector, ranking
from ..kernels.breed_games import TOO_LARGE, Plan, Survived
from ..kernels.dealing import Dealer, deal_round
from .device import MAX_BRED_SURVIVORS, Grown, parts_of
from .machine import cpu_name

_MAX_WAITING_CHILDREN = 1 << 15


def breeding_kernel(deck: Deck) -> str:
    name = screening.choose_kernel(deck)
    return name if deck.court_cards > SHORT_PILE else screening.PORTABLE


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

    def prepare_to_breed(self, deck: Deck, roots: Bytes, plan: Plan) -> None:
        self.grow(deck, roots[:0], plan, 0)

    def games_in_a_wave(self, deck: Deck) -> int:
        return (1 << (25 if breeding_kernel(deck) == screening.PORTABLE else 31)) // deck.size**2

    def grow(self, deck: Deck, roots: Bytes, plan: Plan, most_games: int) -> Grown | None:
        count, height = roots.shape
        stack = np.empty((count + _MAX_WAITING_CHILDREN, height), np.uint8)
        survivors = Survived(*np.empty((2, MAX_BRED_SURVIVORS, height), np.uint8))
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
        return Grown(games, Survived(*(rows[:found] for rows in survivors))) if is_whole else None
