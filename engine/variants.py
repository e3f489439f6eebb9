"""Plays one game under a variant of the rules, with the plain code of `reference`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from . import floyd
from . import game as games
from .cards import Deck, Position
from .game import MAX_TRICKS, Game, Trick, replay
from .reference import Seats, play_round_the_table
from .rules import USUAL, Rules


@dataclass(frozen=True, slots=True)
class VariantGame(Game):
    """The result of a game under a variant of the rules, in which `winner` may be any player.

    It has no family or cycle id, since those are only for games that the database can store.
    """

    rules: Rules = USUAL

    def as_dict(self) -> dict[str, Any]:
        return Game.as_dict(self) | self.rules.as_dict()


@dataclass(frozen=True, slots=True)
class VariantTrick(Trick):
    further_hands: tuple[str, ...] = ()  # of the third seat and on

    @property
    def hands(self) -> tuple[str, ...]:
        return self.hand1, self.hand2, *self.further_hands


def replay_under(
    rules: Rules, hands: Sequence[str], first: int = 1, max_tricks: int = MAX_TRICKS
) -> Game:
    """Plays hands without checking them. Returns a `VariantGame`, or a `Game` if the rules
    are the usual ones for two players."""
    if (rules := rules.for_hands(len(hands))) == USUAL:
        return replay(Position(*hands), first, max_tricks)
    deck, play_trick = Deck.of("".join(hands)), partial(play_round_the_table, rules)
    is_even = list(map(len, hands)) == rules.hand_sizes(deck.size)
    game = partial(VariantGame, "/".join(hands), deck.name, first=first, even=is_even, rules=rules)
    course = floyd.follow(Seats(tuple(hands), first), play_trick, max_tricks)
    if course is None:
        return game("undecided")
    if isinstance(course, floyd.Ending):
        return game("finished", course.last.leader, course.cards, course.steps)
    piles = [len(pile) for _, pile in floyd.around(course.state, play_trick)]
    return game(
        "infinite",
        lead_in_cards=course.cards,
        lead_in_tricks=course.steps,
        period_cards=sum(piles),
        period_tricks=len(piles),
    )


def _trace_variant(game: VariantGame, max_tricks: int = MAX_TRICKS) -> Iterator[Trick]:
    table, cards = Seats(tuple(game.deal.split("/")), game.first), 0
    shown = game.tricks or (game.lead_in_tricks or 0) + (game.period_tricks or max_tricks)
    for number in range(1, shown + 1):
        leader = table.leader
        table, pile = play_round_the_table(game.rules, table)
        cards += len(pile)
        hand1, hand2, *further = table.hands
        yield VariantTrick(number, leader, table.leader, pile, cards, hand1, hand2, tuple(further))


def trace(game: Game, max_tricks: int = MAX_TRICKS) -> Iterator[Trick]:
    """Yields each trick of a game under its own rules."""
    if isinstance(game, VariantGame):
        return _trace_variant(game, max_tricks)
    return games.trace(game, max_tricks)
