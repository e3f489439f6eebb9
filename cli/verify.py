"""Commands that check finds: `verify` and `prove`."""

import io
import sys
from typing import Any

import click

from ..wording.amounts import plural
from .options import (
    DealCommand,
    db_option,
    deal_argument,
    load_plugins,
    notation_options,
    open_catalog,
    open_to_read,
    output_options,
    plugin_option,
)
from .output import Output, note, progress_bar, telling_of_compilation


@click.command(cls=DealCommand)
@click.argument("targets", nargs=-1, metavar="[DEAL|ID]...")
@click.option(
    "--run", metavar="RUN", help="Check only this run, given by number or name, and its finds."
)
@click.option(
    "--provenance",
    is_flag=True,
    help="Also check that each hunted game comes from its run's seed, by repeating that part "
    "of the search.",
)
@plugin_option
@db_option
@output_options()
def verify(provenance: bool, plugins: tuple[str, ...], db: str, out: Output, **only: Any) -> int:
    """Check the stored games by replaying them on the plain reference rules.

    It checks the whole database, or only the deals, families and cycles that you name. It reports
    each bad row, and exits with status 1 if there is any.
    """
    from ..catalog.verifying import verify as checking
    from ..search.hunt.retracing import rederive, retrace

    load_plugins(plugins)
    catalog = open_catalog(db, read_only=True)
    with telling_of_compilation(), progress_bar("rows", checking.row_count(catalog, **only)) as bar:
        verdict = checking.verify(
            catalog,
            rederive if provenance else None,
            retrace=retrace,
            report=note,
            advance=bar.update,
            **only,
        )
    text = f"{plural(verdict.checked, 'row')} checked, {verdict.failed} failed"
    if provenance:
        text += f"; {plural(verdict.rederived, 'find')} checked against their seeds"
    if verdict.retired:
        text += (
            f"\n{plural(verdict.retired, 'find')} came from an earlier version of a strategy. "
            "Each was replayed, but this release cannot derive it from its seed."
        )
    text += "".join(f"\nNot borne out: {claim}" for claim in verdict.claims)
    out.one(verdict.as_dict(), text)
    return 1 if verdict.failed else 0


@click.command(cls=DealCommand)
@deal_argument
@notation_options
@db_option
@output_options()
def prove(deal: str, db: str, out: Output, **notation: Any) -> None:
    """Print a proof of a game that somebody without bmn can check.

    The text gives the result, who found the game and how, and code that replays it. The whole text
    runs as a Python program.

    \b
    bmn prove ---AJ--Q---------QAKQJJ-QK/-----A----KJ-K--------A--- > claim.py
    """
    from ..catalog.verifying.proof import prove as proof_of

    proof = proof_of(open_to_read(db), deal, **notation)
    if isinstance(sys.stdout, io.TextIOWrapper):  # Python reads a program as UTF-8
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace")
    out.one(proof.as_dict(), proof.text)


COMMANDS = (verify, prove)
