"""What a strategy asks of the hardware that plays its games: a CPU, or a machine's GPUs.

Two jobs take nearly all of a search's time: screening dealt starts, and measuring deals for a
census. Every device gives the same results for them, so a run's finds do not depend on where it is
played. Results come in parts, so that a batch can be dropped midway. Breeding brings its own
kernels for each device.
"""

from collections.abc import Iterator
from typing import Protocol

from ...engine.cards import Deck
from ...engine.kernels.jit import Integers
from ..kernels.dealing import Dealer
from ..kernels.ranking import Lengths

CPU, CUDA = "cpu", "cuda"  # as `--backend` names them
GPU_COURTS, GPU_PLAIN = 16, 63  # in the largest deck that a GPU plays


class Device(Protocol):
    name: str
    remarks: tuple[str, ...]  # that its user should hear at the start

    def prepare(self, deck: Deck) -> None:
        """Refuses a deck that it cannot serve. A GPU is tested on it against the CPU."""

    def survivors(
        self, deck: Deck, dealer: Dealer, starts: range, threshold: int
    ) -> Iterator[Integers]:
        """As `engine.screening.survivors`, for starts that are numbered through the whole run."""

    def lengths(self, deck: Deck, ranks: range) -> Iterator[Lengths]:
        """As `ranking.measure`."""


def parts_of(numbers: range, size: int) -> Iterator[range]:
    """Cut at the multiples of `size`."""
    for edge in range(numbers.start // size * size, numbers.stop, size):
        yield range(max(edge, numbers.start), min(edge + size, numbers.stop))
