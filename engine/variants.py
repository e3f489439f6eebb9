"""Names, lengths and replays for either game, told apart by the name of the deck."""

from .cards import Deck, is_war
from .errors import BadInputError
from .game import Game, replay
from .notation import read_deal
from .war import game as war
from .war import notation as war_notation
from .war.rules import variant, variant_name


def deck_name(deck: Deck | str) -> str:
    """The stored spelling of a deck, or of a variant of War."""
    return variant_name(*variant(str(deck))) if is_war(deck) else Deck.parse(deck).name


def length_column(deck: str) -> str:
    """Beggar-My-Neighbour is measured in cards, War in moves. See `Game.length`."""
    return "tricks" if is_war(deck) else "cards"


def replay_stored(deal: str, deck: object) -> Game:
    """Replays a deal on the reference rules of its deck's game. The result spells it as stored."""
    if not is_war(deck):
        return replay(read_deal(deal).position)
    (pack, rules), written = variant(str(deck)), war_notation.read_deal(deal)
    if sorted(written.left + written.right) != pack.ranks:
        raise BadInputError(f"the cards do not make the deck of {deck}")
    return war.replay(
        war_notation.dealt(written.left + written.right, pack, len(written.left)), rules
    )
