"""What every builder of cycles starts from: a deck that it can serve, and perhaps known things."""

import json
from collections.abc import Iterable
from typing import NamedTuple

from ...engine.cards import Deck
from ...engine.errors import BadInputError
from ...engine.notation import read_deal
from ...engine.pieces import Piece
from ...engine.runs import Settings
from ..kernels.pieces import MAX_PIECE
from ..strategy import LOOPS, Strategy

MAX_JACKS = 6


class Builder(Strategy):
    """It runs in the hunt loop, with one "game" to a batch."""

    kind = LOOPS

    def batch_games(self, settings: Settings) -> int:
        return 1

    def checked(self, settings: Settings) -> Settings:
        deck = settings.parsed_deck
        if deck.size > MAX_PIECE or not 2 <= deck.courts[0] <= MAX_JACKS or deck.plain_cards < 4:
            raise BadInputError(
                f"cannot build cycles of the deck {deck}: it takes 2 to {MAX_JACKS} jacks, "
                f"4 plain cards or more, and at most {MAX_PIECE} cards"
            )
        return settings


class Known(NamedTuple):
    """Something to start from: a position on a cycle, or a piece."""

    is_piece: bool
    text: str
    credit: str


def written(known: Iterable[Known]) -> str:
    """As `Settings.start`, so that a run holds everything that its batches depend on."""
    return json.dumps(list(known), separators=(",", ":"))


def read_known(start: str | None, deck: Deck) -> list[Known]:
    try:
        known = [Known(*entry) for entry in json.loads(start or "")]
        for is_piece, text, _ in known:
            Piece.parse(text) if is_piece else read_deal(str(text), deck=deck)
    except (TypeError, ValueError, RecursionError):
        known = []
    if not known:
        raise BadInputError(
            f"no cycle or piece of the deck {deck} is known: build some from nothing first"
        )
    return known
