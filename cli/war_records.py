"""The `war` commands that read the record book."""

import click

from ..engine.war.rules import Pack, Rules, variant_name
from . import book
from .options import db_option, limit_option, open_to_read, output_options
from .output import Output
from .war_options import deck_option, rule_options, suits_option


@click.command()
@deck_option
@suits_option
@rule_options
@limit_option
@click.option("--endless", is_flag=True, help="List the cycles instead, longest period first.")
@db_option
@output_options(rows=True)
def top(
    deck: str | None,
    suits: int | None,
    rules: Rules,
    limit: int | None,
    endless: bool,
    db: str,
    out: Output,
) -> None:
    """List the longest stored games of War for one deck and set of rules.

    This is the same list as `bmn top --deck war:...` gives.
    """
    rules.require_fixed_order("a record list")
    name = variant_name(Pack.parse(deck or "standard", suits), rules)
    (book.list_cycles if endless else book.list_games)(name, db, out, limit=out.limit(limit))


@click.command()
@db_option
@output_options(rows=True)
def records(db: str, out: Output) -> None:
    """Compare Mathieu and Delahaye's published records with the database's best games."""
    from ..catalog.records import WarRecord, war_records

    rows = [record._asdict() for record in war_records(open_to_read(db))]
    if out.is_text:
        rows = [row | {"how": "the list's game, made longer" * row["rewound"]} for row in rows]
    shown = ["cards", "suits", "rules", "published", "best", "family", "finder", "how"]
    out.rows(rows, WarRecord._fields, shown)


COMMANDS = (top, records)
