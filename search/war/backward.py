"""Plays War backwards to find the states (pairs of hands) that lead to a given one.

A *move* is one pile won. This tries each way to cut a pile off the bottom of a hand and put its
cards back on top of the two hands, and keeps the result if one move from it gives the original
state. So it needs no graph of the whole game.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

from ...engine.tree import Edge
from ...engine.war.notation import WrittenDeal, dealt, read_deal
from ...engine.war.reference import Referee, State, gathered
from ...engine.war.rules import Pack, Rules, variant_name
from ...wording.errors import BadInputError, WorkError, whole_number

MAX_STATE_CARDS = 500_000  # in all the states of a tree
MAX_PILES = 400_000  # the most piles that are dealt back for one tree


@dataclass(frozen=True)
class WarTree:
    """Holds the states and moves that lead to the state `start`.

    Despite the name, the edges can form cycles: `start` may lie on one, and if won cards go under
    in random order, a state has two possible moves.
    """

    deck: str
    start: str
    moves: dict[str, int] = field(repr=False)  # for each state, the fewest from there to `start`
    edges: list[Edge] = field(repr=False)

    def as_dicts(self) -> list[dict[str, Any]]:
        return [edge._asdict() | {"moves": self.moves[edge.target] + 1} for edge in self.edges]


def _pile_splits(held: int, pack: Pack, rules: Rules) -> list[tuple[int, int]]:
    """Lists the possible (winner's cards, loser's cards) counts of a pile of up to `held` cards."""
    if pack.suits == 1:
        return [(1, 1)] if held >= 2 else []
    whole_wars = range(1, held, rules.face_down + 1)
    counts = range(1, held) if rules.short in ("last-card", "reduce") else whole_wars
    splits = ((own, other) for own in counts for other in counts if own + other <= held)
    return [pair for pair in splits if rules.short == "last-card" or pair[0] == pair[1]]


def _dealt_back(
    state: State, winner: int, own: int, other: int, own_last: bool, rules: Rules
) -> State:
    """Returns the state before a move, supposing that `winner` laid `own` cards and the loser
    `other`. `own_last` says whether the winner put their own cards under last.
    """
    kept, pile = state[winner][: -own - other], state[winner][-own - other :]
    places = tuple(range(own + other))
    came_from = gathered(rules, places[:own], places[own:], winner + 1, own_last)
    laid = tuple(card for _, card in sorted(zip(came_from, pile, strict=True)))
    hands = laid[:own] + kept, laid[own:] + state[1 - winner]
    return State(*hands[::-1]) if winner else State(*hands)


class _Rewinder:
    def __init__(self, pack: Pack, rules: Rules) -> None:
        if rules.order in ("shuffle", "high") and pack.suits > 1:
            raise BadInputError("with ties, War is rewound under any order but shuffle and high")
        self.pack, self.rules, self._piles = pack, rules, 0
        self._referees = [Referee(choice, pack, lambda: 0.5) for choice in rules.choices]

    def earlier(self, state: State) -> list[State]:
        return list(dict.fromkeys(self._candidates_that_hold(state)))

    def _candidates_that_hold(self, state: State) -> Iterator[State]:
        for winner, chance in enumerate(self.rules.own_card_last):
            choices = (
                [False, True] if 0 < chance < 1 or self.rules.order == "high" else [chance == 1]
            )
            for own, other in _pile_splits(len(state[winner]), self.pack, self.rules):
                for own_last in choices:
                    self._count_a_pile()
                    candidate = _dealt_back(state, winner, own, other, own_last, self.rules)
                    if self._referees[own_last].move(candidate)[0] == state:
                        yield candidate

    def _count_a_pile(self) -> None:
        self._piles += 1
        if self._piles > MAX_PILES:
            raise _too_much(f"{MAX_PILES:,} piles tried")

    def text_of(self, state: State) -> str:
        return str(dealt(state.left + state.right, self.pack, len(state.left)))


def _too_much(limit: str) -> WorkError:
    return WorkError(f"too much leads to this state: the limit is {limit}. Go fewer --moves back")


def backward_tree(
    deal: WrittenDeal, rules: Rules | None = None, *, suits: int | None = None, moves: int = 0
) -> WarTree:
    """Returns the states and moves that lead to `deal`, up to `moves` moves back (0: no limit).

    States are told apart by their ranks alone, and `suits` serves only to read `deal`. Raises
    WorkError if the search passes MAX_STATE_CARDS or MAX_PILES.
    """
    start, rules = read_deal(deal, suits), rules or Rules()
    moves, rewinder = whole_number("moves", moves, 0), _Rewinder(start.pack, rules)
    waiting, most = [State(start.left, start.right)], MAX_STATE_CARDS // len(start.names)
    distances, edges = {rewinder.text_of(waiting[0]): 0}, []
    for state in waiting:  # the list grows as we go, so this is breadth first
        target = rewinder.text_of(state)
        if moves and distances[target] == moves:
            break
        for earlier in rewinder.earlier(state):
            edges.append(Edge(source := rewinder.text_of(earlier), target))
            if source not in distances:
                distances[source] = distances[target] + 1
                waiting.append(earlier)
        if len(distances) > most:
            raise _too_much(f"{most:,} states of these cards")
    return WarTree(variant_name(start.pack, rules), next(iter(distances)), distances, edges)


def predecessors(
    deal: WrittenDeal, rules: Rules | None = None, *, suits: int | None = None
) -> list[str]:
    """Lists every state from which one move can give this one."""
    return [edge.source for edge in backward_tree(deal, rules, suits=suits, moves=1).edges]
