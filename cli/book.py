"""Commands that read the database: `top`, `cycles`, `deals`, `show`, `runs`, `sql`, `report`."""

from __future__ import annotations

import sys
from dataclasses import fields
from difflib import get_close_matches
from itertools import islice
from typing import TYPE_CHECKING, Any

import click

from ..catalog.files.saving import replacing
from ..engine.card_games import WAR, card_game, deck_name, length_of
from ..engine.game import WAR_KEYS
from ..wording.amounts import plural
from ..wording.errors import BadInputError, whole_number
from ..wording.quoting import quoted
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
from .output import MOST_COUNTED, Output, labelled, note, telling_of_compilation
from .play import describe
from .records import NO_LIST

if TYPE_CHECKING:
    from ..catalog.lookup import Provenance


@click.command()
@deck_option
@click.option(
    "--by",
    type=click.Choice(["cards", "tricks"]),
    help="Rank the games by cards or by tricks. The default is cards.",
)
@limit_option
@click.option("--min-cards", type=COUNT, default=0, help="List only games of at least N cards.")
@click.option("--ours", is_flag=True, help="Leave out imported deals.")
@click.option("--finder", metavar="NAME", help="List only the games that this person found.")
@click.option(
    "--all",
    "all_deals",
    is_flag=True,
    help="List every stored deal, not only the longest of each family.",
)
@click.option(
    "--history",
    is_flag=True,
    help="List each deal that once held the record instead. With --limit, list only the "
    "latest ones.",
)
@db_option
@output_options(rows=True)
def top(deck: str, db: str, out: Output, **filters: Any) -> None:
    """List the longest games in the database.

    Deals whose games end with the same last trick form a family, and only the longest deal of each
    family is listed. The ranks also count the families in bmn's own list of records, so they skip a
    number where this database lacks one of those.

    \b
    bmn top --ours --limit 5
    bmn top --history --csv
    """
    if not filters["history"]:
        filters["limit"] = out.limit(filters["limit"])
    elif (filters.pop("by"), filters.pop("all_deals")) in ((None, False), ("cards", False)):
        filters["limit"] = filters["limit"] or 0
    else:
        raise BadInputError("--history goes by cards, and takes neither --by tricks nor --all")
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
    every: dict[str, Any] = filters | {"limit": 0}
    if history:
        out.tell_of_the_rest(filters["limit"], lambda: len(queries.history(catalog, deck, **every)))
    else:
        out.tell_of_the_rest(filters["limit"], lambda: queries.count_top(catalog, deck, **every))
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
@click.option(
    "--reachable",
    is_flag=True,
    help="List only the cycles that a deal with two equal hands runs into.",
)
@click.option(
    "--shapes",
    is_flag=True,
    help="List one row for each shape, with its totals of cycles and deals.",
)
@db_option
@output_options(rows=True)
def cycles(deck: str, db: str, out: Output, **filters: Any) -> None:
    """List the stored cycles, longest period first.

    A cycle is the loop of positions that an infinite game repeats, and its period is the length of
    that loop. Cycles that differ only in where queens, kings and aces stand have the same shape.
    """
    list_cycles(deck, db, out, **filters | {"limit": out.limit(filters["limit"])})


def list_cycles(deck: str, db: str, out: Output, **filters: Any) -> None:
    from ..catalog.store import queries
    from ..catalog.store.stored import StoredCycle, StoredShape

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
    figures, by_shape = card_game(deck).cycle_columns, filters.get("shapes")
    out.rows(
        rows,
        [field.name for field in fields(StoredShape if by_shape else StoredCycle)],
        [
            *figures,
            *(("cycles", "position", "shape") if by_shape else ("position", "cycle")),
            "finder",
        ],
    )
    every: dict[str, Any] = filters | {"limit": 0}
    out.tell_of_the_rest(
        filters["limit"], lambda: len(list(queries.cycles(catalog, deck, **every)))
    )
    if out.is_text and card_game(deck).has_rare_cycles:
        print(f"\n{queries.cycle_counts(catalog, deck).sentence}")


@click.command()
@deck_option
@click.option(
    "--min-cards", type=COUNT, default=0, help="List only deals that last at least N cards."
)
@click.option(
    "--infinite", is_flag=True, help="List the deals that run into a stored cycle instead."
)
@limit_option
@db_option
@output_options(rows=True)
def deals(deck: str, limit: int | None, db: str, out: Output, **filters: Any) -> None:
    """List every deal of the stored families or cycles, with each hand's court cards.

    A family is the deals whose games end with the same last trick. The database holds about one
    deal of each family, and this command finds the others by playing backwards.

    \b
    bmn deals --min-cards 7000 --csv
    bmn deals --infinite --xlsx endless.xlsx
    """
    from ..catalog import all_deals

    limit = whole_number("limit", out.limit(limit), 0)
    with telling_of_compilation():
        found = all_deals.deals(open_to_read(db), deck, **filters)
        lengths = ("lead_in_cards", "cycle") if filters["infinite"] else ("cards", "family")
        rows = (deal._asdict() for deal in islice(found, limit or None))
        out.rows(rows, all_deals.Deal._fields, ("deal", *lengths))
        out.tell_of_the_rest(limit, lambda: limit + sum(1 for _ in islice(found, MOST_COUNTED)))


@click.command(cls=DealCommand)
@deal_argument
@notation_options
@db_option
@output_options(rows=True)
def show(deal: str, db: str, out: Output, **notation: Any) -> None:
    """Show a stored game or cycle, with who found it and how.

    Give a deal, or the ID of a family or cycle as `play` and `cycles` print it. The ID of a shape
    shows the longest cycle of that shape.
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
    """Returns a labelled line for each deal that a find was derived from, the latest first."""
    return {
        "parent" if age == 1 else f"parent {age}": f"{step.parent} ({step.mutation})"
        for age, step in enumerate(reversed(found.lineage), 1)
    }


@click.command()
@click.option(
    "--limit", "-n", type=COUNT, default=0, help="List only the latest N runs. The default is all."
)
@db_option
@output_options(rows=True)
def runs(limit: int, db: str, out: Output) -> None:
    """List the runs: the searches that this database has recorded."""
    from ..catalog.store import queries
    from ..catalog.team.effort import Efforts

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
    out.tell_of_the_rest(limit, lambda: catalog.db["run"].count)
    if out.is_text:
        received = [row["run"] for row in queries.runs(catalog, limit=limit) if row["received"]]
        for run, doubt in Efforts(catalog, received).doubts(received).items():
            print(f"Run {run} {doubt}.")


@click.command()
@click.argument("query")
@db_option
@output_options(rows=True)
def sql(query: str, db: str, out: Output) -> None:
    """Run a read-only SQL query on the database.

    The views to query are finds, cycles, runs, records, censuses, pieces and war_finds.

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
    help="Write the page to this file, or with - to standard output. The default is "
    "report.html, or ID.html for one game.",
)
@run_deck_option
@click.option(
    "--limit",
    "-n",
    type=COUNT,
    default=50,
    help="Show at most N rows in each list, or all with 0. The default is 50.",
)
@click.option("--title", help="Use this text as the page's heading.")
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
    """Write the database's records, or one game, as a self-contained HTML page.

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


COMMANDS = (top, cycles, deals, show, runs, sql, report)
