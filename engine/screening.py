"""Screening: plays many starts fast, only to learn which last past a threshold.

About one start in a thousand does, and only those survivors are then played exactly. This module
chooses the fastest kernel for the CPU and the deck. Every kernel gives the same survivors.
"""

import os

import numpy as np

from .cards import Deck
from .errors import BadInputError, quoted
from .kernels import pools, vector_screen
from .kernels.jit import Bytes, Integers
from .kernels.lanes import cpu_features
from .kernels.tokens import new_tables

PORTABLE = "portable"
VECTOR_WIDTHS = {"vector64": 64, "vector32": 32, "vector16": 16}
_WIDEST_FIRST = {
    "avx512bw": "vector64",
    "avx2": "vector32",
    "sse4.1": "vector16",
    "neon": "vector16",
}


def _best_for_this_cpu() -> str:
    usable = (name for feature, name in _WIDEST_FIRST.items() if feature in cpu_features())
    return next(usable, PORTABLE)


def fits_vectors(deck: Deck) -> bool:
    """A token is one byte there, and each court card costs a row."""
    return deck.plain_cards <= 63 and 2 <= deck.court_cards <= 32


def chosen_kernel() -> str:
    """The kernel's name. `BMN_KERNEL` overrides the choice by CPU; any of them runs anywhere."""
    name = os.environ.get("BMN_KERNEL") or _best_for_this_cpu()
    if name not in (names := (*VECTOR_WIDTHS, PORTABLE)):
        raise BadInputError(f"BMN_KERNEL is {quoted(name)}: use one of {', '.join(names)}")
    return name


def choose_kernel(deck: Deck) -> str:
    """`chosen_kernel`, if that fits the deck."""
    name = chosen_kernel()
    return name if fits_vectors(deck) else PORTABLE


def most_cards_once_decided(deck: Deck) -> int:
    """How long a game can go on from a trick that leaves a player without court cards.

    That player soon runs out of cards, and the opponent lays no more than they do.
    """
    return deck.size + 2 * deck.plain_cards + 1


def survivors(deck: Deck, hands: tuple[Bytes, Bytes], starts: range, threshold: int) -> Integers:
    """The `starts` of these pools, in order, in which both players hold a court card after the
    trick that makes `threshold` cards laid. With no threshold, all of them."""
    if threshold <= 0:
        return np.arange(starts.start, starts.stop)
    name = choose_kernel(deck)
    if name == PORTABLE or threshold > vector_screen.MAX_THRESHOLD:
        table = new_tables(1, deck.court_cards)[0]
        return pools.screen(table, *hands, starts.start, starts.stop, threshold)
    blocks = vector_screen.new_blocks(deck.court_cards, VECTOR_WIDTHS[name])
    return np.sort(vector_screen.screen(blocks, *hands, starts.start, starts.stop, threshold))
