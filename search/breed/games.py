"""Gives names to an island's planes, so that `circuit` can treat its 32 games as one.

A `Plane` has one truth value for each game, and a `Number` is a list of planes, lowest bit first.
The players are A and B. Breeding swaps cards of two neighbouring ranks, such as king and ace. Such
a card is *seen* when play depends on which of the two it is. Its *stage* says how long ago that
was, from 1 (just seen) to 3 (*old*). Other cards have stage 0. `layout` draws the bits.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

from .gates import NONE, Number, Plane
from .layout import FIELDS, GAP_BITS, HEADER_BIT, HIGH_BIT, STAGE_BIT


class Token(NamedTuple):
    """A court card with the gap of plain cards above it."""

    gap: Number
    high: Plane
    stage: Number

    @staticmethod
    def of(bits: Number) -> Token:
        return Token(bits[:GAP_BITS], bits[HIGH_BIT], bits[STAGE_BIT:HEADER_BIT])

    @property
    def bits(self) -> list[Plane]:
        return [*self.gap, self.high, *self.stage]

    @property
    def is_swappable(self) -> Plane:
        return self.stage[0] | self.stage[1]

    @property
    def is_old(self) -> Plane:
        return self.stage[0] & self.stage[1]

    def penalty(self, lower: int) -> Number:
        """Returns how many cards this card demands, minus one so that it fits in two bits.

        `lower` says which two ranks breeding swaps: those that demand `lower` and `lower + 1`.
        """
        if lower == 3:
            return self.high, self.is_swappable
        if lower == 2:
            return self.is_swappable & ~self.high, self.high
        return self.high, ~self.is_swappable  # J and Q are swapped, so any other card is an ace

    def seen(self, where: Plane) -> Token:
        """Returns the token with its stage set back from 2 or 3 to 1, in the games of `where`."""
        odd, late = self.stage
        return self._replace(stage=(odd | (late & where), late & ~where))

    def older(self, where: Plane) -> Token:
        """Returns the token with its stage raised from 1 or 2 by one, in the games of `where`."""
        odd, late = self.stage
        return self._replace(stage=(odd ^ (where & (odd ^ late)), late | (odd & where)))

    def with_other_rank(self, where: Plane) -> Token:
        return self._replace(high=self.high ^ where)


@dataclass
class Games:
    lower: int  # the penalty of the lower of the two ranks that are swapped
    tokens: list[Token]

    split: Number  # hand A's token count; steps update only its lowest bit, and rely on `in_a`
    bottom_a: Number
    bottom_b: Number
    a_leads: Plane  # in the middle of a trick: whether A lays the next court card
    clock: Number  # at each overflow an epoch ends, and the cards grow older
    age: Number  # ticks since birth

    in_a: Number  # for each token, whether it is in hand A
    mid: Plane  # the game is in the middle of a trick
    fertile: Plane  # it had an old card of both ranks at the last service
    due: Plane  # it is old enough to be a survivor

    moved: Plane  # the game moved in the last step

    # What the island tells the service.
    ran: Plane  # the game still moved halfway through the round, so it ages in this round
    pace: Number  # what the round adds to its clock
    ticks: Plane  # whether the round adds to its age
    may_breed: Plane
    age_to_survive: Number
    age_to_keep: Number  # a younger game that the circuit cannot hold is dropped

    # What `depart` tells the island and `arrive`.
    parents: Plane  # go on the stack
    leavers: Plane  # go to the second stage
    free: Plane  # take a game from the stack
    sighted: Number  # which token is to be swapped: A's first, B's first, A's second, and so on
    sighted_is_high: Plane

    @staticmethod
    def read(planes: list[Plane], courts: int, lower: int) -> Games:
        tokens = [Token.of(planes[8 * row :]) for row in range(courts)]
        fields = {
            name: [planes[place] for place in places] if len(places) > 1 else planes[places[0]]
            for name, places in FIELDS.items()
        }
        games = Games(lower, tokens, **fields)  # type: ignore[arg-type]
        games.in_a = games.in_a[:courts]
        return games

    def write(self, planes: list[Plane]) -> None:
        for row, token in enumerate(self.tokens):
            planes[8 * row : 8 * row + HEADER_BIT] = token.bits
        for name, places in FIELDS.items():
            value = getattr(self, name)
            for place, plane in zip(places, value if len(places) > 1 else [value], strict=False):
                planes[place] = plane

    @property
    def is_alive(self) -> Plane:
        """Tells whether both hands hold a court card. Once one has none, it is sure to lose."""
        return self.in_a[0] & ~self.in_a[-1]

    def row_of(self, is_a: bool, depth: int) -> int:
        """Returns the index of the token that lies `depth` tokens under the top of a hand."""
        return depth if is_a else len(self.tokens) - 1 - depth

    def holds(self, is_a: bool, depth: int) -> Plane:
        """Tells whether a hand has a token `depth` tokens under its top, if `is_alive` holds."""
        if depth >= len(self.tokens) - 1:
            return NONE
        in_a = self.in_a[self.row_of(is_a, depth)]
        return in_a if is_a else ~in_a

    def token(self, is_a: bool, depth: int) -> Token:
        """Returns a hand's token at that depth, which is meaningless unless the hand `holds` it."""
        return self.tokens[self.row_of(is_a, depth % len(self.tokens))]
