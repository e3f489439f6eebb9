"""Commands that read the record book: `top`, `cycles`, `show`, `runs`, `sql` and `report`."""

from __future__ import annotations

import sys
from dataclasses import fields
from difflib import get_close_matches
from typing import TYPE_CHECKING, Any

import click
from click.core import ParameterSource

from ..catalog.files.saving import replacing
from ..engine.card_games import WAR, card_game, deck_name
from ..engine.errors import BadInputError, plural, quoted
from ..engine.game import WAR_KEYS
from ..engine.wording import length_of
from .hints import as_typed_here
from .options import (
    COUNT,
    DealCommand,
    db_option,
    deal_argument,
    deck_option,
    limit_option,
    notation_options,
    open_to_read,
    output_options,
    run_deck_option,
)
from .output import Output, labelled, note
from .play import describe
from .records import NO_LIST

if TYPE_CHECKING:
    from ..catalog.lookup import Provenance


@click.command()
@deck_option
@click.option(
    "--by", type=click.Choice(["cards", "tricks"]), help="What to rank by; cards by default."
)
@limit_option
@click.option("--min-cards", type=COUNT, default=0, help="Only games this long.")
@click.option("--ours", is_flag=True, help="Leave out imported deals.")
@click.option("--finder", metavar="NAME", help="Only this person's finds.")
@click.option(
    "--all", "all_deals", is_flag=True, help="Every deal, not only the best of each family."
)
@click.option(
    "--history",
    is_flag=True,
    help="Instead, each deal that once held the record; with --limit, the latest.",
)
@db_option
@output_options(rows=True)
def top(deck: str, db: str, out: Output, **filters: Any) -> None:
    """List the longest games: the best deal of each family.

    A gap in the ranks stands for families of the project's own book that this database lacks.

    \b
    bmn top --ours --limit 5
    bmn top --history --csv
    """
    if filters["history"]:
        if (filters.pop("by"), filters.pop("all_deals")) not in ((None, False), ("cards", False)):
            raise BadInputError("--history goes by cards, and takes neither --by tricks nor --all")
        if click.get_current_context().get_parameter_source("limit") == ParameterSource.DEFAULT:
            filters["limit"] = 0
    list_games(deck, db, out, **filters)


def list_games(deck: str, db: str, out: Output, history: bool = False, **filters: Any) -> None:
    from ..catalog.store import queries
    from ..catalog.store.starter import lacks_a_list
    from ..catalog.store.stored import StoredGame

    catalog = open_to_read(db)
    games = (queries.history if history else queries.top)(catalog, deck, **filters)
    rows = (game.as_dict() for game in games)
    if out.is_text:
        is_record_list = filters.get("by") != "tricks" and not (
            history or any(map(filters.get, ("ours", "all_deals", "finder")))
        )
        places = queries.ranked(catalog, deck, games) if is_record_list else enumerate(games, 1)
        rows = (_for_people(place, game.as_dict()) for place, game in places)
    columns = [
        *(field.name for field in fields(StoredGame)),
        *(WAR_KEYS if card_game(deck) is WAR else ()),
    ]
    out.rows(rows, columns, ["#", *card_game(deck).game_columns, "deal", "found", "finder"])
    if out.is_text and is_record_list and (best := queries.own_best(catalog, deck)):
        print(f"\nYour best is number {catalog.rank(best)}, with {length_of(best)}:\n{best.deal}")
    if out.is_text and lacks_a_list(deck_name(deck)):
        print(f"\n{NO_LIST}")
    if (finder := filters.get("finder")) and finder not in (finders := queries.finders(catalog)):
        alike = [name for name in finders if finder.casefold() in name.casefold()]
        if alike := (alike or get_close_matches(finder, finders))[:5]:
            names = ", ".join(map(quoted, alike))
            note(f"No finder is named {quoted(finder)}, but there is {names}.")


def _for_people(place: int, row: dict[str, Any]) -> dict[str, Any]:
    return row | {"#": place, "finder": _finder(row), "found": (row["found_at"] or "")[:10]}


def _finder(row: dict[str, Any]) -> str:
    run = row["run"] and f"{'found again by ' * bool(row.get('found_again_at'))}run {row['run']}"
    return ", ".join(filter(None, (row["finder"], run)))


@click.command()
@deck_option
@limit_option
@click.option("--reachable", is_flag=True, help="Only cycles that an even deal reaches.")
@click.option("--shapes", is_flag=True, help="Only one cycle of each shape.")
@db_option
@output_options(rows=True)
def cycles(deck: str, db: str, out: Output, **filters: Any) -> None:
    """List the catalogue of cycles, longest period first.

    Cycles that differ only in where queens, kings and aces stand have one shape.
    """
    list_cycles(deck, db, out, **filters)


def list_cycles(deck: str, db: str, out: Output, **filters: Any) -> None:
    from ..catalog.store import queries
    from ..catalog.store.stored import StoredCycle

    catalog = open_to_read(db)
    rows = (cycle.as_dict() for cycle in queries.cycles(catalog, deck, **filters))
    if out.is_text:
        rows = (
            row
            | {
                "cards": f"{row['period_cards']}" + (" swap" if row["swaps_seats"] else ""),
                "tricks": row["period_tricks"],
                "period": row["period_tricks"],
                "finder": _finder(row),
            }
            for row in rows
        )
    figures = card_game(deck).cycle_columns
    out.rows(
        rows,
        [field.name for field in fields(StoredCycle)],
        [*figures, "position", "cycle", "finder"],
    )
    if out.is_text and card_game(deck).has_rare_cycles:
        print(f"\n{queries.cycle_counts(catalog, deck).sentence}")


@click.command(cls=DealCommand)
@deal_argument
@notation_options
@db_option
@output_options(rows=True)
def show(deal: str, db: str, out: Output, **notation: Any) -> None:
    """Show a find, a family or a cycle with its provenance.

    An ID is a family's or a cycle's, as `play` and `cycles` print them. That of a shape stands
    for its longest cycle.
    """
    from ..catalog import lookup

    found = lookup.show(open_to_read(db), deal, **notation)
    find, run, cycle, best = found.find, found.run, found.cycle, found.family_best
    lines = describe(find)
    lines["cycle" if find.cycle else "family"] += f", {plural(found.relatives, 'find')} stored"
    if best and best.deal != find.deal:
        lines["its best"] = f"{best.deal} ({length_of(best)})"
    if cycle and card_game(find.deck).has_rare_cycles:
        reached = (
            "too many deals to count" if cycle.deals is None else plural(cycle.deals, "even deal")
        )
        lines |= {
            "position": cycle.position,
            "reached by": reached,
            "example": cycle.example,
            "shape": cycle.shape,
        }
    lines |= {"finder": find.finder, "found": find.found_at, "source": find.source}
    if find.found_again_at:
        lines["found again"] = (
            f"by {find.found_again_by or 'somebody unnamed'}, {find.found_again_at}"
        )
    elif cycle and (cycle.finder, cycle.found_at) != (find.finder, find.found_at):
        lines["found again"] = (
            f"its cycle is credited to {cycle.finder or 'an earlier find'}, {cycle.found_at}"
        )
    if run:
        strategy = f"{run.settings.strategy} version {run.settings.version}"
        lines["run"] = f"{run.run}: {strategy}, seed {run.seed}, batch {find.batch}"
        lines["machine"] = f"{run.cpu}, {run.backend}, {run.kernel} kernel, bmn {run.bmn_version}"
    out.one(
        found.as_dict(),
        labelled(lines | _ancestry(found) | {"reproduce": as_typed_here(found.reproduce)}),
    )


def _ancestry(found: Provenance) -> dict[str, str]:
    """Lists a find's parents, the latest first; or for a bred find, its root and each child."""
    if not (children := found.children):
        return {
            "parent" if age == 1 else f"parent {age}": f"{step.parent} ({step.mutation})"
            for age, step in enumerate(reversed(found.lineage), 1)
        }
    lines = {"root": str(found.root)}
    for generation, ((tricks, card, other), position) in enumerate(children, 1):
        how = f"{plural(tricks, 'trick')}, swap {card} and {other}"
        lines[f"child {generation}"] = f"{position} ({how})"
    if str(children[-1].position) != found.find.deal:
        lines["then"] = "rewound to the longest deal of that child's family"
    return lines


@click.command()
@click.option("--limit", "-n", type=COUNT, default=0, help="Only the latest N.")
@db_option
@output_options(rows=True)
def runs(limit: int, db: str, out: Output) -> None:
    """List past runs."""
    from ..catalog.effort import Efforts
    from ..catalog.store import queries

    catalog = open_to_read(db)
    rows = queries.runs(catalog, limit=limit)
    if out.is_text:
        rows = (row | {"seconds": round(row["seconds"], 1)} for row in rows)
    shown = (
        "run",
        "name",
        "started_at",
        "strategy",
        "deck",
        "seed",
        "games",
        "seconds",
        "best_cards",
        "finds",
        "finder",
    )
    out.rows(rows, list(catalog.db["runs"].columns_dict), shown)
    if out.is_text:
        received = [row["run"] for row in queries.runs(catalog, limit=limit) if row["received"]]
        for run, doubt in Efforts(catalog, received).doubts(received).items():
            print(f"Run {run} {doubt}.")


@click.command()
@click.argument("query")
@db_option
@output_options(rows=True)
def sql(query: str, db: str, out: Output) -> None:
    """Run read-only SQL over the views.

    They are finds, cycles, runs, records, pieces and war_finds.

    \b
    bmn sql "select finder, max(cards) from finds group by finder"
    """
    from ..catalog.store.sql import sql as ask

    answer = ask(open_to_read(db), query)
    out.rows(answer.rows, answer.columns)


@click.command(cls=DealCommand)
@click.argument("deal", nargs=-1, metavar="[DEAL|ID]")
@click.option(
    "--out",
    "path",
    metavar="F",
    help="The page, or - for standard output; by default report.html, or a game's ID.html.",
)
@run_deck_option
@click.option(
    "--limit", "-n", type=COUNT, default=50, help="Rows in each list (50); 0 is no limit."
)
@click.option("--title", help="The page's heading.")
@db_option
@output_options()
def report(
    deal: str,
    path: str | None,
    deck: str | None,
    limit: int,
    title: str | None,
    db: str,
    out: Output,
) -> None:
    """Write the record book, or one game, as one self-contained HTML page.

    \b
    bmn report
    bmn report ---AJ--Q---------QAKQJJ-QK/-----A----KJ-K--------A--- --out record.html
    """
    from ..catalog.report.game_page import page_of
    from ..catalog.report.page import report as render
    from ..catalog.verifying.proof import prove

    if path == "-" and not out.is_text:
        raise BadInputError("with --out - the page is the output: leave out --json")
    catalog = open_to_read(db)
    if deal:
        proof = prove(catalog, deal, deck=deck)
        text, name = page_of(catalog, proof, title), proof.game.family or proof.game.cycle
    else:
        text, name = render(catalog, deck or "standard", limit=limit, title=title), "report"
    page, path = text.encode(errors="replace"), path or f"{name}.html"
    if path == "-":
        sys.stdout.buffer.write(page)
        return
    with replacing(path) as file:
        file.write(page)
    out.one({"out": path, "bytes": len(page)}, f"Wrote {path}")


COMMANDS = (top, cycles, show, runs, sql, report)
