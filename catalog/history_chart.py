"""The record over the years, as inline SVG. It scales by percentages, so its text stays legible."""

import re
from collections.abc import Sequence
from html import escape

from .rows import StoredGame

_LEFT, _RIGHT, _TOP, _BOTTOM = 13, 97, 8, 88  # of the plot, in percent


def _year(date: str | None) -> float | None:
    match = re.match(r"(\d{4})(?:-(\d\d))?", str(date))
    return match and int(match[1]) + (int(match[2] or 1) - 1) / 12


def _ticks(low: float, high: float) -> range:
    step = next(s * 10**p for p in range(12) for s in (1, 2, 5) if (high - low) / (s * 10**p) <= 6)
    return range(-int(-low // step) * step, int(high) + 1, step)


def history_chart(history: Sequence[StoredGame], today: str) -> str:
    dated = [
        (year, game.cards, game)
        for game in history
        if (year := _year(game.found_at)) and game.cards
    ]
    if len(dated) < 2:
        return ""
    first, last = dated[0][0] - 1, max(_year(today) or 0, dated[-1][0])
    most = dated[-1][1] * 1.04

    def x(year: float) -> str:
        return f"{_LEFT + (_RIGHT - _LEFT) * (year - first) / (last - first):.2f}%"

    def y(cards: float) -> str:
        return f"{_BOTTOM - (_BOTTOM - _TOP) * cards / most:.2f}%"

    def line(kind: str, years: tuple[float, float], cards: tuple[float, float]) -> str:
        ends = (f'x{end + 1}="{x(years[end])}" y{end + 1}="{y(cards[end])}"' for end in range(2))
        return f'<line class="{kind}" {" ".join(ends)}/>'

    shapes = []
    for cards in _ticks(0, most):
        shapes.append(line("grid", (first, last), (cards, cards)))
        shapes.append(
            f'<text x="{x(first)}" y="{y(cards)}" dx="-6" dy="4" text-anchor="end">{cards}</text>'
        )
    shapes += [
        f'<text x="{x(year)}" y="97%" text-anchor="middle">{year}</text>'
        for year in _ticks(first, last)
    ]
    ends = [*((year, cards) for year, cards, _ in dated[1:]), (last, dated[-1][1])]
    for (found, cards, game), (beaten, by) in zip(dated, ends, strict=True):
        shapes += [
            line("step", (found, beaten), (cards, cards)),
            line("step", (beaten, beaten), (cards, by)),
        ]
        label = escape(f"{cards} cards, {game.finder or 'unnamed'}, {game.found_at}")
        shapes.append(
            f'<circle cx="{x(found)}" cy="{y(cards)}" r="4"><title>{label}</title></circle>'
        )
    svg = '<svg class="history" role="img" aria-label="The record in cards, by year">'
    return svg + "".join(shapes) + "</svg>"
