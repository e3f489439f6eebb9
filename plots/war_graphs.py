"""Draws War's graph of states: all of it, what a deal can reach, or what leads to a state.

A *state* is a pair of hands, and a *move* is one pile won. A state is *attaining* if the game can
end from it, *wandering* if it cannot, and *final* if the game is over.
"""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Mapping
from typing import TYPE_CHECKING, TypeAlias

from ..wording.amounts import plural
from ..wording.errors import BadInputError
from .diagrams import Diagram, Kind, in_columns
from .figures import BLUE, GREEN, GREY, ORANGE, PURPLE, FilePath, finished, panel

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from ..search.war.backward import WarTree
    from ..search.war.chain import Chain
    from ..search.war.graph import Graph

Places: TypeAlias = dict[int, tuple[float, float]]

MAX_DRAWN = 5040


def check_drawable(states: int) -> None:
    if states > MAX_DRAWN:
        raise BadInputError(
            f"a graph is drawn for at most {MAX_DRAWN} states, which is all of 6 cards of one suit"
        )


def _attaining_places(graph: Graph, states: list[int]) -> Places:
    """Places the attaining ones of `states` in columns, by their fewest moves to the end. Within a
    column they are sorted by the height of their lowest successor, so that few arrows cross."""
    places: Places = {}
    for distance in range(int(graph.distances.max()) + 1):
        column = [state for state in states if graph.distances[state] == distance]
        ahead = {
            s: min(
                (places[t][1] for t in graph.successors[s].tolist() if t in places),
                default=s % (graph.pack.size + 1),
            )
            for s in column
        }
        for row, state in enumerate(sorted(column, key=ahead.__getitem__)):
            places[state] = (-distance, (row + 0.5) / len(column))
    return places


def _wandering_places(graph: Graph, states: list[int], right: float) -> Places:
    """Places wandering states in rings, to the left of x = `right`. Each ring follows the play from
    one state until it meets a state that is already placed."""
    walks, seen = [], set[int]()
    entered = set(graph.successors[states].ravel().tolist())
    for state in sorted(states, key=entered.__contains__):
        walk = []
        while state not in seen:
            seen.add(state)
            walk.append(state)
            state = int(graph.successors[state, 0])
        if walk:
            walks.append(walk)
    across = math.ceil(math.sqrt(len(walks) / 2))
    down, width = math.ceil(len(walks) / max(across, 1)), max(-right, 4) * 0.8
    places: Places = {}
    for index, walk in enumerate(walks):
        column, row = divmod(index, down)
        for step, state in enumerate(walk):
            angle = math.tau * step / len(walk)
            x, y = column + 0.5 + 0.33 * math.cos(angle), row + 0.5 + 0.38 * math.sin(angle)
            places[state] = (right - width * x / across, y / down)
    return places


def _moves_from(graph: Graph, state: int) -> dict[int, float]:
    """Returns the states one move after `state`, each with its chance, or none if it is final."""
    chances: dict[int, float] = defaultdict(float)
    if not graph.final[state]:
        own_last = graph.rules.own_card_last[graph.winners[state]]
        targets = graph.successors[state].tolist()
        for target, chance in zip(targets, (1 - own_last, own_last), strict=True):
            chances[target] += chance
    return chances


def _reachable(graph: Graph, start: int) -> dict[int, int]:
    """Returns the fewest moves to each state that `start` can reach."""
    moves, waiting = {start: 0}, [start]
    for state in waiting:  # the list grows as we go, so this is breadth first
        for target in _moves_from(graph, state):
            if target not in moves:
                moves[target] = moves[state] + 1
                waiting.append(target)
        check_drawable(len(moves))
    return moves


def _kind_of(graph: Graph, state: int, by_winner: bool) -> Kind:
    if not graph.final[state]:
        return Kind("wandering", ORANGE) if graph.wandering[state] else Kind("attaining", BLUE)
    if not by_winner:
        return Kind("final", GREEN)
    if state == graph.states:
        return Kind("draw", GREY)
    left_wins = graph.text_of(state).endswith("/")
    return Kind("left has won", GREEN) if left_wins else Kind("right has won", PURPLE)


def _diagram_of(graph: Graph, places: Places, start: int | None = None) -> Diagram:
    names = {state: graph.text_of(state) for state in places}
    is_of_a_deal = start is not None
    return Diagram(
        {names[state]: place for state, place in places.items()},
        {names[state]: _kind_of(graph, state, is_of_a_deal) for state in places},
        {
            (names[state], names[target]): f"{chance:.3g}" if chance < 1 and is_of_a_deal else ""
            for state in places
            for target, chance in _moves_from(graph, state).items()
        },
        marked=None if start is None else names[start],
    )


def _mark_moves(ax: Axes, most: int, direction: int, label: str) -> None:
    ticks = range(0, most + 1, most // 20 + 1)
    ax.set_xticks([direction * tick for tick in ticks], list(map(str, ticks)))
    ax.set_xlabel(label)


def _size_for(moves: Mapping[str, int] | Mapping[int, int]) -> tuple[float, float]:
    """Returns the size in inches of a figure with a column for each value in `moves`, which gives
    each state's distance in moves."""
    columns = Counter(moves.values())
    return min(max(1.1 * len(columns), 7), 16), min(2.6 + 0.45 * max(columns.values()), 11)


def _whole_graph(chain: Chain, path: FilePath | None, ax: Axes | None) -> Axes:
    graph = chain.graph
    check_drawable(graph.states)
    states = sorted({*range(graph.states), *graph.successors[: graph.states].ravel().tolist()})
    longest, wandering = int(graph.distances.max()), [s for s in states if graph.wandering[s]]
    places = _attaining_places(graph, states) | _wandering_places(graph, wandering, -longest - 0.6)
    ax = panel(ax, path, size=(12, 4 if len(states) < 30 else 10))
    _mark_moves(ax, longest, -1, "fewest moves to the end")
    _diagram_of(graph, places).draw(ax)
    verdict = "absorbing" if chain.absorbing else "not absorbing"
    ax.set_title(f"The graph of {chain.deck}, which is {verdict}")
    return ax


def _from_a_deal(chain: Chain, start: int, path: FilePath | None, ax: Axes | None) -> Axes:
    moves = _reachable(chain.graph, start)
    ax = panel(ax, path, _size_for(moves))
    _mark_moves(ax, max(moves.values()), 1, "fewest moves from the deal")
    _diagram_of(chain.graph, in_columns(moves), start).draw(ax)
    wins = "" if chain.left_wins is None else f": left wins with chance {chain.left_wins:.4g}"
    ax.set_title(f"What {chain.deal} can reach in {chain.deck}{wins}", size=11)
    return ax


def plot_chain(chain: Chain, path: FilePath | None = None, *, ax: Axes | None = None) -> Figure:
    """Draws the graph of states in `chain`, with the final and wandering states marked.

    If `chain` is for one deal, it draws only what that deal can reach. If that is few states, the
    straight arrows show their moves' chances, where those are under 1.
    """
    if chain.start is None:
        return finished(_whole_graph(chain, path, ax), path)
    return finished(_from_a_deal(chain, chain.start, path, ax), path)


def plot_tree(tree: WarTree, path: FilePath | None = None, *, ax: Axes | None = None) -> Figure:
    """Draws the states that lead to `tree.start`, coloured by who wins the next move."""
    check_drawable(len(tree.moves))
    kinds = {tree.start: Kind("the state", GREY)}
    for source, target in tree.edges:
        left_wins = len(source.split("/")[0].split()) < len(target.split("/")[0].split())
        kind = (
            Kind("left wins the move", BLUE) if left_wins else Kind("right wins the move", PURPLE)
        )
        kinds.setdefault(source, kind)
    ax, furthest = panel(ax, path, _size_for(tree.moves)), max(tree.moves.values())
    _mark_moves(ax, furthest, -1, "fewest moves to the state")
    places = in_columns({state: -moves for state, moves in tree.moves.items()})
    Diagram(places, kinds, dict.fromkeys(tree.edges, ""), tree.start).draw(ax)
    direct = plural(sum(edge.target == tree.start for edge in tree.edges), "predecessor")
    ax.set_title(f"{tree.start} has {direct} in {tree.deck}", size=11, wrap=True)
    return finished(ax, path)
