"""Writes and reads the known cycles and pieces that `loops-from-known` starts from.

A *piece* is a stretch of cards from which cycles are built (see `pieces`).
"""

import json
from collections.abc import Iterable
from typing import NamedTuple

from ...engine.cards import Deck
from ...engine.notation import read_deal
from ...wording.errors import BadInputError
from .pieces import Piece


class Known(NamedTuple):
    """A stored piece, or a position on a stored cycle, that a run can start from."""

    is_piece: bool
    text: str
    credit: str


def written(known: Iterable[Known]) -> str:
    """Returns the known pieces and cycles as JSON, to be kept in a run's `Settings.start`."""
    return json.dumps(list(known), separators=(",", ":"))


def read_known(start: str | None, deck: Deck) -> list[Known]:
    try:
        known = [Known(*entry) for entry in json.loads(start or "")]
        for is_piece, text, _ in known:
            if is_piece:
                Piece.parse(text)
            else:
                read_deal(str(text), deck=deck)
    except (TypeError, ValueError, RecursionError):
        known = []
    if not known:
        raise BadInputError(
            f"no cycle or piece of the deck {deck} is known: build some from nothing first"
        )
    return known
