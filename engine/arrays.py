"""Converts positions to and from the arrays that kernels take.

These hold each card as its *penalty value*: 0 for a plain card, and 1 to 4 for J, Q, K and A.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..wording.errors import BadInputError, whole_number
from .cards import MAX_CARDS, SYMBOLS, Position
from .dealing import dealt_in_blocks
from .rules import Rules

_PENALTIES = bytes(range(len(SYMBOLS)))
_TO_PENALTY = bytes.maketrans(SYMBOLS.encode(), _PENALTIES)
_TO_SYMBOL = bytes.maketrans(_PENALTIES, SYMBOLS.encode())


def to_array(cards: str) -> NDArray[np.uint8]:
    """Returns the penalty values of `-JQKA` text, skipping any `/`."""
    return np.frombuffer(cards.encode().translate(_TO_PENALTY, b"/"), np.uint8).copy()


def to_position(cards: NDArray[np.uint8], split: int | None = None) -> Position:
    """Gives hand 1 the first `split` cards, by default half, and hand 2 the rest."""
    text = cards.tobytes().translate(_TO_SYMBOL).decode()
    split = len(text) // 2 if split is None else split
    return Position(text[:split], text[split:])


def to_hands(cards: NDArray[np.uint8], sizes: list[int]) -> list[str]:
    return dealt_in_blocks(cards.tobytes().translate(_TO_SYMBOL).decode(), sizes)


def _split(cards: NDArray[Any], sizes: list[int]) -> list[NDArray[Any]]:
    return np.split(cards, np.cumsum(sizes)[:-1], axis=-1)


def deal_text(cards: NDArray[np.uint8]) -> str:
    """Writes a deal as `hand1/hand2`, with half of the cards in each hand."""
    return str(to_position(cards))


def checked_hands(hands1: Any, hands2: ArrayLike | None, rules: Rules) -> list[NDArray[Any]]:
    """Checks the hands of many games. Returns a 2-D array for each player, with a hand in each row.

    If `hands2` is None, `hands1` is either a list with such an array for each player, or one array
    with a whole deck in each row, which is cut into a hand for each player of `rules`. Numeric
    arrays are not copied. Error messages count rows from 0.
    """
    if hands2 is None and not (
        isinstance(hands1, list | tuple) and hands1 and np.array(hands1[0], object).ndim == 2
    ):
        (decks,) = _checked({"the decks": hands1})
        return _split(decks, rules.hand_sizes(decks.shape[1]))
    given = hands1 if hands2 is None else (hands1, hands2)
    rules.for_hands(len(given))
    return _checked({f"hands{seat}": hands for seat, hands in enumerate(given, 1)})


def _checked(given: dict[str, Any]) -> list[NDArray[Any]]:
    tables = {name: _table(hands, name) for name, hands in given.items()}
    first, *_ = tables.values()
    if sum(table.shape[1] for table in tables.values()) > MAX_CARDS:
        raise BadInputError(f"the hands have more than {MAX_CARDS:,} cards, which is the limit")
    for name, table in tables.items():
        if len(table) != len(first):
            raise BadInputError(
                f"hands1 has {len(first):,} rows and {name} {len(table):,}: a game needs both"
            )
        _check_penalties(table, name)
    return list(tables.values())


def _table(hands: Any, name: str) -> NDArray[Any]:
    try:
        table = np.asarray(hands)
    except ValueError:
        shapes = [np.array(hand, object).shape for hand in hands]
        row = next((row for row, shape in enumerate(shapes) if shape != shapes[0]), None)
        where = "its rows" if row is None else f"row {row} and row 0"
        raise BadInputError(f"{name} is no table: {where} differ in length or depth") from None
    if table.ndim != 2:
        raise BadInputError(
            f"{name} must be a 2-D array of penalty values, a hand a row, but its shape is "
            f"{table.shape}. `bmn.play` takes one game, or text"
        )
    if not table.shape[1]:
        raise BadInputError(f"the hands in {name} are empty")
    return table if table.dtype.kind in "iuf" else np.array(hands, object)


def _check_penalties(table: NDArray[Any], name: str) -> None:
    most = len(SYMBOLS) - 1
    if table.dtype == object:
        for (row, column), value in np.ndenumerate(table):
            whole_number(f"row {row}, column {column} of {name}", value, 0, most)
        return
    if table.dtype.kind == "f":
        wrong = (table < 0) | (table > most) | (table != table.round())
    else:  # viewed as unsigned, a negative number is too large
        wrong = table.view(table.dtype.str.replace("i", "u")) > most
    if wrong.any():
        row, column = divmod(int(wrong.argmax()), table.shape[1])
        raise BadInputError(
            f"row {row}, column {column} of {name} is {table[row, column]}, "
            f"but a penalty value is a whole number from 0 to {most}"
        )


def parts_of(numbers: range, size: int) -> Iterator[range]:
    """Cuts a range at the multiples of `size`."""
    for edge in range(numbers.start // size * size, numbers.stop, size):
        yield range(max(edge, numbers.start), min(edge + size, numbers.stop))
