"""What every picture shares: its colours, its figure, and how it is saved."""

from __future__ import annotations

import os
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from ..catalog.files.saving import check_target, replacing
from ..engine.errors import BadInputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


FilePath: TypeAlias = str | os.PathLike[str]

BLUE, ORANGE, GREEN, GREY = "#1f63b5", "#d9730d", "#2f9e44", "#6b7280"
_FORMATS = (".png", ".svg", ".pdf")


def check_picture(path: FilePath) -> None:
    if check_target(path).suffix.lower() not in _FORMATS:
        raise BadInputError(f"cannot draw to {path}: name a .png, .svg or .pdf file")


def new_figure(
    path: FilePath, panels: int = 1, size: tuple[float, float] = (10, 4.6)
) -> tuple[Figure, list[Axes]]:
    check_picture(path)
    from matplotlib.figure import Figure

    figure = Figure(figsize=size, dpi=130, layout="constrained")
    axes = [figure.add_subplot(1, panels, panel + 1) for panel in range(panels)]
    for panel in axes:
        panel.spines[["top", "right"]].set_visible(False)
    return figure, axes


def save(figure: Figure, path: FilePath) -> None:
    with replacing(path) as file:
        figure.savefig(file, format=Path(path).suffix[1:].lower())
