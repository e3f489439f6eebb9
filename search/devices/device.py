"""What a strategy asks of the hardware that plays its games: a CPU, or a machine's GPUs.

Three jobs take nearly all of a search's time: screening dealt starts, growing trees of bred games,
and measuring deals for a census. Every device gives the same results for them, so a run's finds do
not depend on where it is played. Results come in parts, so that a batch can be dropped midway.
"""

from collections.abc import Iterator
from typing import NamedTuple, Protocol

from ...engine.cards import Deck
from ...engine.kernels.jit import Bytes, Integers
from ..kernels.breed_games import MAX_ROOTS, Plan, Survived
from ..kernels.dealing import Dealer
from ..kernels.ranking import Lengths

CPU, CUDA = "cpu", "cuda"  # as `--backend` names them
MAX_BRED_SURVIVORS = 2 * MAX_ROOTS  # of one wave


class Grown(NamedTuple):
    games: int  # roots and descendants
    survivors: Survived  # in no order


class Device(Protocol):
    name: str
    remarks: tuple[str, ...]  # that its user should hear at the start

    def prepare(self, deck: Deck) -> None:
        """Refuses a deck that it cannot serve."""

    def survivors(
        self, deck: Deck, dealer: Dealer, starts: range, threshold: int
    ) -> Iterator[Integers]:
        """As `engine.screening.survivors`, for starts that are numbered through the whole run."""

    def lengths(self, deck: Deck, ranks: range) -> Iterator[Lengths]:
        """As `ranking.measure_from`."""

    def prepare_to_breed(self, deck: Deck, roots: Bytes, plan: Plan) -> None:
        """Compiles `grow`. A GPU is tested on these roots."""

    def games_in_a_wave(self, deck: Deck) -> int:
        """How many games `grow` should be given at once: a fraction of a second's work."""

    def grow(self, deck: Deck, roots: Bytes, plan: Plan, most_games: int) -> Grown | None:
        """The whole trees of these roots. None if they have more games, or too little room."""


def parts_of(numbers: range, size: int) -> Iterator[range]:
    """Cut at the multiples of `size`."""
    for edge in range(numbers.start // size * size, numbers.stop, size):
        yield range(max(edge, numbers.start), min(edge + size, numbers.stop))
