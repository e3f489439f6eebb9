"""Checks a hunt's settings and gives them their one recorded spelling."""

from dataclasses import replace

from ..engine.cards import Deck
from ..engine.errors import BadInputError, whole_number
from ..engine.game import replay
from ..engine.notation import read_deal
from ..engine.records import Settings
from .strategy import strategy_for

MAX_HUNTED_CARDS = 256
MAX_GAMES = 2**62


def dealable(deck: Deck | str) -> Deck:
    """A deck that the compiled searches can deal."""
    deck = Deck.parse(deck)
    if deck.size % 2:
        raise BadInputError(f"deck {deck} has an odd number of cards, so it cannot be dealt evenly")
    if deck.size > MAX_HUNTED_CARDS:
        raise BadInputError(f"deck {deck} is too large: the limit here is {MAX_HUNTED_CARDS} cards")
    return deck


def checked(settings: Settings) -> Settings:
    deck, strategy = dealable(settings.deck), strategy_for(settings)
    if settings.start is not None and not strategy.takes_start:
        raise BadInputError(
            f"strategy {strategy.name} takes no start: use --from with --strategy climb"
        )
    floor = settings.min_cards
    return replace(
        settings,
        deck=deck.name,
        version=strategy.version,
        start=None if settings.start is None else _checked_start(settings.start, deck),
        min_cards=None if floor is None else max(whole_number("min_cards", floor, 0), 1),
        first_batch=whole_number("first_batch", settings.first_batch, 0, 2**38),
    )


def _checked_start(text: str, deck: Deck) -> str:
    written = read_deal(text, deck=deck)
    deal = written.position.led_by(written.first)
    if not deal.is_even:
        raise BadInputError("a climb must start from an even deal, and these hands differ in size")
    if replay(deal).cards is None:
        raise BadInputError("that deal never ends, so it has no length to improve on")
    return str(deal)
