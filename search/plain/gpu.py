"""Deals and screens a hunt's numbered deals, or *starts*, on GPUs.

Starts are dealt in *rounds* of ROUND (see `pools`). A *stream* is one of a GPU's queues of work.
The kernels are in `screening.c` and `word_trick.c`.
"""

from collections.abc import Iterator
from functools import cache

import numpy as np

from ...engine.arrays import to_array
from ...engine.cards import Deck
from ...engine.kernels.jit import Integers
from ..devices.gpu import Gpu
from ..devices.stream import BLOCK, Stream, c_files, c_source
from . import screening
from .dealing import TRIES, Dealer
from .pools import POOLS, ROUND, SIDE

_SCREENING_THREADS = 8 * BLOCK  # of a multiprocessor
_ROWS, _BYTES_IN_A_ROW = POOLS * SIDE, 64  # of one round's hands
_ROOM_FOR_SURVIVORS = 4 * ROUND
_MOST_ROUNDS = 512  # in a launch, to bound its memory
_CHECKED_STARTS = range(5 * ROUND - (1 << 15), 5 * ROUND + (1 << 15))


@cache
def source() -> str:
    constants = {"POOLS": POOLS, "SIDE": SIDE, "TRIES": TRIES}
    constants["ROOM_FOR_SURVIVORS"] = _ROOM_FOR_SURVIVORS
    return c_source(constants, c_files(__package__, "word_trick.c", "screening.c"))


def _screened(
    stream: Stream, dealer: Dealer, starts: range, threshold: int
) -> tuple[int, Integers]:
    """Screens as many of the first `starts` as suit one launch of the kernel. Returns how many it
    screened, and the sorted numbers of those that survive.

    If the survivors overflow their buffer, it tries again with half as many rounds.
    """
    pacer, (first_round, skipped) = stream.pacers["screen"], divmod(starts.start, ROUND)
    rounds = pacer.next_work(min(-(-(skipped + len(starts)) // ROUND), _MOST_ROUNDS))
    hands = stream.room("hands", _MOST_ROUNDS * _ROWS * _BYTES_IN_A_ROW)
    survivors = stream.room("survivors", 4 * _ROOM_FOR_SURVIVORS)
    dealing = stream.sent("deck", dealer.deck), len(dealer.deck), dealer.seed, dealer.promising
    stream.launch(source(), "deal", rounds * _ROWS, *dealing, first_round * _ROWS, hands)
    dealing_seconds = stream.wait()
    while True:
        count = stream.sent("count", np.zeros(1, np.uint32))
        end = min(skipped + len(starts), rounds * ROUND)
        threads = stream.multiprocessors * _SCREENING_THREADS
        stream.launch(source(), "screen", threads, hands, skipped, end, threshold, survivors, count)
        seconds = dealing_seconds + stream.wait()
        (found,) = stream.fetched(count, 1, np.uint32).tolist()
        if found <= _ROOM_FOR_SURVIVORS:
            pacer.learn(rounds, seconds)
            numbers = stream.fetched(survivors, found, np.uint32).astype(np.int64)
            return end - skipped, np.sort(numbers) + first_round * ROUND
        rounds //= 2


def survivors(gpu: Gpu, dealer: Dealer, starts: range, threshold: int) -> Iterator[Integers]:
    """Yields, in parts, the numbers of the `starts` that outlast `threshold` cards.

    They are the same as those of `screening.survivors`. The threshold must be above 0.
    """
    return gpu.in_launches(lambda stream, left: _screened(stream, dealer, left, threshold), starts)


def check_against_the_cpu(gpu: Gpu, deck: Deck) -> None:
    """Screens a fixed sample of starts on each of the GPU's streams, and raises WorkError unless
    they all give the same survivors as the CPU."""
    dealers = [Dealer(to_array(deck.cards), 1, promising) for promising in (False, True)]
    starts, threshold = _CHECKED_STARTS, deck.size**2 // 4
    gpu.must_agree(
        lambda one: (
            part for dealer in dealers for part in survivors(one, dealer, starts, threshold)
        ),
        (
            part
            for dealer in dealers
            for part in screening.survivors(deck, dealer, starts, threshold)
        ),
    )
