"""Resolves a run's settings, once: checks them, spells them as recorded, and finds their strategy.

The hunt loop and the back ends then work with a `Search`, and know no strategy by name.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

from ..engine.cards import Deck, is_war
from ..engine.errors import BadInputError, whole_number
from ..engine.records import Settings
from ..engine.variants import deck_name
from .strategy import MAX_GAMES, Batch, Harvest, Strategy, notable, strategy_for

MAX_HUNTED_CARDS = 256
MAX_SURVIVOR_CARDS = 1_000_000


@dataclass(frozen=True)
class Search:
    """Settings with the strategy that they name."""

    settings: Settings
    strategy: Strategy

    @staticmethod
    def of(settings: Settings) -> Search:
        """Unchecked: for settings that come from `resolve`."""
        return Search(settings, strategy_for(settings))

    @cached_property
    def batch_games(self) -> int:
        return self.strategy.batch_games(self.settings)

    def batch_at(self, seed: int, index: int, games: int | None = None) -> Batch:
        """Batch number `index` of a run, cut short if it would have more than `games` games."""
        size = self.batch_games
        if index * size > MAX_GAMES:
            raise BadInputError(f"batch {index} is past the last game that a run can have")
        games = size if games is None else min(size, games)
        return Batch(self.settings, seed, index, index * size, games)

    def harvest(self, batch: Batch) -> Harvest:
        """Plays a batch."""
        finds = notable(self.strategy.search(batch), self.settings.min_cards)
        return Harvest(finds, dict(batch.tally), batch.pieces)


def dealable(deck: Deck | str) -> Deck:
    """A deck that the compiled searches can deal."""
    deck = Deck.parse(deck)
    if deck.size % 2:
        raise BadInputError(f"deck {deck} has an odd number of cards, so it cannot be dealt evenly")
    if deck.size > MAX_HUNTED_CARDS:
        raise BadInputError(f"deck {deck} is too large: the limit here is {MAX_HUNTED_CARDS} cards")
    return deck


def resolve(settings: Settings) -> Search:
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
    search = Search(settings, strategy)
    search.batch_at(0, settings.first_batch)
    return search
