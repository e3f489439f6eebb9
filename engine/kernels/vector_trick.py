"""Plays one trick of up to 64 games at once and counts its cards, for screening.

This module finds where each pile ends. `vector_hands` moves the cards, and explains how the hands
are stored. A `Lanes` has one value for each game.
"""

from .lanes import Lanes
from .tokens import ONE_PLAIN
from .vector_hands import Hands, Pile, Rows, collect, collect_short, lay, lay_short, opening_of


def _gap(token: Lanes) -> Lanes:
    return token >> 2


def measure_pile(laid: Rows) -> tuple[Pile, Lanes]:
    """Returns a trick's pile and its size in cards, given the tokens in the order of laying.

    The pile ends with the first court card that is paid in full.
    """
    courts, rank, answering = laid[0].filled(len(laid)), laid[0].filled(0), laid[0].filled(0)
    for index in reversed(range(len(laid) - 1)):
        its_rank, next_gap = laid[index] & 3, _gap(laid[index + 1])
        paid = next_gap > its_rank
        courts = paid.pick(index + 1, courts)
        rank = paid.pick(its_rank, rank)
        answering = paid.pick(0, answering + next_gap)
    payment = rank + 1
    return Pile(laid, courts, payment * ONE_PLAIN), _gap(laid[0]) + courts + answering + payment


def play_trick(hands: Hands) -> tuple[Hands, Lanes, Lanes]:
    """Returns the hands after a trick, the cards laid, and whether a player is out of court cards.

    In a game in which one is, the hands and the count of cards mean nothing.
    """
    hands, laid = lay(hands, opening_of(hands.tokens, ONE_PLAIN))
    pile, cards = measure_pile(laid)
    hands, decided = collect(hands, pile)
    return hands, cards, decided


def play_short_trick(hands: Hands, most_cards: Lanes) -> tuple[Hands, Lanes]:
    """Plays one trick in each game, at less cost than `play_trick`. Returns the hands and the
    number of cards laid. The deck must have more than SHORT_PILE court cards.

    A game stays unchanged, with 0 cards laid, if its trick has more than SHORT_PILE court cards,
    takes a player's last court card, or lays more than `most_cards` cards.
    """
    opening = opening_of(hands.tokens, ONE_PLAIN)
    pile, cards = measure_pile(lay_short(hands, opening))
    hands, waits = collect_short(hands, opening, pile, must_wait=most_cards.is_under(cards))
    return hands, waits.pick(0, cards)
