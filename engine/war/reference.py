"""The rules of War, written plainly. The kernels are checked against this independent code.

In a *move*, both players lay a card, and the higher one wins the pile. A tie starts a *war*, in
which both lay more cards.
"""

from collections.abc import Callable, Sequence
from itertools import zip_longest
from typing import NamedTuple

from .rules import Pack, Rules

Cards = tuple[int, ...]


class State(NamedTuple):
    """Holds the hands between two moves. The game is over when one is empty, or both in a draw."""

    left: Cards
    right: Cards

    @property
    def is_over(self) -> bool:
        return not (self.left and self.right)

    @property
    def winner(self) -> int | None:
        return 1 if self.left else 2 if self.right else None


class Referee(NamedTuple):
    """Plays moves. It holds all that a move depends on besides the hands."""

    rules: Rules
    pack: Pack
    chance: Callable[[], float]  # uniform from 0 up to 1
    rank_of: Sequence[int] | None = None  # each card's rank, if the hands hold card numbers

    def move(self, state: State) -> tuple[State, Cards]:
        """Returns the state after a move with all its wars, and the cards laid."""
        left, right = state
        laid_left = laid_right = 1
        while not (winner := self._higher(left[laid_left - 1], right[laid_right - 1])):
            needed = self.rules.face_down + 1
            has_left, has_right = len(left) - laid_left, len(right) - laid_right
            if self.rules.short == "reduce":
                needed = max(min(needed, has_left, has_right), 1)
            pile = left[:laid_left] + right[:laid_right]
            if self.rules.short == "last-card" and (has_left or has_right):
                laid_left += min(needed, has_left)
                laid_right += min(needed, has_right)
            elif min(has_left, has_right) >= needed:
                laid_left += needed
                laid_right += needed
            elif has_left == has_right or self.rules.short == "draw":
                return State((), ()), pile
            elif has_left > has_right:
                return State(self._all_cards(left, right), ()), pile
            else:
                return State((), self._all_cards(right, left)), pile

        if winner == 1:
            pile = self._pile(left[:laid_left], right[:laid_right], winner)
            return State(left[laid_left:] + pile, right[laid_right:]), pile
        pile = self._pile(right[:laid_right], left[:laid_left], winner)
        return State(left[laid_left:], right[laid_right:] + pile), pile

    def _all_cards(self, own: Cards, other: Cards) -> Cards:
        """Returns the hand of a player whose opponent has run out in a war."""
        if self.rules.order == "high":
            return own[len(other) :] + self._pile(own[: len(other)], other, 1)
        return own + other

    def _strength(self, card: int) -> int:
        rank = self.rank_of[card] if self.rank_of else card
        return self.pack.highest + 1 - rank if self.rules.one_high else rank

    def _higher(self, left: int, right: int) -> int | None:
        left, right = self._strength(left), self._strength(right)
        if left == right:
            return None
        if self.rules.low_beats_high and {left, right} == {self.pack.lowest, self.pack.highest}:
            return 1 if left < right else 2
        return 1 if left > right else 2

    def _pile(self, own: Cards, other: Cards, winner: int) -> Cards:
        if self.rules.order == "shuffle":
            return tuple(sorted(own + other, key=lambda _: self.chance()))
        if self.rules.order == "high":
            return tuple(sorted(own + other, key=self._strength, reverse=True))
        is_own_last = self.chance() < self.rules.own_card_last[winner - 1]
        return gathered(self.rules, own, other, winner, is_own_last)


def gathered(rules: Rules, own: Cards, other: Cards, winner: int, is_own_last: bool) -> Cards:
    """Returns a move's cards in the order in which they go under the winner's hand.

    The winner laid `own` and the loser `other`. `is_own_last` puts the loser's cards first, and
    `rules.pile` says how the cards of a war are arranged.
    """
    first, second = (other, own) if is_own_last else (own, other)
    if rules.pile == "blocks":
        return first + second
    if rules.pile == "deciders-first":  # and then the others as they were laid, left before right
        left, right = (own, other) if winner == 1 else (other, own)
        earlier = (card for pair in zip_longest(left[:-1], right[:-1]) for card in pair)
        return first[-1], second[-1], *(card for card in earlier if card is not None)
    pile, war = first[:1] + second[:1], rules.face_down + 1
    for start in range(1, max(len(own), len(other)), war):
        pile = first[start : start + war] + second[start : start + war] + pile
    return pile
