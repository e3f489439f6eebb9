"""Checks a hunt's settings and gives them their one recorded spelling."""

from dataclasses import replace

from ..engine.cards import Deck, is_war
from ..engine.errors import BadInputError, whole_number
from ..engine.records import Settings
from ..engine.variants import deck_name
from .strategy import batch_at, strategy_for

MAX_HUNTED_CARDS = 256
MAX_SURVIVOR_CARDS = 1_000_000


def dealable(deck: Deck | str) -> Deck:
    """A deck that the compiled searches can deal."""
    deck = Deck.parse(deck)
    if deck.size % 2:
        raise BadInputError(f"deck {deck} has an odd number of cards, so it cannot be dealt evenly")
    if deck.size > MAX_HUNTED_CARDS:
        raise BadInputError(f"deck {deck} is too large: the limit here is {MAX_HUNTED_CARDS} cards")
    return deck


def checked(settings: Settings) -> Settings:
    strategy = strategy_for(settings)
    if is_war(settings.deck) != strategy.plays_war:
        raise BadInputError(
            f"strategy {strategy.name} is not for the deck {settings.deck}: War has `bmn war hunt`"
        )
    deck = deck_name(settings.deck) if strategy.plays_war else dealable(settings.deck).name
    floor, threshold = settings.min_cards, settings.survivor_cards
    if threshold is not None and not strategy.screens:
        raise BadInputError(f"strategy {strategy.name} screens nothing: leave out --survivor-cards")
    settings = replace(
        strategy.checked(settings),
        deck=deck,
        version=strategy.version,
        min_cards=None if floor is None else max(whole_number("min_cards", floor, 0), 1),
        first_batch=whole_number("first_batch", settings.first_batch, 0),
        survivor_cards=threshold
        and whole_number("survivor_cards", threshold, 0, MAX_SURVIVOR_CARDS),
    )
    batch_at(settings, 0, settings.first_batch)
    return settings
