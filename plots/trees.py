"""Draws a backward tree: all the positions that lead to one last trick, or to one cycle.

The *trunk* here is `Tree.trunk`: a family's longest game, drawn as a line, or the cycle, drawn as a
ring. The other positions form side branches, and are drawn one step out for each trick that they
take to reach the trunk. A *leaf* is a position with no branch leading to it. Each leaf gets its own
stretch along the trunk, so that no branches cross. An *even deal* has hands of equal size.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import pairwise
from typing import TYPE_CHECKING, Any

from ..catalog.ids import Book
from ..catalog.single_games import AnyDeal, backward_tree
from ..engine.tree import Tree
from ..wording.amounts import plural
from .diagrams import Place, draw_lines
from .figures import BLUE, GREY, ORANGE, FilePath, check_picture, finished, legend_below, new_figure

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LEAVES_IN_A_CLOSE_UP = 400
_SPARE_ON_A_RING = 0.4  # spare room per leaf, which the cycle's positions share evenly
_DOTS_ON_A_RING = 80  # a deal gets the room of one of this many dots, so that it hides no other
_TICKS = 8


def _spread(tree: Tree, spare: float, for_a_deal: float) -> tuple[dict[str, Place], list[float]]:
    """Lays out the tree. Returns each position's place, and for each trunk position the distance
    along the trunk at which its branches' stretch ends.

    A place is (distance along the trunk, tricks away from the trunk). A leaf's stretch has a width
    of 1, or of `for_a_deal` if it is an even deal. Each trunk position adds a margin of `spare`.
    """
    earlier = defaultdict(list)
    for node in tree.nodes.values():
        if not node.trunk:
            earlier[node.target].append(node.source)
    places: dict[str, Place] = {}
    used, ends = 0.0, []
    for root in tree.trunk:
        used += spare / 2
        walk, waiting = [], [(root, 0)]
        while waiting:
            position, tricks = waiting.pop()
            walk.append((position, tricks))
            waiting += [(one, tricks + 1) for one in earlier[position]]
            if not earlier[position]:
                room = for_a_deal if tree.nodes[position].even else 1
                places[position], used = (used + room / 2, tricks), used + room
        for position, tricks in reversed(walk):
            if branches := earlier[position]:
                places[position] = ((places[branches[0]][0] + places[branches[-1]][0]) / 2, tricks)
        used += spare / 2
        ends.append(used)
    return places, ends


def _draw(ax: Axes, tree: Tree, places: Mapping[str, Place], is_dense: bool) -> None:
    """Draws the positions in `places`. Branches that come from an even deal are darker."""
    deals = [node.source for node in tree.deals if node.source in places]
    from_deals = set()
    for deal in deals:
        position: str | None = deal
        while position and position not in from_deals:
            from_deals.add(position)
            position = tree.nodes[position].target
    lines = defaultdict(list)
    for position, place in places.items():
        node = tree.nodes[position]
        if node.target in places:
            kind = "trunk" if node.trunk else "deal" if position in from_deals else "other"
            lines[kind].append((place, places[str(node.target)]))
    thin = 0.25 if is_dense else 0.6
    draw_lines(ax, lines["other"], color="#b4bac4", linewidth=thin, label="side branch")
    draw_lines(ax, lines["deal"], color=GREY, linewidth=1.6 * thin, label="branch from a deal")
    if not tree.is_cycle:  # `_draw_ring` draws a cycle's trunk as a circle
        draw_lines(ax, lines["trunk"], color=BLUE, linewidth=2.2, label="trunk: the longest game")
    if not is_dense:
        _draw_dots(ax, [places[one] for one in tree.trunk if one in places], 14, color=BLUE)
    _draw_dots(
        ax, [places[one] for one in deals], 5 if is_dense else 26, color=ORANGE, label="even deal"
    )
    if tree.start in places:
        ring = {"facecolor": "none", "edgecolor": "black", "label": "the given position"}
        _draw_dots(ax, [places[tree.start]], 130, **ring)


def _draw_dots(ax: Axes, places: list[Place], size: float, **style: Any) -> None:
    xs, ys = [x for x, _ in places], [y for _, y in places]
    ax.scatter(xs, ys, size, zorder=3, clip_on=False, **style)


def _draw_ring(ax: Axes, tree: Tree) -> None:
    """Draws a cycle's tree. The cycle's position that sorts first is at the top, and play runs
    clockwise."""
    leaves = _spread(tree, spare=0, for_a_deal=1)[1][-1]
    spare = _SPARE_ON_A_RING * leaves / len(tree.trunk)
    places, ends = _spread(tree, spare, max(leaves / (_DOTS_ON_A_RING + len(tree.deals)), 1))
    inner, top = max(tricks for _, tricks in places.values()) * 1.1 + 1, places[tree.trunk[0]][0]
    for position, (along, tricks) in places.items():
        angle = math.tau * (along - top) / ends[-1]
        places[position] = (inner + tricks) * math.sin(angle), (inner + tricks) * math.cos(angle)
    angles = [math.tau * degree / 360 for degree in range(361)]
    circle = [(inner * math.sin(angle), inner * math.cos(angle)) for angle in angles]
    draw_lines(ax, pairwise(circle), color=BLUE, linewidth=2.2, label="the cycle")
    _draw(ax, tree, places, is_dense=leaves > 20_000)
    text = f"{plural(len(tree.trunk), 'position')},\nplayed clockwise"
    ax.text(0, 0, text, ha="center", va="center", color=BLUE)
    ax.set_aspect("equal")
    ax.set_axis_off()


def _draw_line(ax: Axes, tree: Tree, places: Mapping[str, Place]) -> None:
    """Draws a family's tree. Play runs down the branches and then to the right."""
    from matplotlib.ticker import MaxNLocator

    _draw(ax, tree, places, is_dense=len(places) > 8 * _LEAVES_IN_A_CLOSE_UP)
    trunk = [position for position in tree.trunk if position in places]
    width, ticks = max(along for along, _ in places.values()), trunk[:1]
    for position in trunk:
        if places[position][0] - places[ticks[-1]][0] > width / (_TICKS + 1):
            ticks.append(position)
    ax.set_xticks([places[one][0] for one in ticks], [str(tree.nodes[one].cards) for one in ticks])
    ax.set(xlabel="cards from there to the end, along the trunk", ylabel="tricks before the trunk")
    ax.yaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    ax.margins(x=0.015, y=0.1)
    ax.spines[["top", "right"]].set_visible(False)


def _draw_close_up(ax: Axes, tree: Tree, places: Mapping[str, Place], end: float) -> None:
    near = {position: place for position, place in places.items() if place[0] < end}
    _draw_line(ax, tree, near)
    labelled: list[Place] = []
    for deal in tree.deals:
        place = near.get(deal.source)
        if place and all(y != place[1] or abs(x - place[0]) > end / 28 for x, y in labelled):
            labelled.append(place)
            backing = {"facecolor": "white", "alpha": 0.8, "linewidth": 0, "pad": 0.5}
            text = str(deal.cards)
            ax.annotate(
                text, place, (0, 8), "data", "offset points", size=8, ha="center", bbox=backing
            )
    tricks = plural(sum(position in near for position in tree.trunk), "trick")
    ax.set_title(f"Its first {tricks}, with the cards of the deals", size=10)


def plot_tree(
    tree: Tree | AnyDeal,
    path: FilePath | None = None,
    *,
    ax: Axes | None = None,
    db: Book = None,
) -> Figure:
    """Draws the backward tree of a family or cycle.

    Without `ax`, a large family gets a second panel, with the start of its trunk close up.
    """
    if path is not None:
        check_picture(path)
    tree = tree if isinstance(tree, Tree) else backward_tree(tree, db=db)
    if tree.is_cycle:
        lowest = ax = ax or new_figure((10, 10.4)).add_subplot()
        _draw_ring(ax, tree)
    else:
        places, ends = _spread(tree, spare=4, for_a_deal=5)
        has_close_up = ax is None and ends[-1] > 2 * _LEAVES_IN_A_CLOSE_UP
        if ax is None:
            figure = new_figure((13, 8.5 if has_close_up else 5))
            ax = figure.add_subplot(2 if has_close_up else 1, 1, 1)
        _draw_line(ax, tree, places)
        lowest = ax.figure.add_subplot(2, 1, 2) if has_close_up else ax
        if has_close_up:
            end = next(end for end in ends if end >= _LEAVES_IN_A_CLOSE_UP)
            _draw_close_up(lowest, tree, places, end)
            ax.axvspan(0, end, color=BLUE, alpha=0.15, linewidth=0)
    kind = "cycle" if tree.is_cycle else "family"
    counts = f"positions: {len(tree.nodes):,}, even deals: {len(tree.deals):,}"
    ax.set_title(f"The backward tree of the {kind} {tree.name} ({counts})", size=11, wrap=True)
    legend_below(lowest, 5 if lowest.bbox.width > 7 * lowest.figure.dpi else 2)
    return finished(ax, path)
