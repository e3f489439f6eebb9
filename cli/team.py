"""The commands that keep a team's books: `team`, `credit` and `forget`."""

from __future__ import annotations

from dataclasses import fields
from typing import TYPE_CHECKING, Any

import click

from ..engine.errors import plural, printable
from ..engine.wording import abridged, duration, odds_in_words, percentage
from .hints import pasteable
from .options import (
    DealCommand,
    db_option,
    deal_argument,
    notation_options,
    open_catalog,
    output_options,
    target_option,
)
from .output import Output, labelled
from .records import record_banner

if TYPE_CHECKING:
    from ..catalog.team import Member, Team

_NOTES_SHOWN = 3  # for each finder


@click.command()
@target_option
@db_option
@output_options(rows=True)
def team(target: int | None, db: str, out: Output) -> None:
    """Show what each finder has added to the hunt for the record, and the team's odds.

    Games count only once, and only as far as replayed finds bear them out.
    """
    from ..catalog import team as teams

    found = teams.team(open_catalog(db, create=False), target=target)
    if not out.is_text:
        rows = [row | {"notes": "; ".join(row.get("notes", ()))} for row in found.as_dicts()]
        return out.rows(rows, list(rows[0]) if rows else [one.name for one in fields(teams.Member)])
    if found.record_beaten:
        print(record_banner(found.record_beaten))
    if not found.members:
        return print(
            pasteable("No run yet: `bmn setup` starts one, and `bmn import` takes one in.")
        )
    rows = [_row_of(place, member) for place, member in enumerate(found.members, 1)]
    out.rows(rows, list(rows[0]))
    notes = [line for member in found.members for line in _notes_of(member)]
    return print("", *map(printable, notes), labelled(_lines_of(found)), sep="\n")


def _row_of(place: int, member: Member) -> dict[str, Any]:
    return {
        "#": place,
        "finder": member.finder or "(unnamed)",
        "runs": member.runs,
        "games": abridged(member.games),
        "share": percentage(member.share),
        "best": member.best_cards,
        "last played": member.updated_at[:10],
    }


def _notes_of(member: Member) -> list[str]:
    notes = member.notes[:_NOTES_SHOWN]
    if more := len(member.notes) - len(notes):
        notes.append(f"{plural(more, 'more note')}, which --json has")
    return [f"{member.finder or '(unnamed)'}: {note}." for note in notes]


def _lines_of(found: Team) -> dict[str, Any]:
    record = f"the published record is {found.record}"
    lines = {"target": f"{found.target} cards of the standard deck; {record}"}
    if found.record_beaten and not found.wait:
        return lines
    if not (wait := found.wait):
        return lines | {
            "team": "no odds: they rest on the long finds of hunts of the standard deck"
        }
    games = abridged(sum(member.games for member in found.members))
    period = f"the {duration(found.pace_seconds)} up to {found.pace_until}"
    return lines | {
        "team": f"{odds_in_words(found.chance)} that its {games} games so far give it",
        "wait": f"about {duration(wait.mean)} at the pace of {period} (extrapolated)",
    }


@click.command(cls=DealCommand)
@deal_argument
@click.option("--run", metavar="RUN", help="Name this run, by number or name, and all its finds.")
@click.option(
    "--finder", metavar="NAME", envvar="BMN_FINDER", required=True, help="Or set BMN_FINDER."
)
@notation_options
@db_option
@output_options()
def credit(deal: str, db: str, out: Output, **options: Any) -> None:
    """Name the finder of your own unnamed finds. A find that has a name keeps it.

    \b
    bmn credit --run 1 --finder "Your Name"
    """
    from ..catalog import crediting

    done = crediting.credit(open_catalog(db, create=False), deal or None, **options)
    text = f"Credited {plural(done.credited, 'find')} to {printable(done.finder)}."
    text += f" Run {done.run} and its later finds have that name too." if done.run else ""
    text += f" Left {plural(done.kept, 'find')} with another name." if done.kept else ""
    out.one(done.as_dict(), text)


@click.command()
@click.argument("run")
@db_option
@output_options()
def forget(run: str, db: str, out: Output) -> None:
    """Take a run's effort out of the books, and keep its finds that replay.

    RUN is a run's number or name.
    """
    from ..catalog import forgetting

    done = forgetting.forget(open_catalog(db, create=False), run)
    whose = f" of {done.finder}" if done.finder else ""
    mates = ", ".join(map(str, done.same_ground))
    lines = {
        "forgot": f"run {done.run}{whose}, with its {done.games} games",
        "kept": f"{plural(done.kept, 'find')}, with finder and date, as imported",
        "dropped": f"{plural(done.dropped, 'find')} that did not replay" if done.dropped else None,
        "alerts": f"{done.alerts_dropped} undelivered, dropped" if done.alerts_dropped else None,
        "same seed": f"run {mates} rested on those finds: import it again" if mates else None,
        "note": "any file that holds the run brings it back when it is imported",
    }
    out.one(done.as_dict(), labelled(lines))


COMMANDS = (team, credit, forget)
