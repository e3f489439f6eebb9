"""Words how a game stands to the published ones."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..engine.errors import printable
from ..engine.wording import length_of
from .hints import hint

if TYPE_CHECKING:
    from ..catalog.store.stored import StoredGame

NO_LIST = "No list of records is known for this deck and these rules."


def banner(*lines: str) -> str:
    rule = "*" * 58
    return "\n".join([rule, *(f"***  {printable(line)}" for line in lines), rule])


def record_banner(game: StoredGame) -> str:
    day = f" on {game.found_at[:10]}" if game.found_at else ""
    return banner(
        f"NEW RECORD: {length_of(game)}, on the {game.deck} deck",
        "It is longer than every published game.",
        game.deal,
        f"Found by {game.finder or 'somebody unnamed'}{day}.",
        "To prove it: " + hint("prove", game.family),
    )
