"""The record book as one HTML page that needs no network. Every stored text is escaped."""

import base64
import hashlib
from collections.abc import Iterable, Sequence
from html import escape
from importlib.resources import files
from itertools import islice
from string import Template
from typing import Any

from ..engine.cards import Deck
from ..engine.errors import whole_number
from ..engine.records import now
from ..engine.version import VERSION
from . import queries
from .database import Catalog
from .history_chart import history_chart
from .rows import StoredCycle, StoredGame

_DATA = files(__package__) / "data"
_OWN_BEST = 5  # listed even if the published ones fill the list
_LARGE_NUMBERS = {1e15: "quadrillion", 1e12: "trillion", 1e9: "billion", 1e6: "million"}


class Markup(str):
    """HTML that is safe as it stands. Anything else is escaped where it is put in."""


def _html(value: object) -> str:
    if isinstance(value, Markup):
        return value
    return f"{value:,}" if type(value) is int else escape("" if value is None else str(value))


def _table(
    label: str, headings: Sequence[str], rows: Iterable[Sequence[object]], if_none: str
) -> Markup:
    """Each cell carries its heading, which stands beside it where a phone stacks the rows."""
    body = "".join(
        "<tr>"
        + "".join(
            f'<td data-name="{name}">{_html(cell)}</td>'
            for name, cell in zip(headings, row, strict=True)
        )
        + "</tr>"
        for row in rows
    )
    if not body:
        return Markup(f'<p class="quiet">{if_none}</p>')
    head = "".join(f'<th scope="col" data-name="{name}">{name}</th>' for name in headings)
    return Markup(
        f'<table aria-label="{label}"><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table>'
    )


def _deal(deal: str | None) -> Markup:
    hands = "/</span><span>".join(map(escape, str(deal).split("/")))
    button = f'<button class="deal" data-deal="{_html(deal)}" title="Watch this game">'
    return Markup(f"{button}<span>{hands}</span></button>" if deal else "")


def _finder(find: StoredGame | StoredCycle) -> Markup:
    source = f' title="{_html(find.source)}"' if find.source else ""
    badge = f' <span class="ours">ours, run {_html(find.run)}</span>' if find.run else ""
    return Markup(f"<bdi{source}>{_html(find.finder)}</bdi>{badge}")


def _day(moment: str | None) -> str:
    return str(moment or "")[:10]


def _tiles(figures: Iterable[tuple[object, str]]) -> Markup:
    return Markup(
        "".join(f"<li><b>{_html(value)}</b> {_html(caption)}</li>" for value, caption in figures)
    )


def _short(number: float) -> str:
    for size, word in _LARGE_NUMBERS.items():
        if number >= size:
            return f"{number / size:,.1f} {word}"
    return f"{number:,.0f}"


def _time(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:,.1f} h"
    return f"{seconds / 60:.1f} min" if seconds >= 60 else f"{seconds:.1f} s"


def _hash(code: str) -> Markup:
    return Markup(f"'sha256-{base64.b64encode(hashlib.sha256(code.encode()).digest()).decode()}'")


def _record_list(catalog: Catalog, listed: list[StoredGame], ours: list[StoredGame]) -> Markup:
    deals = {game.deal for game in listed}
    ranked = [
        *enumerate(listed, 1),
        *((catalog.rank(game), game) for game in ours if game.deal not in deals),
    ]
    rows = (
        (rank, game.cards, game.tricks, _deal(game.deal), _finder(game), _day(game.found_at))
        for rank, game in sorted(ranked, key=lambda pair: pair[0])
    )
    return _table(
        "Record list",
        ("Rank", "Cards", "Tricks", "Deal", "Finder", "Found"),
        rows,
        "No finished game yet.",
    )


def _cycle_list(cycles: Iterable[StoredCycle], label: str) -> Markup:
    rows = (
        (
            f"{cycle.period_cards:,}" + " ⇄" * cycle.swaps_seats,
            cycle.period_tricks,
            "many" if cycle.deals is None else cycle.deals,
            _deal(cycle.example or cycle.position),
            _finder(cycle),
            cycle.cycle,
        )
        for cycle in cycles
    )
    return _table(
        label, ("Cards", "Tricks", "Deals", "Example", "Finder", "Cycle"), rows, "None is known."
    )


def _run_list(runs: Iterable[dict[str, Any]]) -> Markup:
    rows = (
        (
            run["run"],
            _day(run["started_at"]),
            run["strategy"],
            _short(run["games"]) if run["games"] else None,
            _time(run["seconds"]),
            run["best_cards"],
            str(run["seed"]),
            f"{run['cpu']}, {run['threads']} thread" + "s" * (run["threads"] != 1),
        )
        for run in runs
    )
    headings = ("Run", "Started", "Strategy", "Games", "Time", "Best", "Seed", "Machine")
    return _table("Runs", headings, rows, "No hunt yet.")


def _in_games(run: dict[str, Any]) -> dict[str, Any]:
    """A run that has no best game builds cycles: it counts batches, which are no games."""
    return run if run["best"] else run | {"games": 0}


def report(
    catalog: Catalog, deck: Deck | str = "standard", *, limit: int = 50, title: str | None = None
) -> str:
    """The page for one deck. `limit` bounds each list; 0 is no limit."""
    name, limit = Deck.parse(deck).name, whole_number("limit", limit, 0)
    listed = list(queries.top(catalog, name, limit=limit))
    ours = list(queries.top(catalog, name, limit=_OWN_BEST, ours=True))
    history = queries.history(catalog, name)
    runs = [_in_games(run) for run in queries.runs(catalog) if run["deck"] == name]
    census = queries.cycle_counts(catalog, name)
    hunts = [run for run in runs if run["games"]]
    games, seconds = (sum(run[column] for run in hunts) for column in ("games", "seconds"))
    style, script = (
        (_DATA / f"report.{kind}").read_text(encoding="utf-8") for kind in ("css", "js")
    )
    parts = {
        "title": title or "Beggar-My-Neighbour: the record book",
        "deck": name,
        "made": f"Made with bmn {VERSION} on {_day(now())}.",
        "style": Markup(style),
        "script": Markup(script),
        "style_hash": _hash(style),
        "script_hash": _hash(script),
        "tiles": _tiles(
            [
                (listed[0].cards if listed else "none", "cards in the longest known game"),
                (ours[0].cards if ours else "none", "cards in our longest"),
                (_short(games), f"games played in {_time(seconds)}"),
                (census.reachable, "endless cycles that a deal reaches"),
            ]
        ),
        "records": _record_list(catalog, listed, ours),
        "history_chart": Markup(history_chart(history, _day(now()))),
        "history": _table(
            "History of the record",
            ("Found", "Cards", "Tricks", "Deal", "Finder"),
            (
                (_day(game.found_at), game.cards, game.tricks, _deal(game.deal), _finder(game))
                for game in reversed(history)
            ),
            "No dated find yet.",
        ),
        "cycle_counts": census.sentence,
        "cycles": _cycle_list(
            queries.cycles(catalog, name, limit=limit, reachable=True, shapes=True),
            "Cycles that deals reach",
        ),
        "unreached": _cycle_list(
            islice(
                (c for c in queries.cycles(catalog, name, limit=0, shapes=True) if c.deals == 0),
                _OWN_BEST,
            ),
            "Cycles that no deal reaches",
        ),
        "runs": _run_list(runs[::-1][: limit or None]),
    }
    page = Template((_DATA / "report.html").read_text(encoding="utf-8"))
    return page.substitute({name: _html(part) for name, part in parts.items()})
