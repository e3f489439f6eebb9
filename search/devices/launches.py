"""The CUDA kernels: they hand each thread its share of `kernels.device` and gather the results.

Importing this needs the extra `cuda`, but no GPU.
"""

from typing import Any

import numpy as np
from numba import cuda

from ...engine.kernels import word_trick
from ...engine.kernels.jit import IS_SIMULATED, as_int64
from ...engine.kernels.tokens import new_tables
from ..kernels import breed_device, device, ranking
from ..kernels.arrangements import unrank
from ..kernels.breed_games import Plan
from ..kernels.dealing import Dealer

MAX_CARDS = word_trick.MAX_COURTS + word_trick.MAX_PLAIN
_IN_A_ROW = 64  # deals that a thread plays for each one that it unranks

_DECK_AND_HAND = MAX_CARDS + MAX_CARDS // 2
_TABLE = new_tables(1, word_trick.MAX_COURTS).shape[1]

# The simulator runs these kernels as Python, on wrapped arrays that compiled steps cannot take.
_bare: Any = np.asarray if IS_SIMULATED else cuda.jit(device=True)(lambda array: array)


@cuda.jit  # type: ignore[untyped-decorator]
def deal(deck: Any, seed: int, promising: bool, first_row: int, hands: Any) -> None:
    stream, cards = cuda.local.array(1, np.uint64), cuda.local.array(_DECK_AND_HAND, np.uint8)
    dealer = Dealer(_bare(deck), seed, promising)
    for row in range(cuda.grid(1), len(hands), cuda.gridsize(1)):
        device.deal_pair(stream, dealer, first_row + row, cards, _bare(hands)[row])


@cuda.jit  # type: ignore[untyped-decorator]
def screen(
    hands: Any, start: int, end: int, threshold: int, kept: Any, survivors: Any, counts: Any
) -> None:
    """`counts` become the number of survivors, and the most that any one thread had."""
    thread = cuda.grid(1)
    mine = _bare(kept)[thread]
    found = device.screen_share(
        _bare(hands), start + thread, end, cuda.gridsize(1), threshold, mine
    )
    if found:
        cuda.atomic.max(counts, 1, found)
        found = min(found, len(mine))
        slot = cuda.atomic.add(counts, 0, found)
        for index in range(found):
            survivors[slot + index] = mine[index]


@cuda.jit  # type: ignore[untyped-decorator]
def breed(
    generation: int,
    parents: Any,
    children: Any,
    survivors: Any,
    counts: Any,
    courts: int,
    plan: Any,
) -> None:
    """`counts` are of each generation, and last of the survivors. `plan` is a plain tuple."""
    tallies, thread = _bare(counts), cuda.grid(1)
    share = as_int64(thread), min(tallies[generation], len(parents)), as_int64(cuda.gridsize(1))
    shelves = (
        breed_device.Shelf(_bare(children), tallies[generation + 1 :]),
        breed_device.Shelf(_bare(survivors), tallies[len(tallies) - 1 :]),
    )
    if thread < share[1]:
        breed_device.grow_share(_bare(parents), share, courts, Plan(*plan), shelves)


@cuda.jit  # type: ignore[untyped-decorator]
def measure(deck: Any, deals: int, first: int, lengths: Any) -> None:
    table, cards = cuda.local.array(_TABLE, np.int16), cuda.local.array(MAX_CARDS, np.uint8)
    deal = cards[: len(deck)]
    for offset in range(cuda.grid(1) * _IN_A_ROW, len(lengths), cuda.gridsize(1) * _IN_A_ROW):
        unrank(_bare(deck), deals, first + offset, deal)
        ranking.measure_from(table, deal, _bare(lengths)[offset : offset + _IN_A_ROW])
