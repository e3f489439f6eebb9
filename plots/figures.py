"""Holds what every picture shares: its colours, its figure, and how it is saved."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from ..catalog.files.saving import check_target, replacing
from ..wording.errors import BadInputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


FilePath: TypeAlias = str | os.PathLike[str]

BLUE, ORANGE, GREEN, GREY, PURPLE = "#1f63b5", "#d9730d", "#2f9e44", "#6b7280", "#9c36b5"
_FORMATS = (".png", ".svg", ".pdf")


def check_picture(path: FilePath) -> None:
    if check_target(path).suffix.lower() not in _FORMATS:
        raise BadInputError(f"cannot draw to {path}: name a .png, .svg or .pdf file")


def new_figure(size: tuple[float, float]) -> Figure:
    from .notebook import NotebookFigure

    return NotebookFigure(figsize=size, dpi=130, layout="constrained")


def panel(ax: Axes | None, path: FilePath | None, size: tuple[float, float] = (10, 4.6)) -> Axes:
    """Returns `ax`, or if it is None the axes of a new figure. First it refuses a `path` to which
    the picture could not be saved."""
    if path is not None:
        check_picture(path)
    if ax is None:
        ax = new_figure(size).add_subplot()
        ax.spines[["top", "right"]].set_visible(False)
    return ax


def legend_below(ax: Axes, columns: int) -> None:
    """Puts the legend under the axis and its label, at a distance that is fixed in inches."""
    from matplotlib.transforms import ScaledTranslation

    inches = 0.5 if ax.get_xlabel() else 0.05
    below = ax.transAxes + ScaledTranslation(0, -inches, ax.figure.dpi_scale_trans)
    where: dict[str, Any] = {"bbox_to_anchor": (0.5, 0), "bbox_transform": below}
    ax.legend(loc="upper center", ncols=columns, frameon=False, fontsize=9, **where)


def finished(ax: Axes, path: FilePath | None) -> Figure:
    """Returns the figure that holds the axes, after saving it if there is a path."""
    figure = ax.figure.figure  # the second `.figure` goes from a subfigure to the whole figure
    if path is not None:
        with replacing(path) as file:
            figure.savefig(file, format=Path(path).suffix[1:].lower())
    return figure
