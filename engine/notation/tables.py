"""Reads the hands of any number of players."""

from __future__ import annotations

import re
from collections.abc import Sequence

from ...wording.errors import BadInputError
from ..dealing import dealt_in_blocks, dealt_in_turn
from ..rules import Rules
from . import Notation, WrittenHand

_BETWEEN_HANDS = re.compile("[/|]")


def hands_in(deal: object) -> Sequence[WrittenHand]:
    """Returns a deal's hands as written: a text split at each `/` or `|`, or the items of a list or
    tuple. For anything else the result is empty."""
    if isinstance(deal, str):
        return _BETWEEN_HANDS.split(deal)
    return deal if isinstance(deal, list | tuple) else ()


def read_table(deal: object, rules: Rules, notation: Notation) -> list[str]:
    """Returns each player's hand in `-JQKA`. `deal` is the hands, or one deck to deal out."""
    written = hands_in(deal)
    if len(written) != 1:
        rules.for_hands(len(written))
        if notation.alternate:
            raise BadInputError(f"--alternate deals out one deck, but this is {len(written)} hands")
        return notation.spelled(written)
    (cards,) = notation.spelled(written)
    sizes = rules.hand_sizes(len(cards))  # refuses too few cards, however they are dealt
    if notation.alternate:
        return dealt_in_turn(cards, rules.players, notation.last_on_top)
    return dealt_in_blocks(cards, sizes)
