"""Plays one game of War on the reference rules.

A *move* is one pile won, with any *wars* (the extra cards laid after a tie). The rules have a
*fixed order* if the order in which won cards go under a hand is not left to chance.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from random import Random
from typing import Any

from ...wording.errors import whole_number
from .. import floyd
from ..game import Game, chosen_seed, family_id, short_id
from .notation import Deal, WrittenDeal, rank_names, read_deal, text_of
from .reference import Referee, State
from .rules import Rules, variant_name

MAX_MOVES = 1_000_000


@dataclass(frozen=True, slots=True)
class WarGame(Game):
    """The result of a game of War. `moves` equals `tricks`. A draw is finished, with no winner."""

    physical_period: int | None = None  # moves until the suits are back too
    seed: int | None = None  # set only if the order is left to chance
    last_hand: str | None = None  # the winner's ranks at the end, under a fixed order


@dataclass(frozen=True, slots=True)
class Move:
    """Holds one move with its wars, and the hands after it."""

    move: int
    winner: int | None
    pile: str
    left: str
    right: str


def play(
    deal: WrittenDeal,
    rules: Rules | None = None,
    *,
    seed: int | None = None,
    suits: int | None = None,
    max_moves: int = MAX_MOVES,
) -> WarGame:
    """Plays a deal to its end, or under a fixed order to its cycle. The game is undecided if
    neither is found in `max_moves` moves.

    `seed` decides the order of won cards where the rules leave that to chance. `suits` is how often
    each rank occurs, for a deal whose cards are written as numbers.
    """
    rules = rules or Rules()
    seed = chosen_seed(seed)
    return replay(read_deal(deal, suits), rules, seed, whole_number("max_moves", max_moves, 1))


def war_family_id(deck: str, left: Iterable[int], right: Iterable[int]) -> str:
    """Returns a family's id, from its deck and the hands before its last move."""
    return family_id(f"{deck} {text_of(left, right)}")


def replay(deal: Deal, rules: Rules, seed: int = 0, max_moves: int = MAX_MOVES) -> WarGame:
    name = variant_name(deal.pack, rules)
    is_even = (len(deal.left), len(deal.names)) == (deal.pack.left_size, deal.pack.size)
    known: dict[str, Any] = {"deal": str(deal), "deck": name, "even": is_even}
    if not rules.fixed_order:
        moves = cards = 0
        for state, pile in islice(_moves(deal, rules, seed), max_moves):
            moves, cards = moves + 1, cards + len(pile)
            if state.is_over:
                return WarGame(
                    status="finished",
                    winner=state.winner,
                    cards=cards,
                    tricks=moves,
                    seed=seed,
                    **known,
                )
        return WarGame(status="undecided", seed=seed, **known)

    referee = Referee(rules, deal.pack, lambda: 0.5)
    course = floyd.follow(State(deal.left, deal.right), referee.move, max_moves)
    if course is None:
        return WarGame(status="undecided", **known)
    if isinstance(course, floyd.Ending):
        family = war_family_id(name, *course.before_last_step)
        return WarGame(
            status="finished",
            winner=course.last.winner,
            cards=course.cards,
            tricks=course.steps,
            family=family,
            last_hand=" ".join(rank_names(course.last.left + course.last.right, deal.pack)) or None,
            **known,
        )

    least, period, period_cards = course.state, 0, 0
    for state, pile in floyd.around(course.state, referee.move):
        least, period, period_cards = min(least, state), period + 1, period_cards + len(pile)
    return WarGame(
        status="infinite",
        lead_in_cards=course.cards,
        lead_in_tricks=course.steps,
        period_cards=period_cards,
        period_tricks=period,
        cycle=short_id("c", f"{name} {text_of(*least)}"),
        cycle_position=text_of(*(rank_names(hand, deal.pack) for hand in least)),
        swaps_seats=False,
        physical_period=_physical_period(course.state, referee, period) if deal.has_suits else None,
        **known,
    )


def _numbered(state: State, referee: Referee) -> tuple[State, Referee]:
    """Returns the same game with the cards numbered from 0, so that equal ranks are told apart."""
    split, ranks = len(state.left), state.left + state.right
    places = tuple(range(len(ranks)))
    return State(places[:split], places[split:]), referee._replace(rank_of=ranks)


def _physical_period(state: State, referee: Referee, period: int) -> int:
    state, referee = _numbered(state, referee)
    for _ in range(period):
        state, _ = referee.move(state)
    return period * floyd.order_of(state.left + state.right)


def _moves(deal: Deal, rules: Rules, seed: int) -> Iterator[tuple[State, tuple[int, ...]]]:
    """Yields the state and pile after each move, with each card given as its place in the deal.

    Chance comes from `Random.random`, which Python keeps the same for a seed in every version.
    """
    referee = Referee(rules, deal.pack, Random(seed).random)
    state, referee = _numbered(State(deal.left, deal.right), referee)
    while not state.is_over:
        state, pile = referee.move(state)
        yield state, pile


def trace(
    game: WarGame, rules: Rules, *, suits: int | None = None, max_moves: int = MAX_MOVES
) -> Iterator[Move]:
    """Yields each move of a game. An endless game stops after going once round its cycle."""
    deal = read_deal(game.deal, suits)
    shown = game.moves or (game.lead_in or 0) + (game.period or max_moves)
    left_size = len(deal.left)
    for number, (state, pile) in enumerate(islice(_moves(deal, rules, game.seed or 0), shown), 1):
        winner = state.winner if state.is_over else 1 if len(state.left) > left_size else 2
        texts = (" ".join(deal.names[card] for card in cards) for cards in (pile, *state))
        yield Move(number, winner, *texts)
        left_size = len(state.left)
