"""Pictures of War: a game, a sample, and the graph of a chain."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, TypeAlias

from ..engine.errors import BadInputError
from ..engine.war.game import MAX_MOVES, WarGame, trace
from ..engine.war.rules import Pack, Rules
from .figures import BLUE, GREEN, GREY, ORANGE, FilePath, check_picture, new_figure, save
from .games import draw_histogram, plot_hand_sizes

if TYPE_CHECKING:
    from ..search.war.chain import Chain
    from ..search.war.graph import Graph
    from ..search.war.stats import WarStats

Places: TypeAlias = dict[int, tuple[float, float]]

MAX_DRAWN, _MAX_LABELLED = 5040, 200


def plot_game(
    game: WarGame, rules: Rules, path: FilePath, *, suits: int = 1, max_moves: int = MAX_MOVES
) -> None:
    """Draws the hand sizes over a game."""
    left, right = game.deal.split("/")
    hands = [
        (left, right),
        *((move.left, move.right) for move in trace(game, rules, suits=suits, max_moves=max_moves)),
    ]
    sizes = [(len(left.split()), len(right.split())) for left, right in hands]
    plot_hand_sizes(sizes, game, "move", path)


def plot_stats(stats: WarStats, path: FilePath) -> None:
    figure, (axes,) = new_figure(path, size=(7, 4.6))
    draw_histogram(axes, stats.moves, "moves")
    unfinished = stats.games - stats.moves.games
    left_out = f"; {unfinished:,} did not finish" if unfinished else ""
    figure.suptitle(f"{stats.games:,} random deals of {stats.deck}{left_out}")
    save(figure, path)


def check_drawable(pack: Pack, path: FilePath) -> None:
    check_picture(path)
    if pack.states > MAX_DRAWN:
        raise BadInputError(
            f"a graph is drawn for at most {MAX_DRAWN} states, which is 6 cards of one suit"
        )


def _attaining_places(graph: Graph, states: list[int]) -> Places:
    """In columns by the fewest moves to the end, each state level with the one that it goes to."""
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
    """To the left of `right`, in rings: each follows play up to a state that has a place."""
    walks, seen = [], set[int]()
    entered = set(graph.successors[states].ravel().tolist())
    for state in sorted(states, key=entered.__contains__):
        walk = []
        while state not in seen:
            seen.add(state)
            walk.append(state)
            state = int(graph.successors[state, 0])
        walks += [walk] * bool(walk)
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


def plot_chain(chain: Chain, path: FilePath) -> None:
    """Draws the graph, with its final and wandering states marked."""
    graph = chain.graph
    check_drawable(graph.pack, path)
    states = sorted({*range(graph.states), *graph.successors[: graph.states].ravel().tolist()})
    kinds = {
        "wandering": (ORANGE, [s for s in states if graph.wandering[s]]),
        "attaining": (BLUE, [s for s in states if graph.distances[s] > 0]),
        "final": (GREEN, [s for s in states if graph.final[s]]),
    }
    longest = int(graph.distances.max())
    places = _attaining_places(graph, states) | _wandering_places(
        graph, kinds["wandering"][1], -longest - 0.6
    )
    is_labelled = len(states) <= _MAX_LABELLED
    figure, (axes,) = new_figure(path, size=(12, 4 if len(states) < 30 else 10))
    edges = [(s, t) for s in states for t in set(graph.successors[s].tolist()) if s != t]
    if is_labelled:
        arrow = {"arrowstyle": "->", "color": GREY, "linewidth": 0.6, "shrinkA": 14, "shrinkB": 14}
        for source, target in edges:
            axes.annotate(
                "",
                places[target],
                places[source],
                arrowprops=arrow | {"connectionstyle": "arc3,rad=0.08"},
            )
    else:
        xs, ys = (
            [v for s, t in edges for v in (places[s][axis], places[t][axis], math.nan)]
            for axis in range(2)
        )
        axes.plot(xs, ys, color=GREY, linewidth=0.2, alpha=0.4)
    for kind, (colour, members) in kinds.items():
        xs, ys = ([places[state][axis] for state in members] for axis in range(2))
        axes.scatter(
            xs,
            ys,
            s=20 if is_labelled else 4,
            color=colour,
            zorder=3,
            label=f"{kind}: {len(members):,}",
        )
        box = {"boxstyle": "round,pad=0.15", "facecolor": colour, "linewidth": 0}
        for state in members if is_labelled else ():
            label = graph.text_of(state).replace(" ", "")
            axes.text(
                *places[state],
                label,
                size=7.5,
                color="white",
                ha="center",
                va="center",
                bbox=box,
                zorder=4,
            )
    ticks = range(0, longest + 1, longest // 20 + 1)
    axes.set_xticks([-tick for tick in ticks], list(map(str, ticks)))
    axes.set(yticks=[], ylim=(0, 1), xlabel="fewest moves to the end")
    axes.spines["left"].set_visible(False)
    figure.suptitle(
        f"The graph of {chain.deck}, which is {'' if chain.absorbing else 'not '}absorbing"
    )
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    save(figure, path)
