"""Estimates a deck's mean game length, and how rare a game of a given length is."""

import random
from typing import NamedTuple

from ...engine.cards import Deck, Position
from ...engine.game import Game, replay
from ...tracking import odds
from ...tracking.runs import Settings

_SAMPLE = 2000  # deals, played for a deck whose odds are not known
_LARGEST_DECK, _MOST_TRICKS = 64, 2000  # so that the sample takes under a second


class Rarity(NamedTuple):
    mean_cards: int
    one_in: float | None  # one deal in this many lasts as long; None if no sampled deal did
    sample: int | None = None  # how many deals were played, if the figures come from a sample


def rarity_of(game: Game) -> Rarity | None:
    if game.is_war or not game.even:
        return None
    if game.deck == "standard":
        chance = game.cards and odds.chance_of_a_game(Settings("random"), game.cards)
        return Rarity(odds.MEAN_CARDS, 1 / chance if chance else None)
    if (deck := Deck.parse(game.deck)).size > _LARGEST_DECK or not (lengths := _sample(deck)):
        return None
    as_long = sum(cards >= game.cards for cards in lengths) if game.cards else 0
    return Rarity(
        round(sum(lengths) / len(lengths)), _SAMPLE / as_long if as_long else None, _SAMPLE
    )


def _sample(deck: Deck) -> list[int]:
    """Plays the same shuffled deals each time, and returns the lengths of those that end."""
    chance, half = random.Random(0), deck.size // 2
    packs = ("".join(chance.sample(deck.cards, deck.size)) for _ in range(_SAMPLE))
    games = (replay(Position(pack[:half], pack[half:]), 1, _MOST_TRICKS) for pack in packs)
    return [game.cards for game in games if game.cards]
