"""Chooses the vector kernel that suits the CPU and the deck. Every one gives the same results."""

import os

from ..wording.errors import BadInputError
from ..wording.quoting import quoted
from .cards import Deck
from .kernels.lanes import cpu_features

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
    """Tells whether the vector kernels can play the deck. They store a token in one byte, whose six
    bits for the count of plain cards hold at most 63, and they take 2 to 32 court cards."""
    return deck.plain_cards <= 63 and 2 <= deck.court_cards <= 32


def kernel_of_this_cpu() -> str:
    """Names the kernel that the environment variable `BMN_KERNEL` asks for, or else the fastest for
    this CPU. The variable may name any of them, since each can be compiled for any CPU."""
    name = os.environ.get("BMN_KERNEL") or _best_for_this_cpu()
    if name not in (names := (*VECTOR_WIDTHS, PORTABLE)):
        raise BadInputError(f"BMN_KERNEL is {quoted(name)}: use one of {', '.join(names)}")
    return name


def kernel_for(deck: Deck) -> str:
    """Names the kernel for a deck: this CPU's, or PORTABLE if the deck does not fit vectors."""
    name = kernel_of_this_cpu()
    return name if fits_vectors(deck) else PORTABLE
