"""Builds the HTML page of one game: gathers what is known of it, and fills in a template."""

from __future__ import annotations

from typing import Any, NamedTuple

from ...engine.card_games import card_game, outcome
from ...engine.cards import Position
from ...engine.game import Game, trace
from ...engine.war import game as war
from ...engine.war.rules import variant
from ..single_games import AnyDeal
from ..store.database import Catalog
from ..store.queries import cycle_of, published, representative
from ..store.stored import StoredGame
from ..verifying.proof import Proof, prove
from .rarity import rarity_of
from .templates import VIEWER_SCRIPTS, render

_CHART_WIDTH, _CHART_HEIGHT = 1000, 100  # as the viewer has them
_MOST_POINTS = 2000


class _Standing(NamedTuple):
    """How a game compares with the others of its deck."""

    rank: int | None  # None unless the game is on the record list
    record: StoredGame | None  # the longest published game
    relative: StoredGame | None  # another deal of its own family that is published


def report_game(
    catalog: Catalog, deal: AnyDeal, *, title: str | None = None, **notation: Any
) -> str:
    """Returns the HTML page of a deal, stored or not. For the id of a family, cycle or shape, it is
    the page of the find that `bmn.show` gives."""
    return page_of(catalog, prove(catalog, deal, **notation), title)


def page_of(catalog: Catalog, proof: Proof, title: str | None) -> str:
    game, found = proof.game, proof.provenance
    unit = "moves" if game.is_war else "cards"
    kind = f"of {game.length:,} {unit}" if game.length else "that never ends"
    return render(
        "war_game.html" if game.is_war else "game.html",
        scripts=["copying.js"] if game.is_war else VIEWER_SCRIPTS,
        title=title or f"A game of {proof.title} {kind}",
        command=card_game(game.deck).play_command(game),
        game=game,
        outcome=outcome(game),
        find=found and found.find,
        run=found and found.run,
        cycle=cycle_of(catalog, game),
        standing=_standing(catalog, game),
        rarity=rarity_of(game),
        sizes=hand_sizes(game),
        proof=proof,
    )


def _standing(catalog: Catalog, game: Game) -> _Standing | None:
    if not (game.length and game.even):
        return None
    games = published(catalog, game.deck)
    family = [one for one in games if one.family == game.family]
    relative = family[0] if family and all(one.deal != game.deal for one in family) else None
    best_of_family = representative(catalog, game.family or "") or {}
    is_listed = best_of_family.get("deal") == game.deal and not game.is_war
    return _Standing(catalog.rank(game) if is_listed else None, next(iter(games), None), relative)


def _sizes_by_trick(game: Game) -> list[tuple[int, ...]]:
    if not game.is_war:
        tables = [Position.split(game.deal), *(trick.hands for trick in trace(game))]
        return [tuple(map(len, hands)) for hands in tables]
    moves = war.trace(war.play(game, rules := variant(game.deck)[1]), rules)
    texts = [game.deal.split("/"), *([move.left, move.right] for move in moves)]
    return [tuple(len(hand.split()) for hand in hands) for hands in texts]


def hand_sizes(game: Game) -> list[str]:
    """Returns, for each hand, the SVG points of a line that charts its size after each trick."""
    sizes = _sizes_by_trick(game)
    deck, last = sum(sizes[0]), len(sizes) - 1
    shown = [*range(0, last, last // _MOST_POINTS + 1), last]

    def point(trick: int, seat: int) -> str:
        share = sizes[trick][seat] / deck
        return f"{_CHART_WIDTH * trick / last:.1f},{_CHART_HEIGHT * (1 - share):.1f}"

    return [" ".join(point(trick, seat) for trick in shown) for seat in (0, 1)]
