"""Solves War as a Markov chain, to learn whether it ends, how soon, and who wins.

A *state* is a pair of hands, and a *move* is one pile won. Chance lies in the order in which the
won cards go under the hand.
"""

import math
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse import linalg

from ...engine.war.notation import Deal, WrittenDeal, read_deal
from ...engine.war.rules import STANDARD, Pack, Rules, variant_name
from ...wording.errors import BadInputError, WorkError
from .graph import (
    BYTES_FOR_A_STATE,
    BYTES_TO_SOLVE_A_STATE,
    Graph,
    Mask,
    refuse_what_cannot_fit,
)
from .kernels import UNREACHED

Vector = NDArray[np.float64]

SOLVED_BY_DEFAULT = 4_000_000  # states: up to 9 cards of one suit
_SOLVED_DIRECTLY = 6000
_RESTARTS, _ITERATIONS = 40, 100
_TOLERANCE = 1e-13  # of each equation, relative to the largest unknown
_DIGITS = 10


@dataclass(frozen=True)
class Chain:
    """Describes the Markov chain of one variant of War.

    The figures from `mean_moves` on are for `deal`, or if that is None the average over all deals.
    """

    deck: str
    states: int
    attaining: int  # states from which the game can end
    wandering: int  # states from which it cannot
    absorbing: bool  # whether no state is wandering
    in_degrees: dict[int, int]  # how many states have each number of predecessors
    deal: str | None
    shortest_moves: int | None
    shortest_way: list[str] | None
    can_be_endless: bool  # a wandering state can be reached, so the expected length is infinite
    graph: Graph = field(repr=False)
    mean_moves: float | None = None  # these are None if the chain was not solved
    left_wins: float | None = None
    right_wins: float | None = None
    draws: float | None = None
    endless: float | None = None
    start: int | None = field(default=None, repr=False)  # the graph's number for `deal`

    def as_dict(self) -> dict[str, Any]:
        """Returns the figures for JSON, which has no infinity, so an infinite mean is null."""
        row = {name: value for name, value in vars(self).items() if name not in ("graph", "start")}
        return row | {"mean_moves": None if self.can_be_endless else self.mean_moves}


def _pack_and_deal(
    cards: int | None, deal: WrittenDeal | None, suits: int | None
) -> tuple[Pack, Deal | None]:
    if deal is None:
        if cards is None:
            raise BadInputError("give a number of cards, or a deal")
        return Pack.parse(cards, suits), None
    start = read_deal(deal, suits)
    if start.pack == STANDARD:
        raise BadInputError(
            "the chain takes cards numbered from 1; for ties, repeat them and give --suits"
        )
    if cards not in (None, start.pack.size):
        raise BadInputError(f"the deal has {start.pack.size} cards, not {cards}")
    return start.pack, start


def chain(
    cards: int | None = None,
    rules: Rules | None = None,
    *,
    deal: WrittenDeal | None = None,
    suits: int | None = None,
    solve: bool | None = None,
    threads: int | None = None,
) -> Chain:
    """Analyses War for a deck of `cards` cards, or for one `deal`. It finds out whether an end can
    still be reached from every position.

    With `solve`, it also computes the mean length and the chance of each result. By default it does
    so if there are at most SOLVED_BY_DEFAULT states. It raises if the states would not fit in
    memory.
    """
    (pack, start), rules = _pack_and_deal(cards, deal, suits), rules or Rules()
    solve = pack.states <= SOLVED_BY_DEFAULT if solve is None else solve
    refuse_what_cannot_fit(pack, BYTES_TO_SOLVE_A_STATE if solve else BYTES_FOR_A_STATE)
    graph = Graph(pack, rules, threads)
    starts = graph.with_left_size(pack.left_size)
    if start:
        starts = np.zeros_like(starts)
        starts[graph.state_of(start)] = True
    wandering = int(graph.wandering.sum())
    at_risk = graph.distances_to(graph.wandering) != UNREACHED if wandering else graph.wandering
    way = graph.shortest_way(graph.state_of(start)) if start else None
    return Chain(
        deck=variant_name(pack, rules),
        states=graph.states,
        attaining=graph.states - wandering,
        wandering=wandering,
        absorbing=not wandering,
        in_degrees=graph.in_degree_counts(),
        deal=str(start) if start else None,
        shortest_moves=len(way) - 1 if way else None,
        shortest_way=way,
        can_be_endless=bool(at_risk[starts].any()),
        graph=graph,
        start=int(graph.state_of(start)) if start else None,
        **(_expectations(graph, starts, at_risk) if solve else {}),
    )


def _transitions(graph: Graph) -> Any:
    nodes = graph.states + 1
    own_last = np.array(graph.rules.own_card_last)[graph.winners]
    chances = np.stack([1 - own_last, own_last], axis=1).ravel()
    rows = np.arange(0, 2 * nodes + 1, 2)
    matrix = sparse.csr_array((chances, graph.successors.flatten(), rows), shape=(nodes, nodes))
    matrix.eliminate_zeros()
    return matrix


def _expectations(graph: Graph, starts: Mask, at_risk: Mask) -> dict[str, float]:
    """Returns the mean number of moves, and the chance of each result, averaged over `starts`.

    `at_risk` marks the states from which the game may never end. If one of `starts` is among them,
    the mean is infinite.

    Each figure x solves x = b + Q x, where Q holds the chances of moves among unfinished states.
    For the mean, b is 1. For a result, b is each state's chance of reaching that result in one
    move.
    """
    transitions, going_on = _transitions(graph), ~graph.final & ~graph.wandering

    def average(among: Mask, gain: Vector) -> float:
        values = np.zeros(len(among))
        if gain[among].any():
            system = sparse.eye_array(int(among.sum()), format="csr") - transitions[among][:, among]
            values[among] = _solved(
                system, gain[among], is_sparse_enough=bool(graph.rules.fixed_order)
            )
        return float(values[starts].mean())

    def chance_of(ends: Mask) -> float:
        return average(going_on, transitions @ ends.astype(float)) + float(ends[starts].mean())

    draw = np.arange(graph.states + 1) == graph.states
    left, draws, endless = map(
        chance_of, (graph.with_left_size(graph.pack.size), draw, graph.wandering)
    )
    chances = {"left_wins": left, "draws": draws, "endless": endless}
    chances["right_wins"] = 1 - sum(chances.values())
    figures = {name: min(abs(round(chance, _DIGITS)), 1.0) for name, chance in chances.items()}
    if at_risk[starts].any():
        return figures | {"mean_moves": math.inf}
    moves = average(going_on & ~at_risk, np.ones(len(starts)))
    return figures | {"mean_moves": float(f"{moves:.{_DIGITS}g}")}


def _solved(system: Any, gain: Vector, is_sparse_enough: bool) -> Vector:
    """Solves `system @ x = gain`, directly if the system is small or `is_sparse_enough`.

    Otherwise it iterates, because a direct solution's LU factors would take too much memory. It
    raises if the answer is not accurate.
    """
    values: Vector
    if is_sparse_enough or len(gain) <= _SOLVED_DIRECTLY:
        values = linalg.spsolve(system.tocsc(), gain)
    else:
        values = np.zeros_like(gain)
        for _ in range(_RESTARTS):
            values, _ = linalg.bicgstab(system, gain, x0=values, rtol=1e-15, maxiter=_ITERATIONS)
            if _is_accurate(system, values, gain):
                break
    if not _is_accurate(system, values, gain):
        raise WorkError("the solver did not converge: the probabilities are too close to 0 or 1")
    return values


def _is_accurate(system: Any, values: Vector, gain: Vector) -> bool:
    return bool(np.abs(system @ values - gain).max() <= _TOLERANCE * np.abs(values).max())
