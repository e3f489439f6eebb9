"""Commands that move finds: `import`, `export` and `merge`."""

from __future__ import annotations

import io
import json
import os
from collections.abc import Callable, Iterable
from contextlib import suppress
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ..catalog.files.saving import replacing
from ..catalog.files.spreadsheet import write_csv
from ..engine.card_games import WAR, card_game
from ..engine.war.rules import NAMED_RULES, Rules
from ..tracking.runs import Find, Run
from ..wording.amounts import plural
from ..wording.errors import BadInputError
from .options import (
    column_option,
    command_to_credit,
    db_option,
    notation_options,
    open_catalog,
    open_to_read,
    output_options,
)
from .output import Output, note, progress_bar
from .records import record_banner

if TYPE_CHECKING:
    from ..catalog.store.database import Catalog
    from ..catalog.team.exchange import Intake

Report = Callable[[str], None]
Take = Callable[[str, Callable[[], "Catalog"], Report], "Intake"]


def _files_of(name: str) -> list[str]:
    """Returns the `.jsonl` files in the folder `name`, or `[name]` if it is no folder or has
    none."""
    from ..catalog.team.folder import files_in

    return list(map(str, files_in(Path(name)))) or [name]


def _retrace(run: Run, batch: int, games: int, find: Find) -> list[Find]:
    from ..search.hunt.retracing import retrace  # slow to load, and seldom needed

    return retrace(run, batch, games, find)


def _take_in(names: Iterable[str], take: Take, db: str, out: Output) -> tuple[int, int]:
    """Imports each file by calling `take`, and prints the totals. Returns how many files and how
    many rows were refused.

    `take` gets the file's name, a function that opens the database, and one that reports a fault.
    It opens the database only once it has something to store, so that a mistyped file name creates
    none. A bad file does not stop the others.
    """
    from ..catalog.records import records_beaten
    from ..catalog.team.exchange import Intake

    total, bad_files = Intake(), 0
    catalog: Catalog | None = None

    def opened() -> Catalog:
        nonlocal catalog
        catalog = catalog or open_catalog(db)
        return catalog

    for name in chain.from_iterable(map(_files_of, names)):
        try:
            total += take(name, opened, lambda text, name=name: note(f"{name}: {text}"))  # type: ignore[misc]
        except BadInputError as error:
            bad_files += 1
            note(f"Error: {error}")
    beaten = records_beaten(catalog) if catalog else []
    text = "".join(record_banner(game) + "\n" for game in beaten)
    text += f"{total.added} added, {total.known} known, {total.refused} refused"
    text += f"; {plural(total.corrected, 'claim')} corrected" if total.corrected else ""
    text += f"; {plural(total.credited, 'credit')} filled in" if total.credited else ""
    text += f"; {plural(total.new_cycles, 'new cycle')}" if total.new_cycles else ""
    text += f"; {plural(total.runs, 'run')} new or further on" if total.runs else ""
    out.one(total.as_dict() | {"record_beaten": beaten[0].as_dict() if beaten else None}, text)
    return bad_files, total.refused


@click.command("import")
@click.argument("files", nargs=-1, required=True, metavar="F...")
@click.option(
    "--finder", metavar="NAME", help="Credit this person with the deals that name no finder."
)
@click.option("--source", metavar="TEXT", help="Record where the deals were published.")
@click.option(
    "--rules",
    type=click.Choice(list(NAMED_RULES)),
    help="Read the files as deals of War under these rules. For other rules of War, give a "
    "--deck such as war:10:left.",
)
@notation_options
@column_option
@db_option
@output_options()
def import_(
    files: tuple[str, ...],
    finder: str | None,
    source: str | None,
    rules: str | None,
    db: str,
    out: Output,
    **notation: Any,
) -> int:
    """Read deals from files, replay them and store them.

    A file may be text, CSV, JSON, HTML or a spreadsheet workbook, and - is standard input. For a
    folder, its .jsonl files are read.

    If a file claims a wrong result for a deal, that is reported and the true result is stored.
    Lines without a deal are skipped. A mistyped deal is reported and makes the exit status 2, but
    the good deals are still stored.
    """
    from ..catalog.files.dealfile import read_deals
    from ..catalog.files.war_lists import entries_under
    from ..catalog.team.exchange import import_deals

    if rules and notation["deck"]:
        raise BadInputError("give --rules or --deck, not both")
    if (rules or card_game(notation["deck"]) is WAR) and any(
        value for name, value in notation.items() if name != "deck"
    ):
        raise BadInputError("a list of War is read as two hands, with no options for its spelling")

    def take(name: str, opened: Callable[[], Catalog], report: Report) -> Intake:
        if rules:
            entries = entries_under(name, Rules.named(rules))
        else:
            entries = read_deals(name, report=report, **notation)
        if (first := next(entries, None)) is None:
            raise BadInputError(f"no deal given: {name} holds none")
        with progress_bar("deals", iterable=chain([first], entries)) as bar:
            return import_deals(
                opened(), bar, finder=finder, source=source, report=report, retrace=_retrace
            )

    return 2 if any(_take_in(files, take, db, out)) else 0


@click.command()
@click.option(
    "--run",
    metavar="RUN",
    help="Export only this run, given by number or name, with the finds that are the evidence "
    "of its work.",
)
@click.option(
    "--out",
    "path",
    metavar="F",
    help="Write to this file, as CSV if its name ends in .csv. With --run, it may be a folder.",
)
@db_option
@output_options(rows=True)
def export(run: str | None, path: str | None, db: str, out: Output) -> None:
    """Export the stored games, with who found them and in which run.

    The output is JSON Lines unless you ask for another format. `bmn import` reads it back.

    \b
    bmn export --out everything.csv
    bmn export --run record --out team/
    """
    from ..catalog.store.rows import EXPORT_COLUMNS
    from ..catalog.team import exporting

    catalog = open_catalog(db, create=False) if path or run else open_to_read(db)
    rows = exporting.export(catalog, run)
    if out.workbook:
        if path:
            raise BadInputError("give --out or --xlsx, not both")
        return out.rows(rows, EXPORT_COLUMNS)
    if run is not None:
        rows = exporting.without_blanks(rows)
        chosen = catalog.find_run(run)
        if path and out.format != "csv" and (Path(path).is_dir() or path.endswith(("/", os.sep))):
            Path(path).mkdir(parents=True, exist_ok=True)
            path = str(Path(path, exporting.file_name(chosen)))
        if not (chosen.finder or chosen.received):
            note(f"The run has no finder. To name yourself: {command_to_credit(chosen.run)}")
    is_csv = out.format == "csv" or (out.is_text and (path or "").lower().endswith(".csv"))
    if path is None:
        return Output("csv" if is_csv else "json").rows(rows, EXPORT_COLUMNS)
    encoding = "utf-8-sig" if is_csv else "utf-8"  # without a BOM, Excel reads the file as ANSI
    with replacing(path) as file, io.TextIOWrapper(file, encoding, newline="") as text:
        if is_csv:
            write_csv(text, EXPORT_COLUMNS, rows)
        else:
            text.writelines(json.dumps(row) + "\n" for row in rows)
    return note(f"Wrote {path}")


@click.command()
@click.argument("others", nargs=-1, required=True, metavar="DB...")
@click.option(
    "--mine",
    is_flag=True,
    help="Treat the runs that were started in those databases as your own, so that `hunt "
    "--name` continues them here.",
)
@db_option
@output_options()
def merge(others: tuple[str, ...], mine: bool, db: str, out: Output) -> int:
    """Copy the finds and runs of other databases into this one.

    Each find keeps its finder, and is replayed. A row of a database that disagrees with its replay
    is refused, and the exit status is then 1. A file written by `export` can be merged too. It is
    read as by `import`, which reports a wrong result and stores the true one.
    """
    from ..catalog.files.dealfile import read_deals
    from ..catalog.store.connection import explained, look_at
    from ..catalog.team import exchange
    from ..unattended.remembered import carry_over

    def is_an_export(name: str) -> bool:
        with suppress(BadInputError):
            return Path(name).is_file() and any(
                "run_record" in entry.fields for entry in read_deals(name)
            )
        return False

    def take(name: str, opened: Callable[[], Catalog], report: Report) -> Intake:
        if is_an_export(name):
            if mine:
                report(
                    "--mine needs the database itself, so this export's runs do not become yours"
                )
            return exchange.import_deals(
                opened(), read_deals(name), report=report, retrace=_retrace
            )
        with explained(Path(name)):
            look_at(Path(name), must_exist=True)
        intake = exchange.merge(opened(), name, report=report, retrace=_retrace, mine=mine)
        for run in opened().own_runs() if mine else ():
            carry_over(run, Path(name), Path(db))
        return intake

    bad_files, refused = _take_in(others, take, db, out)
    return 2 if bad_files else 1 if refused else 0


COMMANDS = (import_, export, merge)
