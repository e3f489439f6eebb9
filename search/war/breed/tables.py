"""Turns a deck of War and its rules into the lookup tables that breeding and rewinding play by.

A *move* is one pile won, and a *war* is the extra cards laid after a tie. Breeding gives each card
its own number, from 0 for the weakest up, so that `card // suits` is its strength. Rewinding need
not tell equal cards apart, and uses their ranks as they are written in a deal.
"""

from collections.abc import Iterator
from functools import cache
from itertools import combinations, permutations, product
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ....engine.kernels.jit import Bytes, Integers
from ....engine.war.rules import Pack, Rules
from ..moves import Ranks

MAX_CARDS = 64
DOWN, UP = 0, MAX_CARDS  # added to a card, they give its two stamps (see `island`)
RANKS = 128  # a table that is indexed by two ranks has this many rows and columns
NO_PARTNER = -1
_MOST_WARS_REWOUND = 3  # in one move

Laid: TypeAlias = tuple[int, int]  # a card of a pile: its player, and how many they laid before it


class BreedingTables(NamedTuple):
    """The lookup tables for breeding. Those marked "by pair" are indexed by the two cards that are
    laid, as `left * MAX_CARDS + right`."""

    cards: int
    suits: int
    war_cards: int  # that each player lays in a war
    sorts: bool
    ranks: Ranks  # of each card, as written in a deal
    gain: NDArray[np.int8]  # by pair: 1 if left wins, -1 if right wins, and 0 for a tie
    pile: NDArray[np.uint16]  # by pair: a byte for each card that goes under, the first lowest
    stamps: NDArray[np.uint16]  # by pair: a byte for each stamp that their meeting sets, or 0
    partners: Integers  # by stamp: the first of its partners, which have consecutive numbers
    war_piles: Bytes  # by winner, number of wars and place in the pile: a `Laid`


class RewindingTables(NamedTuple):
    """The tables by which rewinding takes moves back.

    A *way* says where in a war's pile each card that the players laid has ended up. The ways in
    which the left player wins come first, and each player's short ways before their long ones.
    """

    cards: int
    war_cards: int
    sorts: bool
    wars_end_in_a_tie: bool  # whether the bottom two cards of a war's pile are always equal
    has_paired_hands: bool  # whether every pile, even a war's, is made of pairs that pass `is_pair`
    gain: NDArray[np.int8]  # by the left and the right rank, flattened
    is_pair: NDArray[np.bool_]  # by player and two ranks, flattened: can they go under in order?
    left_card: Bytes  # indexed likewise: the rank that left laid, or 0 if the two are not a pile
    ways: int  # for each winner
    laid: Integers  # by way: how many cards each player had laid
    sources: Bytes  # by way, player and card laid, flattened: its place, 1 for the very bottom


def _ranks_by_strength(pack: Pack, rules: Rules) -> list[int]:
    return sorted(set(pack.ranks), reverse=rules.one_high)


def _gain(left: int, right: int, strongest: int, rules: Rules) -> int:
    """Compares two cards: returns 1 if left's wins, -1 if right's wins, or 0 for a tie.

    Each card is given as its strength, from 0 for the lowest rank up to `strongest`.
    """
    is_upset = rules.low_beats_high and abs(left - right) == strongest
    return ((left > right) - (left < right)) * (-1 if is_upset else 1)


def _first_player(rules: Rules, winner: int) -> int:
    """Returns the player (0 left, 1 right) whose cards go under the winner's hand first."""
    return winner ^ int(rules.own_card_last[winner])


def _pile_order(rules: Rules, winner: int, wars: int) -> list[Laid]:
    """Lists the cards of a move with `wars` wars, as they go under the hand before any sorting."""
    first, war = _first_player(rules, winner), rules.face_down + 1
    players, last = (first, 1 - first), wars * war
    if rules.pile == "blocks":
        return list(product(players, range(last + 1)))
    if rules.pile == "deciders-first":
        earlier = [(player, depth) for depth in range(last) for player in (0, 1)]
        return [(player, last) for player in players] + earlier
    rounds = [range(max(top - war + 1, 0), top + 1) for top in range(last, -1, -war)]
    return [laid for depths in rounds for laid in product(players, depths)]


def _most_wars(pack: Pack, rules: Rules) -> int:
    """Returns the most wars in one move for which both players can have enough cards."""
    return (pack.size // 2 - 1) // (rules.face_down + 1) if pack.suits > 1 else 0


@cache
def breeding_tables(pack: Pack, rules: Rules) -> BreedingTables:
    ranks, suits = _ranks_by_strength(pack, rules), pack.suits
    gain, (pile, stamps) = np.zeros(MAX_CARDS**2, np.int8), np.zeros((2, MAX_CARDS**2), np.uint16)
    for cards in permutations(range(pack.size), 2):
        pair, (low, high) = cards[0] * MAX_CARDS + cards[1], sorted(cards)
        gain[pair] = _gain(cards[0] // suits, cards[1] // suits, len(ranks) - 1, rules)
        first = high if rules.order == "high" else cards[_first_player(rules, int(gain[pair] < 0))]
        pile[pair] = first | (low + high - first) << 8
        if high // suits - low // suits == 1:
            stamps[pair] = UP + low | DOWN + high << 8

    # Where the lowest beats the highest, those two ranks are unlike their neighbours.
    partners = np.full(2 * MAX_CARDS, NO_PARTNER, np.int64)
    for rank in range(rules.low_beats_high, len(ranks) - 1 - rules.low_beats_high):
        lower, upper = UP + rank * suits, DOWN + (rank + 1) * suits
        partners[lower : lower + suits], partners[upper : upper + suits] = upper, lower

    war_piles = np.zeros((2, _most_wars(pack, rules) + 1, MAX_CARDS, 2), np.uint8)
    for winner, wars in np.ndindex(war_piles.shape[:2]):
        order = _pile_order(rules, winner, wars)
        war_piles[winner, wars, : len(order)] = order
    by_card = np.repeat(np.array(ranks, np.int16), suits)
    return BreedingTables(
        pack.size,
        suits,
        rules.face_down + 1,
        rules.order == "high",
        by_card,
        gain,
        pile,
        stamps,
        partners,
        war_piles,
    )


def _sorted_pile_orders(wars: int) -> Iterator[list[Laid]]:
    """Yields each way in which a sorted pile can have been laid, in a move with `wars` wars and no
    card face down. The two cards of a tie lie side by side in a sorted pile."""
    for groups in combinations(range(wars + 2), wars):  # which of its ties and deciders are ties
        for depths, first in product(permutations(range(wars)), (0, 1)):
            ties, deciders = list(depths), [(first, wars), (1 - first, wars)]
            order: list[Laid] = []
            for group in range(wars + 2):
                order += product((0, 1), [ties.pop()]) if group in groups else [deciders.pop()]
            yield order


def _ways(pack: Pack, rules: Rules, winner: int) -> list[list[Laid]]:
    wars = range(1, min(_most_wars(pack, rules), _MOST_WARS_REWOUND) + 1)
    if rules.order != "high":
        return [_pile_order(rules, winner, count) for count in wars]
    # Sorting forgets the order of cards that lay face down, and there are too many to try.
    return [
        order for count in ([] if rules.face_down else wars) for order in _sorted_pile_orders(count)
    ]


@cache
def rewinding_tables(pack: Pack, rules: Rules) -> RewindingTables:
    ranks, sorts = _ranks_by_strength(pack, rules), rules.order == "high"
    gain = np.zeros((RANKS, RANKS), np.int8)
    is_pair = np.zeros((2, RANKS, RANKS), np.bool_)
    left_card = np.zeros((2, RANKS, RANKS), np.uint8)
    for (one, left), (other, right) in product(enumerate(ranks), repeat=2):
        gain[left, right] = _gain(one, other, len(ranks) - 1, rules)
        winner = int(gain[left, right] < 0)
        is_left_first = one > other if sorts else _first_player(rules, winner) == 0
        pile = (left, right) if is_left_first else (right, left)
        if one == other:
            is_pair[:, *pile] = True
        else:
            is_pair[winner, *pile], left_card[winner, *pile] = True, left
    if sorts:  # a war's pile can have any two cards side by side, whoever won it
        is_pair[:] = is_pair[0] | is_pair[1]

    ways = _ways(pack, rules, 0) + _ways(pack, rules, 1)
    sources = np.zeros((len(ways), 2, MAX_CARDS), np.uint8)
    for way, order in enumerate(ways):
        for place, (player, depth) in enumerate(reversed(order), 1):
            sources[way, player, depth] = place
    is_laid_in_pairs = rules.face_down == 0 and rules.pile != "blocks"
    return RewindingTables(
        pack.size,
        rules.face_down + 1,
        sorts,
        is_laid_in_pairs or rules.pile == "latest-first",
        pack.suits == 1 or sorts or is_laid_in_pairs,
        gain.ravel(),
        is_pair.ravel(),
        left_card.ravel(),
        len(ways) // 2,
        np.array([len(order) // 2 for order in ways], np.int64),
        sources.ravel(),
    )
