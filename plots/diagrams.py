"""Draws a game's states and the moves between them, as boxes and arrows, or dots if many."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypeAlias, TypeVar

from .figures import GREY, legend_below

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Place: TypeAlias = tuple[float, float]
State = TypeVar("State")

_MOST_BOXES, _MOST_LARGE_BOXES, _LONGEST_LABEL = 200, 40, 30


class Kind(NamedTuple):
    name: str
    colour: str


def in_columns(columns: Mapping[State, int]) -> dict[State, Place]:
    """Returns an (x, y) for each state. x is the state's value in `columns`, and the states of one
    column are spread evenly between y = 1 and y = 0, from the top down."""
    sizes, rows, places = Counter(columns.values()), Counter[int](), {}
    for state, column in columns.items():
        places[state] = (float(column), 1 - (rows[column] + 0.5) / sizes[column])
        rows[column] += 1
    return places


def draw_lines(ax: Axes, lines: Iterable[tuple[Place, Place]], **style: Any) -> None:
    """Draws the lines as one path with gaps, which is far quicker than a plot for each."""
    points = [point for line in lines for point in (*line, (math.nan, math.nan))]
    ax.plot([x for x, _ in points], [y for _, y in points], **style)


@dataclass(frozen=True)
class Diagram:
    places: Mapping[str, Place]  # with heights from 0 to 1
    kinds: Mapping[str, Kind]
    moves: Mapping[tuple[str, str], str]  # from and to, with any text for the arrow
    marked: str | None = None

    def draw(self, ax: Axes) -> None:
        has_boxes = len(self.places) <= _MOST_BOXES and max(map(len, self.places)) <= _LONGEST_LABEL
        members = defaultdict(list)
        for state, place in self.places.items():
            members[self.kinds[state]].append(place)
        for kind, places in sorted(members.items()):
            label, size = f"{kind.name}: {len(places):,}", 20 if len(self.places) < 500 else 4
            xs, ys = zip(*places, strict=True)
            ax.scatter(xs, ys, size, kind.colour, zorder=3, label=label)
        if has_boxes:
            self._draw_boxes(ax)
        else:
            self._draw_dots(ax)
        xs = tuple(x for x, _ in self.places.values())
        ax.set(yticks=[], ylim=(0, 1), xlim=(min(xs) - 0.5, max(xs) + 0.5))
        ax.spines["left"].set_visible(False)
        legend_below(ax, 5)

    def _draw_dots(self, ax: Axes) -> None:
        lines = ((self.places[source], self.places[target]) for source, target in self.moves)
        width = 0.2 if len(self.moves) > 3000 else 0.5
        draw_lines(ax, lines, color=GREY, linewidth=width, alpha=0.5)
        if self.marked:
            ring: dict[str, Any] = {"facecolor": "none", "edgecolor": "black", "linewidth": 2}
            ax.scatter(*self.places[self.marked], 160, zorder=4, label=self.marked, **ring)

    def _draw_boxes(self, ax: Axes) -> None:
        is_large, boxes = len(self.places) <= _MOST_LARGE_BOXES, {}
        for state, place in self.places.items():
            frame = {"boxstyle": "round,pad=0.25", "facecolor": self.kinds[state].colour}
            border = 2.5 if state == self.marked else 0.0
            boxes[state] = ax.text(
                *place,
                state if re.search(r"\d\d", state) else state.replace(" ", ""),
                size=10 if is_large else 7.5,
                color="white",
                ha="center",
                va="center",
                bbox=frame | {"edgecolor": "black", "linewidth": border},
                zorder=4,
            ).get_bbox_patch()
        for (source, target), text in self.moves.items():
            start, end = self.places[source], self.places[target]
            bend = self._bend(start, end, is_large)
            arrow = {"arrowstyle": "-|>", "color": GREY, "linewidth": 0.9 if is_large else 0.6}
            ends = {"patchA": boxes[source], "patchB": boxes[target], "shrinkA": 1, "shrinkB": 1}
            curve = {"connectionstyle": f"arc3,rad={bend}"}
            ax.annotate("", end, start, arrowprops=arrow | ends | curve, zorder=5)
            if text and is_large and not bend:
                x, y = [0.45 * one + 0.55 * other for one, other in zip(start, end, strict=True)]
                backing = {"facecolor": "white", "linewidth": 0, "pad": 1}
                ax.text(x, y, text, size=8, ha="center", va="center", bbox=backing, zorder=6)

    @staticmethod
    def _bend(start: Place, end: Place, is_large: bool) -> float:
        """Returns an arrow's curvature. An arrow to the next column on the right is straight, and
        the others bend, to keep clear of the boxes between their ends."""
        across = end[0] - start[0]
        if across == 1:
            return 0
        return -min(0.3, 0.9 / max(abs(across), 1)) if is_large else 0.08
