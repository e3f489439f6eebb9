"""Positions as the arrays of penalty values that kernels take."""

import numpy as np
from numpy.typing import NDArray

from .cards import SYMBOLS, Position

_PENALTIES = bytes(range(len(SYMBOLS)))
_TO_PENALTY = bytes.maketrans(SYMBOLS.encode(), _PENALTIES)
_TO_SYMBOL = bytes.maketrans(_PENALTIES, SYMBOLS.encode())


def to_array(cards: str) -> NDArray[np.uint8]:
    """The penalty values of `-JQKA` text. A `/` is passed over."""
    return np.frombuffer(cards.encode().translate(_TO_PENALTY, b"/"), np.uint8).copy()


def to_position(cards: NDArray[np.uint8], split: int | None = None) -> Position:
    """The first `split` cards, by default half, against the rest."""
    text = cards.tobytes().translate(_TO_SYMBOL).decode()
    split = len(text) // 2 if split is None else split
    return Position(text[:split], text[split:])


def deal_text(cards: NDArray[np.uint8]) -> str:
    """An even deal, as it is written."""
    return str(to_position(cards))
