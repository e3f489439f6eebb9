"""Gathers what is known of one game, which `data/game.html` lays out as a page of its own."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...engine.cards import Position
from ...engine.game import Game, trace
from ...engine.wording import outcome
from ..single_games import AnyDeal
from ..store.database import Catalog
from ..store.queries import cycle_of, published
from ..store.stored import StoredGame
from ..verifying.proof import Proof, prove
from .templates import render

_CHART_WIDTH, _CHART_HEIGHT = 1000, 100  # as the viewer has them
_MOST_POINTS = 2000


class _Standing(NamedTuple):
    """A game's place beside the published families of its deck."""

    longer: int
    families: int
    record: StoredGame
    relative: StoredGame | None  # another deal of its own family that is published

    @property
    def rank(self) -> int:
        return self.longer + 1


def report_game(
    catalog: Catalog, deal: AnyDeal, *, title: str | None = None, **notation: Any
) -> str:
    """Returns the HTML page of a deal, stored or not, or of the find that an id stands for."""
    return page_of(catalog, prove(catalog, deal, **notation), title)


def page_of(catalog: Catalog, proof: Proof, title: str | None) -> str:
    game, found = proof.game, proof.provenance
    kind = f"of {game.cards:,} cards" if game.cards else "that never ends"
    return render(
        "game.html",
        title=title or f"A game of Beggar-My-Neighbour {kind}",
        game=game,
        outcome=outcome(game),
        find=found and found.find,
        run=found and found.run,
        cycle=cycle_of(catalog, game),
        standing=_standing(catalog, game),
        sizes=hand_sizes(game),
        proof=proof,
    )


def _standing(catalog: Catalog, game: Game) -> _Standing | None:
    if not (game.cards and game.even and (games := published(catalog, game.deck))):
        return None
    others = {one.family for one in games if (one.cards or 0) > game.cards} - {game.family}
    family = [one for one in games if one.family == game.family]
    relative = family[0] if family and all(one.deal != game.deal for one in family) else None
    return _Standing(len(others), len({one.family for one in games}), games[0], relative)


def hand_sizes(game: Game) -> list[str]:
    """Returns, for each hand, the points of the line that shows its cards after each trick."""
    tables = [Position.split(game.deal), *(trick.hands for trick in trace(game))]
    deck, last = len(game.deal) - 1, len(tables) - 1
    shown = [*range(0, last, last // _MOST_POINTS + 1), last]

    def point(trick: int, seat: int) -> str:
        share = len(tables[trick][seat]) / deck
        return f"{_CHART_WIDTH * trick / last:.1f},{_CHART_HEIGHT * (1 - share):.1f}"

    return [" ".join(point(trick, seat) for trick in shown) for seat in (0, 1)]
