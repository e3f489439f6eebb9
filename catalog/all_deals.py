"""Lists every deal of the stored families or cycles, by playing their games backwards."""

from collections.abc import Iterator
from typing import NamedTuple

from ..engine.cards import COURTS, Deck
from ..engine.game import Game
from ..wording.errors import BadInputError, whole_number
from .store import queries
from .store.database import Catalog

# A family whose stored deals are too short may still have a longer one, so it is selected too,
# unless `breed` or `rewind` found it: those strategies store a family's longest deal.
_FAMILIES = """
SELECT deal, family, max(cards) AS longest FROM find LEFT JOIN run ON run.id = run
WHERE even AND find.deck = ?1 AND family NOT NULL GROUP BY family
HAVING longest >= ?2 OR NOT max(coalesce(strategy IN ('breed', 'rewind'), 0))
ORDER BY longest DESC, family"""


class Deal(NamedTuple):
    """A deal, led by hand 1, and its result. `family` is set if it ends, or else `cycle`."""

    deal: str
    hand1: str
    hand2: str
    deck: str
    family: str | None
    winner: int | None
    cards: int | None
    tricks: int | None
    cycle: str | None
    lead_in_cards: int | None
    lead_in_tricks: int | None
    period_cards: int | None
    period_tricks: int | None
    jacks1: int
    queens1: int
    kings1: int
    aces1: int
    jacks2: int
    queens2: int
    kings2: int
    aces2: int


def deals(
    catalog: Catalog, deck: Deck | str = "standard", *, min_cards: int = 0, infinite: bool = False
) -> Iterator[Deal]:
    """Yields every deal of the deck's stored families that lasts at least `min_cards`, whether or
    not the deal itself is stored. The deals come family by family, longest first within each. With
    `infinite`, it yields each deal that runs into a stored cycle instead."""
    name, least = Deck.parse(deck).name, whole_number("min_cards", min_cards, 0)
    if infinite and least:
        raise BadInputError("an endless game has no length: give --min-cards or --infinite")
    if infinite:
        cycles = queries.cycles(catalog, name, limit=0, reachable=True)
        games = [
            Game(one.position, name, "infinite", cycle=one.cycle, cycle_position=one.position)
            for one in cycles
        ]
    else:
        rows = catalog.tuples(_FAMILIES, name, least)
        games = [Game(deal, name, "finished", family=family) for deal, family, _ in rows]
    return (deal for game in games for deal in _deals_of(game, least))


def _deals_of(game: Game, min_cards: int) -> Iterator[Deal]:
    from ..engine.bulk import outcomes_of  # loads numba
    from ..engine.family import deals_reaching

    if min_cards and outcomes_of(deals_reaching(game, longest_only=True))[0].cards < min_cards:
        return
    found = deals_reaching(game)
    played = zip(found, outcomes_of(found), strict=True) if found else ()
    for deal, its in sorted(played, key=lambda pair: -pair[1].cards):
        if its.cards < min_cards:
            return
        ending = (game.family, its.winner, its.cards, its.tricks)
        endless = (game.cycle, its.cards, its.tricks, its.period_cards, its.period_tricks)
        figures = (None,) * len(ending) + endless if game.cycle else ending + (None,) * len(endless)
        courts = (hand.count(rank) for hand in deal for rank in COURTS)
        yield Deal._make((str(deal), *deal, game.deck, *figures, *courts))
