"""Pairs hands into *starts*, the numbered deals of a hunt, and screens them on any CPU.

A *pool* splits the deck in two, and shuffles each half SIDE times. Pairing each first hand with
each second hand gives SIDE squared starts for 2 * SIDE shuffles. All of a pool's starts share one
split of the deck, so for variety POOLS pools take turns, SIDE starts at a time. All the starts of
those pools make a *round*. `firsts` and `seconds` hold a round's hands, pool after pool.
"""

import numpy as np

from ...engine.kernels.forward import NOBODY, play_on
from ...engine.kernels.jit import Bytes, Integers, as_int64, copy, inline, kernel
from ...engine.kernels.tokens import Table, get_hands, load

SIDE = 128
POOLS = 16
ROUND = POOLS * SIDE * SIDE


@inline
def pairing(start: int) -> tuple[np.uint64, np.uint64]:
    """Returns the indices of a start's two hands in `firsts` and `seconds`.

    No hand occurs twice among the SIDE starts of one pool's turn.
    """
    number, side, pools = np.uint64(start), np.uint64(SIDE), np.uint64(POOLS)
    turn = number // side
    pool = turn % pools * side
    return pool + number % side, pool + (number + turn // pools) % side


@inline
def _deal(firsts: Bytes, seconds: Bytes, start: int, deal: Bytes) -> None:
    first, second = pairing(start)
    copy(deal, firsts[first])
    copy(deal[firsts.shape[1] :], seconds[second])


@kernel
def screen(
    table: Table, firsts: Bytes, seconds: Bytes, start: int, end: int, threshold: int
) -> Integers:
    """Returns, in order, the starts in `range(start, end)` that survive `threshold` cards.

    A game survives if both hands hold a court card after the trick that reaches the threshold.
    Unlike `vector_screen.screen`, this plays one game at a time, and works for any deck and CPU.
    """
    deal = np.empty(2 * firsts.shape[1], np.uint8)
    survivors, found = np.empty(end - start, np.int64), 0
    for number in range(start, end):
        _deal(firsts, seconds, number, deal)
        load(table, deal, firsts.shape[1])
        winner, _, _ = play_on(table, as_int64(2**62), threshold)
        leader, other = get_hands(table)
        if winner == NOBODY and leader.top < leader.bottom and other.top < other.bottom:
            survivors[found] = number
            found += 1
    return survivors[:found]
