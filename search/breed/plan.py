"""Works out breeding's constants for a deck: the two ranks to swap, and when a game survives.

The *circuit* is the logic that plays bred games. It counts a game's age in *ticks*, each a fixed
number of steps of play. A rank is given as its *penalty*, from 1 for a jack to 4 for an ace.
"""

from typing import NamedTuple

from ...engine.cards import Deck
from ...engine.tail import tail_of
from .layout import MAX_AGE, MAX_GAP, MOST_CARDS, MOST_COURTS, STEPS

_TRICKS_IN_100_STEPS = 72  # in a game that keeps going, counting steps lost waiting for a service
_MOST_PLAIN_FOR_A_COURT_CARD = 3  # with more, too many games meet a gap too wide for the circuit
_KEPT_FROM = 0.3  # `age_to_keep` as a share of `age_to_survive`


class Plan(NamedTuple):
    cards: int  # in the deck
    courts: int
    lower: int  # the penalty of the lower of the two ranks that are swapped
    rounds_in_a_tick: int  # a tick is the unit of a game's age
    cards_in_a_tick: int  # an estimate
    age_to_survive: int
    age_to_keep: int  # a younger game that the circuit cannot hold is dropped
    most_cards: int  # that the second stage plays, before it leaves a game to Floyd's detection


def lower_rank(deck: Deck) -> int:
    """Returns the lower penalty of the two ranks to swap, or 0 if no two are neighbours.

    They are the deck's highest two neighbouring ranks, since play tells those apart least often.
    """
    return next((low for low in (3, 2, 1) if deck.courts[low - 1] and deck.courts[low]), 0)


def obstacle(deck: Deck) -> str | None:
    """Returns the reason why the circuit cannot play a deck, or None if it can."""
    if not lower_rank(deck):
        return f"the deck {deck} has no neighbouring ranks to swap"
    if deck.court_cards > MOST_COURTS or deck.size > MOST_CARDS:
        return f"the deck {deck} has over {MOST_COURTS} court cards or {MOST_CARDS} in all"
    if deck.plain_cards > max(MAX_GAP, _MOST_PLAIN_FOR_A_COURT_CARD * deck.court_cards):
        return f"the deck {deck} has too few court cards among its plain ones to breed"
    return None


def plan_for(deck: Deck, survivor_cards: int) -> Plan:
    """Returns the plan that makes a game a survivor after about `survivor_cards` cards.

    That length is rounded to whole ticks. A game's age has only four bits, so a tick is the fewest
    rounds of play with which the length takes at most MAX_AGE ticks.
    """
    cards_in_a_round = max(tail_of(deck).cards_in(STEPS * _TRICKS_IN_100_STEPS) // 100, 1)
    rounds = -(-survivor_cards // cards_in_a_round)
    rounds_in_a_tick = -(-rounds // MAX_AGE) or 1
    age_to_survive = round(rounds / rounds_in_a_tick)
    return Plan(
        deck.size,
        deck.court_cards,
        lower_rank(deck),
        rounds_in_a_tick,
        rounds_in_a_tick * cards_in_a_round,
        age_to_survive,
        round(_KEPT_FROM * age_to_survive),
        most_cards=4 * deck.size**2,
    )
